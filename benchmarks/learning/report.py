"""The measures, and their tables."""

from collections import Counter

from benchmarks.common import table
from benchmarks.history import measures
from benchmarks.history.report import share
from benchmarks.history.source import Lesson
from benchmarks.learning.judging import Judgment
from benchmarks.learning.life import Life
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State

Result = tuple[Life, Judgment]
_SHARES = ("habit repeats", "learned", "given", "in time")


def show(results: list[Result], *, in_detail: bool) -> None:
    if in_detail:
        for result in results:
            _in_detail(*result)
    tallies = {life.history.name: _tally(life, judgment) for life, judgment in results}
    tallies["total"] = sum(tallies.values(), Counter())
    header = ["History", "Repeated corrections", "Of habits", "Learned", "Given", "In time"]
    header += ["Bytes per conversation", "Interruptions per 100 turns", "Faults"]
    table(header, [[name, *_of_delivery(tally)] for name, tally in tallies.items()])
    header = ["History", "Stated lessons with a note", "Habits with a note", "Active notes"]
    header += ["Junk", "Too narrow", "Act unasked", "Waiting", "Calls", "Input tokens"]
    table(header, [[name, *_of_learning(tally)] for name, tally in tallies.items()])


def _of_delivery(tally: Counter[str]) -> list[object]:
    return [
        tally["repeats"],
        *(share(tally[name], tally["repeats"]) for name in _SHARES),
        f"{tally['bytes'] // tally['conversations']:,}",
        f"{100 * tally['interruptions'] / max(tally['turns'], 1):.1f}",
        tally["faults"],
    ]


def _of_learning(tally: Counter[str]) -> list[object]:
    return [
        f"{tally['stated with a note']} of {tally['stated']}",
        f"{tally['habit with a note']} of {tally['habit']}",
        tally["active"],
        *(share(tally[name], tally["active"]) for name in ("junk", "narrow", "acts unasked")),
        tally["waiting"],
        f"{tally['calls'] / tally['conversations']:.2f}",
        f"{tally['tokens'] // tally['conversations']:,}",
    ]


def _tally(life: Life, judgment: Judgment) -> Counter[str]:
    tally = Counter(conversations=len(life.traces), active=len(judgment.grades))
    tally.update(calls=life.calls.total(), tokens=life.tokens.total())
    tally.update(grade.verdict for grade in judgment.grades.values())
    tally.update("acts unasked" for grade in judgment.grades.values() if grade.acts_unasked)
    waiting = [note for note in life.notes if note.state is State.WAITING and note.overlay.review]
    tally["waiting"] = len(waiting)
    ever_active = {note.one_liner for some in life.active_before.values() for note in some}
    ever_active.update(judgment.grades)
    for lesson in life.history.lessons:
        form, stating = "habit" if lesson.is_habit else "stated", judgment.stating.get(lesson.id)
        tally[form] += 1
        tally[f"{form} repeats"] += len(lesson.repeats)
        if ever_active.intersection(stating or ()):
            tally[f"{form} with a note"] += 1
        tally += _corrections(life, lesson, stating or set())
    for number, trace in life.traces.items():
        tally["turns"] += len(life.scripts[number].turn_times)
        tally["bytes"] += sum(measures.size(output.text) for output in trace.outputs)
        tally["interruptions"] += len([output for output in trace.outputs if output.interrupts])
        tally["faults"] += len(trace.faults)
    return tally


def _corrections(life: Life, lesson: Lesson, stating: set[str]) -> Counter[str]:
    tally = Counter(repeats=len(lesson.repeats))
    for repeat in lesson.repeats:
        number = repeat.conversation
        if notes := [note for note in life.active_before[number] if note.one_liner in stating]:
            marks = [mark for note in notes for mark in _marks(note)]
            turn = life.scripts[number].turn_at(repeat.at)
            tally.update(["learned", *measures.reached(life.traces[number], turn, marks)])
    return tally


def _marks(note: Note) -> list[str]:
    """The summary has no ids."""
    return list(filter(None, (note.id, note.gist, note.one_liner)))


def _in_detail(life: Life, judgment: Judgment) -> None:
    counted = ["repeats", "learned", "given", "in time"]
    lines = []
    for lesson in life.history.lessons:
        stating = judgment.stating.get(lesson.id, set())
        tally = _corrections(life, lesson, stating)
        lines.append([lesson.id, len(stating), *(tally[name] for name in counted)])
    table([life.history.name, "Wordings", *map(str.capitalize, counted)], lines)
    lines = []
    for note in life.notes:
        grade = judgment.grades.get(note.one_liner)
        moments = [note.timing, note.paths, note.triggers, note.check]
        said = len(note.overlay.conversations)
        lines.append([grade.verdict if grade else note.state, said, note.one_liner, moments])
    table(["Verdict", "Conversations", "Note", "Moments"], lines)
    table(["Purpose", "Calls", "Tokens"], [[p, n, life.tokens[p]] for p, n in life.calls.items()])
