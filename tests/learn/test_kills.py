"""A worker that is killed at any step of learning a habit loses and doubles nothing."""

import json
import os
import shutil
import signal
from dataclasses import replace

from lingxi_hooks.learn import run
from lingxi_hooks.llm.protocol import Reply
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.worker import work
from tests.learn.test_habits import BEFORE_A_COMMIT, LINT
from tests.learn.test_judgment import learn
from tests.learn.test_real_talk import NARROW, REFUNDS, WIDE
from tests.support.teacher import ASKS_FOR_TESTS, WANTS_TESTS, Lesson, Teacher
from tests.support.transcripts import transcript

ONCE = Lesson("mention the ticket too", "Name the ticket.", line="Name the ticket")
WEAK = Lesson("make it nicer please", "Be nice.", line="Be nice", score=0)


class Direct:
    """Counts its calls in a file, since it runs in a child."""

    name = "direct"

    def __init__(self, teacher, calls):
        self.teacher, self.calls = teacher, calls

    def complete(self, request):
        with self.calls.open("a") as file:
            print(request.purpose, file=file)
        data = json.loads(request.text.partition("\n")[2])
        return Reply(json.dumps(self.teacher(request.purpose, data)))


def was_killed(world, backend, renames):
    """Every file is written by a rename, so dying before each rename in turn covers every step."""
    left, rename = iter(range(renames)), os.replace

    def rename_or_die(*paths):
        if next(left, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
        rename(*paths)

    if not (child := os.fork()):
        os.replace, run.backend_for = rename_or_die, lambda *arguments: backend
        try:
            work(world.place, "claude")
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def all_that_is_known(world):
    notes = {
        note.one_liner: (
            note.state,
            note.evidence,
            note.triggers,
            [(one.conversation, one.quotes) for one in note.overlay.sightings],
            note.overlay.missed,
            note.overlay.sharpened,
        )
        for note in Store(world.place).notes.values()
    }
    lessons = Lessons.read(world.place).lessons.values()
    seen = sorted((one.line, len(one.sightings), one.turned_down) for one in lessons)
    return len(world.notes("--all")), notes, seen


def test_a_new_habit_a_sharpening_a_merge_and_open_sightings_come_out_the_same(world, model):
    model.model = Teacher(LINT, ASKS_FOR_TESTS, WEAK, NARROW, REFUNDS)
    learn(world, LINT.quote, NARROW.quote, REFUNDS.quote, hours_ago=9)
    learn(world, LINT.quote, ASKS_FOR_TESTS.quote, WEAK.quote, hours_ago=8)
    note = {"triggers": [BEFORE_A_COMMIT]}
    sharper = replace(LINT, rule="Run ruff before you commit.", restates=LINT.rule, note=note)
    teacher = Teacher(sharper, ASKS_FOR_TESTS, WANTS_TESTS, WEAK, ONCE, WIDE)
    transcript(world, LINT.quote, WANTS_TESTS.quote, WEAK.quote, ONCE.quote, WIDE.quote)
    world.configure(max_calls_per_day=10_000)
    shutil.copytree(world.state, start := world.folder / "start")
    backend = Direct(teacher, world.folder / "calls")
    assert not was_killed(world, backend, 1000)
    expected = all_that_is_known(world)
    assert expected[1].keys() == {sharper.rule, WANTS_TESTS.rule, WIDE.rule, REFUNDS.rule}
    assert expected[2] == [("Be nice", 2, 2), ("Name the ticket", 1, 0)]

    for step in range(200):
        shutil.rmtree(world.state)
        shutil.copytree(start, world.state)
        backend.calls.unlink()
        killed = was_killed(world, backend, step)
        was_killed(world, backend, 1000)
        assert all_that_is_known(world) == expected, step
        calls = [call for call in backend.calls.read_text().split() if call != "enrich"]
        assert len(calls) <= 4, "only the answer in hand is paid for again"
        if not killed:
            break
    assert 20 < step < 199
