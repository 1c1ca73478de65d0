"""Example requests for notes that came without them. Their rule is never changed."""

from pydantic import BaseModel

from lingxi_hooks.learn import prompts
from lingxi_hooks.learn.govern import describe
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.text import one_line

_BATCH, _ENOUGH = 15, 5


class Examples(BaseModel):
    id: str
    examples: list[str]


class Enrichment(BaseModel):
    notes: list[Examples]


def wanting(store: Store) -> list[Note]:
    """Newest first."""
    return [
        note
        for note in store.active()[::-1]
        if len(note.examples) < _ENOUGH
        and not note.always
        and note.overlay.enriched != note.rule_digest
    ]


def request(store: Store) -> Request:
    data = {"notes": [describe(note) for note in wanting(store)[:_BATCH]]}
    return model.request("enrich", prompts.load("enrich", "examples"), data, Enrichment)


def run(asker: model.Model, store: Store) -> int:
    """One call, for one batch. Returns how many notes gained examples."""
    asked = wanting(store)[:_BATCH]
    answers = {entry.id: entry.examples for entry in asker.ask(request(store), Enrichment).notes}
    with store.writing() as writer:
        for old in asked:
            if (note := store.notes.get(old.id)) and note.one_liner == old.one_liner:
                examples = [
                    one_line(text)[:300] for text in answers.get(note.id, [])[:20] if text.strip()
                ]
                note = lifecycle.extend(writer, note, "example requests", examples=examples)
                writer.annotate(note, enriched=note.rule_digest)
    return len([note for note in asked if answers.get(note.id)])
