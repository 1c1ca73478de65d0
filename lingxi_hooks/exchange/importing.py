"""Storing what was found in other tools' files, once."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lingxi_hooks.exchange.sources import Found
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import union, wording

_CARRIED = ("title", "decision", "category", "confidence", "evidence", "when_to_load", "paths")


def _key(note: Note) -> str:
    return wording(scrub(note.one_liner))


def new_ones(store: Store, found: list[Found]) -> list[Found]:
    """Those that the memory has never held, forgotten and since-edited ones included."""
    known = {wording(note.one_liner) for note in store.notes.values()}
    known |= {note.overlay.imported for note in store.notes.values()}
    new: dict[str, Found] = {}
    for entry in found:
        key, is_export = _key(entry.note), entry.path.suffix.lower() == ".jsonl" and entry.note.id
        if key and key not in known and not (is_export and entry.note.id in store.notes):
            first = new.setdefault(entry.note.id if is_export else key, entry).note
            first.paths = (
                union(first.paths, entry.note.paths) if first.paths and entry.note.paths else []
            )
    return list(new.values())


def save(store: Store, found: list[Found], scope: str | None, source: str = "import") -> list[Note]:
    proposals = [_proposal(entry, scope, source) for entry in found if not entry.original]
    stored = [outcome.note for outcome in submit(store, proposals) if outcome.action == "created"]
    with store.writing() as writer:
        for entry in new_ones(store, [entry for entry in found if entry.original]):
            note = replace(entry.note, overlay=Overlay())
            if note.id in store.notes:
                note.id = ""
            wanted = scope or note.scope or "project"
            stored.append(writer.add(note, wanted, f"from {entry.path.name}", entry.original))
        for note in stored:
            review = ""
            if note.state in (State.WAITING, State.UNSURE):
                review = "imported, but not delivered until you confirm it"
            writer.annotate(note, imported=wording(note.one_liner), review=review)
    return [store.notes.get(note.id, note) for note in stored]


def _proposal(entry: Found, scope: str | None, source: str) -> Proposal:
    fields = {name: getattr(entry.note, name) for name in _CARRIED}
    wanted = scope or entry.note.scope or "project"
    payload = Payload.of_words(entry.note.one_liner, source=source, scope=wanted, **fields)
    return Proposal(payload, "user")


def slimmable(store: Store, found: list[Found]) -> dict[Path, list[range]]:
    """Per file that a host loads whole: the lines whose rules the team's memory now delivers."""
    live = {wording(note.one_liner) for note in store.live() if note.tracked}
    lines = defaultdict(list)
    for entry in found:
        loaded = rulefiles.is_loaded_for_the_team(entry.path)
        if loaded and entry.lines and wording(entry.note.one_liner) in live:
            lines[entry.path].append(entry.lines)
    return lines


def slim(path: Path, spans: list[range]) -> None:
    gone = {number for span in spans for number in span}
    lines = enumerate(read_text(path).split("\n"))
    write_text(
        path.resolve(),
        "\n".join(line for number, line in lines if number not in gone or not line.strip()),
    )
