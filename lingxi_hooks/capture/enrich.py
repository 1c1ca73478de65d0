"""Example requests for notes that came without them. Their rule is never changed."""

from pydantic import BaseModel

from lingxi_hooks.capture import prompts
from lingxi_hooks.capture.govern import describe
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note, one_line
from lingxi_hooks.memory.standing import rule_digest
from lingxi_hooks.recall.library import Library

_BATCH, _ENOUGH = 15, 5


class Examples(BaseModel):
    id: str
    examples: list[str]


class Enrichment(BaseModel):
    notes: list[Examples]


def wanting(library: Library) -> list[Note]:
    """Newest first."""
    return [
        note
        for note in library.active()[::-1]
        if len(note.examples) < _ENOUGH and not note.always and note.overlay.enriched != rule_digest(note)
    ]


def request(library: Library) -> Request:
    data = {"notes": [describe(note) for note in wanting(library)[:_BATCH]]}
    return model.request("enrich", prompts.load("enrich", "examples"), data, Enrichment)


def run(asker: model.Model, library: Library) -> int:
    """One call, for one batch. Returns how many notes gained examples."""
    asked = wanting(library)[:_BATCH]
    answers = {entry.id: entry.examples for entry in asker.ask(request(library), Enrichment).notes}
    with library.writing() as writer:
        for old in asked:
            if (note := library.notes.get(old.id)) and note.one_liner == old.one_liner:
                examples = [one_line(text)[:300] for text in answers.get(note.id, [])[:20] if text.strip()]
                note = lifecycle.extend(writer, note, "example requests", examples=examples)
                writer.annotate(note, enriched=rule_digest(note))
    return sum(bool(answers.get(note.id)) for note in asked)
