"""The soak plays each host as the hooks expect, and notices what is lost or doubled."""

import json
import shutil
from types import SimpleNamespace

import pytest

from benchmarks.conversation import Conversation
from benchmarks.history.registered import arguments_of
from benchmarks.soak import agent
from benchmarks.soak.promises import Promises
from benchmarks.soak.storm import Storm
from lingxi_hooks.hook.main import respond
from lingxi_hooks.hosts import HOSTS, transcripts
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Lessons
from tests.learn.test_judgment import learn
from tests.support.teacher import Teacher


@pytest.mark.parametrize("host", HOSTS)
def test_a_conversation_meets_its_holds_and_leaves_a_transcript(world, host, monkeypatch):
    def run(command, payload):
        return respond(json.dumps(payload).encode(), arguments_of(command))

    monkeypatch.setattr("lingxi_hooks.deliver.waking.start_worker", world.worker_starts)
    agent.add_notes(world)
    world.cli("install", "--host", host)
    conversation = Conversation(world, host, run)

    conversation.start()
    conversation.prompt("ship the ledger")
    expectations = [*agent.release(conversation), *agent.change_the_ledger(conversation)]

    assert [expected for expected, is_met in expectations if not is_met] == []
    (turn,) = transcripts.read(conversation.transcript).turns
    assert (turn.text, turn.scripted) == ("ship the ledger", False)
    assert turn.did_after == ["make release", "git commit -m book"]


def test_each_loss_and_each_double_is_named(world, model):
    def broken():
        return {fault.partition(":")[0] for fault in promises.broken(Store(world.place))}

    model.model = Teacher()
    promises = Promises(model.model)
    rule, habit, once = promises.new_rule(), promises.new_request(), promises.new_request()
    for session, lessons in (("one", [rule, habit]), ("two", [habit, once])):
        learn(world, *(lesson.quote for lesson in lessons), session=session)
        for lesson in lessons:
            promises.was_said(lesson, session)
    promises.acknowledged.append("Use uv.")
    assert broken() == {"Lost acknowledged rule"}
    world.note("MEM-1", "Use uv.")
    assert broken() == set()

    world.note("MEM-2", habit.rule)
    known = Lessons.read(world.place)
    known.lessons["twin"] = next(iter(known.lessons.values()))
    known.save(world.place)
    assert broken() == {"Doubled rule", "Doubled sighting"}

    Lessons.remove(world.place)
    (world.project / "MEM-2.md").unlink()
    shutil.rmtree(world.state / "local")
    assert broken() == {"Lost spoken rule", "Lost habit", "Lost sighting"}


def test_a_storm_that_checked_no_hold_is_a_fault(world):
    storm = Storm(world, SimpleNamespace(model=Teacher()), seed=0)
    storm.counts.update(["Checkouts", "Kills", "Full disks", "Clock jumps"])

    (fault,) = storm.untried()

    assert "Holds and owed edits" in fault
