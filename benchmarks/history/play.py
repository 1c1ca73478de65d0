"""A history's conversations, through every version, which take turns at each event."""

from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.history.client import Trace, Version, installed
from benchmarks.history.events import Script
from benchmarks.history.notes import LessonNote
from benchmarks.history.paths import checkouts
from benchmarks.history.source import History


@dataclass
class Played:
    """One history, through one version."""

    history: History
    version: str
    notes: list[LessonNote]
    scripts: dict[int, Script]
    traces: dict[int, Trace]


def evenly_spread(numbers: list[int], count: int) -> list[int]:
    """The middle one of each of `count` equal stretches."""
    return sorted({numbers[(2 * at + 1) * len(numbers) // (2 * count)] for at in range(count)})


def play(
    history: History,
    notes: list[LessonNote],
    versions: list[Version],
    conversations: list[int],
    *,
    is_timed: bool,
) -> list[Played]:
    scripts = {number: Script(history.records(number)) for number in history.transcripts}
    roots = checkouts(event.fields["cwd"] for script in scripts.values() for event in script.events)
    played = [Played(history, version.name, notes, scripts, {}) for version in versions]
    with ExitStack() as stack:
        # Each world sets this process's environment, and the first version may run in it.
        clients = [stack.enter_context(installed(v, roots)) for v in reversed(versions)][::-1]
        for number in conversations:
            for client in clients:
                client.begin(number, [note for note in notes if note.exists_in(number)])
                if is_timed:  # indexing new notes is the work of whatever wrote them
                    client.lingxi.run("list")
            for at, event in enumerate(scripts[number].events):
                # Going second has an effect of its own. Tool events come in pairs, hence the 2.
                for client in reversed(clients) if at // 2 % 2 else clients:
                    client.play(event)
            for client, result in zip(clients, played, strict=True):
                result.traces[number] = client.end()
    return played
