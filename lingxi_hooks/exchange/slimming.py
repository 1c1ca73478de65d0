"""Taking out of a rule file what the memory holds whole, and will deliver in its place."""

from dataclasses import dataclass

from lingxi_hooks.deliver import brief, summary
from lingxi_hooks.edits import Edit
from lingxi_hooks.exchange import sources
from lingxi_hooks.exchange.found import Document
from lingxi_hooks.exchange.known import Known
from lingxi_hooks.exchange.passages import Passage, plain
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.text import wording

# By the scope of a file: those of the notes that reach everyone whom it reaches.
_REACHING = {"": TRACKED, "local": (*TRACKED, "local", "personal"), "personal": ("personal",)}


@dataclass
class Slimming:
    edit: Edit
    removed: int
    kept: int
    """Rules that have a note, and stay in the file all the same."""


def plan(store: Store, documents: list[Document]) -> list[Slimming]:
    """For each file that a host loads. Nothing is saved."""
    known, told = Known(store), summary.told_whole(store.index)
    told |= {rule.id for rule in brief.for_every_turn(store.index, ())}
    return [
        _plan(store.place, document, known, told)
        for document in documents
        if document.source.is_loaded
    ]


def _plan(place: Place, old: Document, known: Known, told: set[str]) -> Slimming:
    edit = Edit.of(old.source.path)
    document = sources.document(place, old.source, edit.text)
    lines = edit.text.split("\n")

    def without(numbers: set[int]) -> str:
        return "\n".join(line for at, line in enumerate(lines) if at not in numbers)

    def means_the_same(text: str, numbers: set[int]) -> bool:
        """Whether every other passage is still there, under the same headings and lead-in."""
        meant = [each.rule for each in document.passages if each.lines.start not in numbers]
        return [each.rule for each in sources.document(place, old.source, text).passages] == meant

    def removable(units: list[range], gone: set[int]) -> set[int]:
        """All together if that works, and else by halves, since each try parses the whole file."""
        more = gone | {at for unit in units for at in unit if lines[at].strip()}
        if more == gone or means_the_same(without(more), more):
            return more
        if len(units) == 1:
            return gone
        half = len(units) // 2
        return removable(units[half:], removable(units[:half], gone))

    delivered = []
    for unit, members in _units(document).items():
        notes = [_delivering(document, member, known, told) for member in members]
        if all(notes) and _hold_every_word(lines[unit.start : unit.stop], notes):
            delivered.append(unit)
    if gone := removable(delivered, set()):
        spare = _spare_blank_lines(lines, gone)
        edit.change(without(gone | spare), verify=lambda text: means_the_same(text, gone))
    items = [each for each in document.passages if each.kind == "item"]
    noted = [each for each in document.passages if known.holding(sources.found_in(document, each))]
    removed = len([each for each in items if each.lines.start in gone])
    return Slimming(edit, removed, len([each for each in noted if each.lines.start not in gone]))


def _units(document: Document) -> dict[range, list[Passage]]:
    items = [passage for passage in document.passages if passage.kind == "item"]
    units = {
        unit: [item for item in items if item.lines.start in unit]
        for unit in dict.fromkeys(item.unit for item in items if item.unit)
    }
    return {unit: members for unit, members in units.items() if all(m.unit for m in members)}


def _delivering(document: Document, passage: Passage, known: Known, told: set[str]) -> list[Note]:
    """The notes that say it, with its headings, wherever and to whomever the file does."""
    entry = sources.found_in(document, passage)
    notes = []
    for note in known.holding(entry):
        rule = wording(note.one_liner)
        is_written_up = note.overlay.written_up and note.overlay.imported == rule
        if not is_written_up and rule != wording(entry.note.one_liner):
            continue
        if note.scope not in _REACHING[document.source.scope] or note.recipients:
            continue
        if note.paths and not (document.paths and set(document.paths) <= set(note.paths)):
            continue
        comes_by_path = note.paths and not (note.overlay.muted or note.triggers.get("added"))
        if note.state is State.LIVE and (note.id in told or comes_by_path):
            notes.append(note)
    return notes


def _hold_every_word(lines: list[str], notes: list[list[Note]]) -> bool:
    text = "\n".join(lines)
    if rulefiles.included("\n".join(map(str.strip, lines))):  # the host would no longer load it
        return False
    held = {word for some in notes for note in some for word in plain(note.one_liner).split()}
    return held.issuperset(plain(text).split())


def _spare_blank_lines(lines: list[str], gone: set[int]) -> set[int]:
    """Those that would follow another, where lines have gone between them."""
    spare = set()
    follows_a_blank = follows_a_gap = False
    for at, line in enumerate(lines[:-1]):
        if at in gone:
            follows_a_gap = True
        elif not line.strip() and follows_a_blank and follows_a_gap:
            spare.add(at)
        else:
            follows_a_blank, follows_a_gap = not line.strip(), False
    return spare
