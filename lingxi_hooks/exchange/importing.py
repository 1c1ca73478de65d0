"""Storing what was found in other tools' files, once."""

from dataclasses import replace

from lingxi_hooks.exchange import sources
from lingxi_hooks.exchange.found import Found, Reading
from lingxi_hooks.exchange.known import Known
from lingxi_hooks.exchange.passages import plain
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import union, wording

_CARRIED = (
    "title",
    "gist",
    "decision",
    "category",
    "confidence",
    "always",
    "evidence",
    "examples",
    "when_to_load",
    "paths",
)


def _key(note: Note) -> str:
    return wording(scrub(note.one_liner))


def new_ones(store: Store, found: list[Found]) -> list[Found]:
    """Those that the memory has never held, forgotten and since-edited ones included."""
    known = Known(store)
    new: dict[str, Found] = {}
    for entry in found:
        key, is_export = _key(entry.note), entry.path.suffix.lower() == ".jsonl" and entry.note.id
        if key and not known.holding(entry) and not (is_export and entry.note.id in store.notes):
            first = new.setdefault(entry.note.id if is_export else key, entry).note
            first.paths = (
                union(first.paths, entry.note.paths) if first.paths and entry.note.paths else []
            )
    return list(new.values())


def save(store: Store, found: list[Found], scope: str | None, source: str = "import") -> list[Note]:
    proposals = [_proposal(entry, scope, source) for entry in found if not entry.original]
    stored = [outcome.note for outcome in submit(store, proposals) if outcome.action == "created"]
    written_up = {_key(entry.note) for entry in found if entry.by_model}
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
            rule = wording(note.one_liner)
            writer.annotate(note, imported=rule, written_up=rule in written_up, review=review)
    return [store.notes.get(note.id, note) for note in stored]


def _proposal(entry: Found, scope: str | None, source: str) -> Proposal:
    fields = {name: getattr(entry.note, name) for name in _CARRIED}
    fields["triggers"] = entry.note.triggers or None
    wanted = scope or entry.note.scope or "project"
    payload = Payload.of_words(entry.note.one_liner, source=source, scope=wanted, **fields)
    return Proposal(payload, "user")


def passed_over(store: Store, reading: Reading) -> list[str]:
    """Where each statement stands that no note holds or will hold, and how it begins."""
    known = Known(store)
    taken = {(entry.path, quote) for entry in reading.found for quote in entry.note.evidence}
    cited = []
    for document in reading.documents:
        for passage in sources.statements(document):
            entry = sources.found_in(document, passage)
            is_taken = all((entry.path, quote) in taken for quote in entry.note.evidence)
            if not is_taken and not known.holding(entry):
                name = store.place.relative(str(entry.path)) or entry.path
                why = "" if passage.fits else " (too long for one rule)"
                cited.append(f"{name}:{passage.lines.start + 1}{why}: {scrub(passage.text)[:70]}")
    return cited


def without_their_headings(store: Store, found: list[Found]) -> list[tuple[Note, Found]]:
    """Notes of an earlier release that hold an item's bare words, each with what it should say."""
    known = Known(store)
    pairs = {}
    for entry in found:
        if not entry.passage or entry.by_model or entry.passage.rule == entry.passage.text:
            continue
        for note in known.holding(entry):
            is_bare = plain(note.one_liner) == plain(entry.passage.without_code)
            if is_bare and note.active and not note.evidence:
                pairs[note.id] = note, entry
    return list(pairs.values())
