"""A gist, triggers and examples for notes that came without them. Their rule is never changed."""

from pydantic import BaseModel

from lingxi_hooks.learn import moments, prompts
from lingxi_hooks.learn.neighbours import describe
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.text import one_line

_BATCH, _ENOUGH = 15, 5


class Examples(BaseModel):
    id: str
    gist: str = ""
    triggers: list[moments.DraftTrigger] = []
    examples: list[str]


class Enrichment(BaseModel):
    notes: list[Examples]


def wanting(store: Store) -> list[Note]:
    """Newest first."""
    return [note for note in store.active()[::-1] if wants_examples(note) or _wants_gist(note)]


def wants_examples(note: Note) -> bool:
    was_asked = note.overlay.enriched == note.rule_digest
    return len(note.examples) < _ENOUGH and not note.always and not was_asked


def _wants_gist(note: Note) -> bool:
    was_asked = note.overlay.moments_for == note.rule_digest
    return not note.gist and not note.always and not was_asked


def request(store: Store) -> Request:
    notes = [
        describe(note) if wants_examples(note) else describe(note) | {"has_examples": True}
        for note in wanting(store)[:_BATCH]
    ]
    system = prompts.load("enrich", "moments", "examples")
    return model.request("enrich", system, {"notes": notes}, Enrichment)


def run(asker: model.Model, store: Store) -> int:
    """One call, for one batch. Returns how many notes gained something."""
    asked = wanting(store)[:_BATCH]
    answers = {entry.id: entry for entry in asker.ask(request(store), Enrichment).notes}
    with store.writing() as writer:
        for old in asked:
            if (note := store.notes.get(old.id)) and note.one_liner == old.one_liner:
                _add(writer, note, answers.get(note.id, Examples(id=note.id, examples=[])))
    answered = filter(None, (answers.get(note.id) for note in asked))
    return len([entry for entry in answered if entry.examples or entry.gist or entry.triggers])


def _add(writer: Writer, note: Note, answer: Examples) -> None:
    if note.overlay.moments_for != note.rule_digest:  # those of an earlier wording go
        note = writer.annotate(note, gist="", triggers={}, moments_for=note.rule_digest)
    note = lifecycle.extend(
        writer,
        note,
        "enriched",
        gist=moments.whole_gist(answer.gist),
        triggers=moments.tried(answer.triggers),
        examples=[one_line(text)[:300] for text in answer.examples[:20] if text.strip()],
    )
    writer.annotate(note, enriched=note.rule_digest)
