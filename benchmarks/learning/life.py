"""A history as lingxi would have lived it. The worker's passes run in this process."""

import itertools
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from benchmarks.answers import Answers
from benchmarks.history import runners
from benchmarks.history.client import Client, Trace, Version, installed
from benchmarks.history.events import Script
from benchmarks.history.paths import checkouts
from benchmarks.history.source import History
from benchmarks.replay import instructions_of, name_of
from lingxi_hooks.deliver.waking import asks_to_be_read
from lingxi_hooks.learn.run import Run
from lingxi_hooks.llm.protocol import Backend, Reply, Request
from lingxi_hooks.memory.note import Note, new_id
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.activity import Activity
from tests.support.world import SOURCE

_CHARACTERS_PER_TOKEN = 4


@dataclass
class Life:
    history: History
    scripts: dict[int, Script]
    traces: dict[int, Trace] = field(default_factory=dict)
    active_before: dict[int, list[Note]] = field(default_factory=dict)
    """By conversation."""
    notes: list[Note] = field(default_factory=list)
    """At the end, in any state."""
    calls: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)
    """Sent, by purpose."""


class _Metered:
    name = "the recording"

    def __init__(self, backend: Backend, life: Life) -> None:
        self._backend, self._life = backend, life

    def complete(self, request: Request) -> Reply:
        characters = len(instructions_of(request) + request.text)
        self._life.calls[request.purpose] += 1
        self._life.tokens[request.purpose] += characters // _CHARACTERS_PER_TOKEN
        return self._backend.complete(request)


class _Collector:
    """Finds nothing, and so is asked nothing else."""

    name = "the collector"

    def __init__(self, answers: Answers) -> None:
        self._answers = answers

    def complete(self, request: Request) -> Reply:
        if not (self._answers.folder / f"{name_of(request)}.answer").exists():
            self._answers.leave(request)
        return Reply('{"candidates": []}')


def write_out_extractions(history: History, answers: Answers) -> None:
    """All but those that follow a candidate in the same conversation."""
    live(history, _Collector(answers))


def live(history: History, backend: Backend) -> Life:
    life = Life(history, {n: Script(history.records(n)) for n in history.transcripts})
    scripts = life.scripts.values()
    roots = checkouts(event.fields["cwd"] for script in scripts for event in script.events)
    ids = (new_id(str(number)) for number in itertools.count())  # some requests hold them
    with (
        installed(Version("checkout", SOURCE, runners.in_process), roots) as client,
        mock.patch("lingxi_hooks.learn.run.backend_for", return_value=_Metered(backend, life)),
        mock.patch("lingxi_hooks.memory.writer.new_id", side_effect=ids),
    ):
        world = client.lingxi.world
        world.configure(max_calls_per_day=sys.maxsize)
        with Activity.changing(world.place) as activity:
            activity.checkouts |= dict.fromkeys(roots, time.time())
        for number in history.transcripts:
            life.active_before[number] = Store(world.place).active()
            _converse(client, life, number)
        life.notes = sorted(Store(world.place).notes.values(), key=lambda note: note.one_liner)
    return life


def _converse(client: Client, life: Life, number: int) -> None:
    world, script = client.lingxi.world, life.scripts[number]
    lines = life.history.transcripts[number].read_bytes().splitlines(keepends=True)
    path = world.folder / f"{number}.jsonl"
    path.touch()
    client.begin_with(life.history.records(number)[0]["sessionId"], path)
    began = min(script.turn_times, default=time.time())
    is_due, unread = False, 0
    for event in script.events:
        client.play(event)
        if event.name == "UserPromptSubmit":
            unread += 1
            is_due = is_due or asks_to_be_read(event.fields["prompt"], unread)
        if event.name == "SessionEnd" or (event.name == "Stop" and is_due):
            path.write_bytes(b"".join(lines[: event.records]))
            with mock.patch("lingxi_hooks.memory.writer.time") as clock:
                clock.time.return_value = began  # a note is missed only after it was written
                _make_a_pass(Store(world.place), path)
            is_due, unread = False, 0
    life.traces[number] = client.end()


def _make_a_pass(store: Store, path: Path) -> None:
    run = Run(store)
    run.distill([path])
    run.improve_notes()
    if run.report.failures:
        raise SystemExit("\n".join(run.report.failures))
