"""What reached the agent before it had to be corrected again, and at what cost."""

from collections import Counter

from benchmarks.history.client import Output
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
        before = [
            output.event
            for output in played.traces[repeat.conversation].outputs
            if output.event.turn < turn and note.is_in(output.text)
        ]
        if before:
            tally["given"] += 1
        if any(e.name != "SessionStart" and e.turn >= turn - RECENT_TURNS for e in before):
            tally["in time"] += 1
    return tally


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
