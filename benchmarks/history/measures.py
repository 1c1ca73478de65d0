"""What reached the agent before it had to be corrected again, and at what cost."""

from collections import Counter

from benchmarks.history.client import Output, Trace
from benchmarks.history.notes import LessonNote
from benchmarks.history.play import Played
from benchmarks.history.source import Lesson

RECENT_TURNS = 3


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def outputs(played: Played) -> list[Output]:
    return [output for trace in played.traces.values() for output in trace.outputs]


def note_of(played: Played, lesson: Lesson) -> LessonNote | None:
    return next((note for note in played.notes if note.lesson is lesson), None)


def corrections(played: Played, lesson: Lesson) -> Counter[str]:
    """Its repeats, and how many of them had a note that `existed`, was `given`, was `in time`."""
    tally: Counter[str] = Counter()
    note = note_of(played, lesson)
    for repeat in lesson.repeats:
        if repeat.conversation not in played.traces:
            continue
        tally["repeats"] += 1
        if not note or not note.exists_in(repeat.conversation):
            continue
        tally["existed"] += 1
        turn = played.scripts[repeat.conversation].turn_at(repeat.at)
        tally.update(reached(played.traces[repeat.conversation], turn, note.marks))
    return tally


def reached(trace: Trace, turn: int, marks: list[str]) -> list[str]:
    """Whether a note with one of these marks was `given` before the turn, and `in time`."""
    before = [
        output.event
        for output in trace.outputs
        if output.event.turn < turn and any(mark in output.text for mark in marks)
    ]
    if any(e.name != "SessionStart" and e.turn >= turn - RECENT_TURNS for e in before):
        return ["given", "in time"]
    return ["given"] if before else []


def costs(played: Played, note: LessonNote) -> Counter[str]:
    """The note's share of all but the summary."""
    tally: Counter[str] = Counter()
    for number, trace in played.traces.items():
        for output in trace.outputs if note.exists_in(number) else ():
            lines = list(filter(note.is_in, output.text.splitlines()))
            if lines and output.event.name != "SessionStart":
                tally.update(deliveries=1, bytes=sum(map(size, lines)))
                if output.interrupts:
                    tally["interruptions"] += 1
    return tally
