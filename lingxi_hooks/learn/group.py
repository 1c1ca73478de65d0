"""Step 3: a model sets new findings against each other, the earlier lessons and the notes."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from lingxi_hooks.learn import prompts
from lingxi_hooks.learn.finding import Bearing, Case, Finding
from lingxi_hooks.learn.neighbours import neighbours
from lingxi_hooks.llm import model
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.search.terms import STOP_WORDS, words
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.text import one_line

BATCH = 24
_ALL_NOTES_UP_TO = 100
_LATEST_LESSONS, _SIMILAR_LESSONS = 60, 20
_LINE_CHARACTERS = 200

Item = TypeVar("Item")


class Group(BaseModel):
    new: list[int]
    earlier: list[int] = []
    notes: list[int] = []
    bearing: Bearing = "none"
    line: str = ""


class Grouping(BaseModel):
    groups: list[Group]


def group(asker: model.Model, store: Store, known: Lessons, findings: list[Finding]) -> list[Case]:
    """Every finding is in a case. With nothing to set them against, no call is made."""
    notes, keys = _notes_for(store, findings), _lessons_for(known, findings)
    groups = []
    if notes or keys:
        data = {
            "notes": _numbered(list(map(_named, notes))),
            "earlier": _numbered([known.lessons[key].line for key in keys]),
            "new": _numbered(list(map(_shown, findings))),
        }
        question = model.request("group", prompts.load("group"), data, Grouping)
        groups = [one for one in asker.ask(question, Grouping).groups if _pick(findings, one.new)]
    grouped = {number for one in groups for number in one.new}
    groups += [Group(new=[n]) for n in range(1, len(findings) + 1) if n not in grouped]
    cases = [_case(one, findings, keys, notes) for one in groups]
    mark_basis(cases, store, known)
    return cases


def basis(store: Store, known: Lessons) -> str:
    """It changes when a lesson or a note comes or goes."""
    return digest(" ".join(sorted([*known.lessons, *store.notes])))


def mark_basis(cases: list[Case], store: Store, known: Lessons) -> None:
    current = basis(store, known)
    for case in cases:
        case.basis = current


def _case(one: Group, findings: list[Finding], keys: list[str], notes: list[Note]) -> Case:
    members = _pick(findings, one.new)
    borne_on = _borne_on(_pick(notes, one.notes), one.bearing, members)
    return Case(
        findings=members,
        line=one_line(one.line)[:_LINE_CHARACTERS] or members[-1].choice,
        lessons=_pick(keys, one.earlier),
        notes=[note.id for note in borne_on],
        bearing=one.bearing if borne_on else "none",
    )


def _borne_on(named: list[Note], bearing: Bearing, findings: list[Finding]) -> list[Note]:
    """A rejected note holds back the same rule, and no other. Only active notes are merged."""
    if bearing == "none":
        return []
    standing = [note for note in named if not note.state.is_retired]
    standing.sort(key=lambda note: not note.active)
    if bearing == "reverses":
        return standing
    is_another_rule = bearing == "amends" and any(finding.is_candidate for finding in findings)
    rejected = [] if is_another_rule else named[:1]
    return [note for note in standing if note.active] or standing[:1] or rejected


def _notes_for(store: Store, findings: list[Finding]) -> list[Note]:
    sketches = [Note(finding.choice, when_to_load=[finding.scene]) for finding in findings]
    near = {note.id: note for note in neighbours(store, sketches, _ALL_NOTES_UP_TO)}
    return [note for note in near.values() if note.state is not State.SUPERSEDED]


def _lessons_for(known: Lessons, findings: list[Finding]) -> list[str]:
    return [key for keys in known.by_source() for key in _nearest(known, keys, findings)]


def _nearest(known: Lessons, keys: list[str], findings: list[Finding]) -> list[str]:
    """The latest, and of the older ones those that share most words with the findings."""
    wanted = {word for finding in findings for word in words(finding.choice)} - STOP_WORDS
    shared = {key: wanted.intersection(words(known.lessons[key].line)) for key in keys}
    older = [key for key in keys[_LATEST_LESSONS:] if shared[key]]
    older.sort(key=lambda key: -len(shared[key]))
    return keys[:_LATEST_LESSONS] + older[:_SIMILAR_LESSONS]


def _named(note: Note) -> str:
    rule = note.gist or note.one_liner[:400]
    return f"(rejected) {rule}" if note.state is State.ARCHIVED else rule


def _shown(finding: Finding) -> Any:
    if finding.is_candidate:
        return {"rule": finding.choice, "scene": finding.scene, "evidence": finding.evidence}
    return finding.choice


def _numbered(items: list[Any]) -> dict[str, Any]:
    return {str(number): item for number, item in enumerate(items, 1)}


def _pick(items: Sequence[Item], numbers: list[int]) -> list[Item]:
    """A number that names nothing is passed over."""
    return [items[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(items)]
