"""`lingxi status` tells what was reminded, held and repeated in the last weeks."""

import time
from unittest import mock

from lingxi_hooks import worker
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.weeks import Counts, keep_tally
from lingxi_hooks.state.logs import Delivery, Given
from lingxi_hooks.state.tally import Tally
from tests.learn.test_judgment import learn
from tests.support.agent import Agent
from tests.support.teacher import MONEY, RELATED

WEEK = 7 * 86400


def weeks(world, key):
    return [week[key] for week in world.cli("status", "--json").json["weeks"]]


def ago(seconds):
    return mock.patch("time.time", return_value=time.time() - seconds)


def remind(world):
    Delivery(event="UserPromptSubmit", given=[Given(id="MEM-1")]).log(world.place)


def test_reminders_holds_owed_steps_and_blocks_are_told_apart(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", "Ask before a push.", triggers={"command": "^git push"})
    world.note("MEM-3", "Run the suite.", paths=["src/**"], check={"require_command": "^pytest"})
    world.note("MEM-4", "No sudo.", check={"target": "command", "forbid": "^sudo", "mode": "block"})
    agent = Agent(world)
    agent.start()
    assert "This week" not in world.cli("status").out, "the summary is no reminder"

    assert MONEY.rule in agent.hears(RELATED)
    assert agent.is_held("git push")
    assert agent.is_held("sudo ls")
    assert agent.writes("src/app.py")
    assert agent.stops()

    told = "2 reminders; held 1 call and 1 owed step; blocked 1 call; you repeated 0 corrections"
    assert f"This week    {told}\n" in world.cli("status").out
    assert "Last week" not in world.cli("status").out


def test_the_counts_outlast_the_log_and_none_is_counted_twice(world):
    with ago(2 * WEEK):
        remind(world)
    remind(world)
    worker.work(world.place, "claude")
    remind(world)
    assert weeks(world, "reminded") == [2, 0, 1, 0]

    world.configure(interval_minutes=0)
    worker.work(world.place, "claude")
    (world.state / Delivery.NAME).unlink()
    assert weeks(world, "reminded") == [2, 0, 1, 0]
    assert "2 weeks ago  1 reminder;" in world.cli("status").out


def test_the_tally_is_bounded(world):
    for days in range(130):
        with ago(days * 86400):
            remind(world)
    worker.work(world.place, "claude")
    assert len(Tally.read(world.place).days) == 100


def test_a_repeat_counts_in_the_week_it_was_said_if_its_note_existed(world, model):
    with ago(WEEK + 3600):
        world.write(MONEY.payload())
    for hours in (2 * 7 * 24, 7 * 24, 0):
        learn(world, "add totals", ("assistant", "I used float."), MONEY.quote, hours_ago=hours)
    assert weeks(world, "repeated") == [1, 1, 0, 0]


def test_each_note_has_its_own_counts_and_a_check_that_only_warns_has_blocked_nothing(world):
    check = {"target": "command", "forbid": "^sudo"}
    world.note("MEM-1", "No sudo.", check=check | {"mode": "block"})
    world.note("MEM-2", "Stay in the sandbox.", check=check)
    world.note("MEM-3", "Ask before a push.", triggers={"command": "^git push"})
    world.note("MEM-4", "Rebase first.", triggers={"command": "^git push"})
    agent = Agent(world)
    assert agent.is_held("sudo ls") and agent.is_held("git push")
    keep_tally(world.place)
    assert agent.is_held("sudo ls")

    by_note = Counts(Store(world.place)).last_weeks_by_note(1)
    counts = [(week.blocked, week.held) for (week,) in by_note.values()]
    assert counts == [(2, 0), (0, 0), (0, 1), (0, 1)]
    assert weeks(world, "held")[0] == 1


def test_a_day_keeps_its_busiest_notes_and_a_backup_keeps_them_too(world):
    given = [Given(id=f"MEM-{number}") for number in (*range(300), 299)]
    Delivery(event="UserPromptSubmit", given=given).log(world.place)
    keep_tally(world.place)
    (notes,) = (tally := Tally.read(world.place)).notes.values()
    assert (len(notes), notes["MEM-299"]) == (200, {"reminded": 2})

    world.cli("backup", file := world.folder / "backup.zip")
    Tally(days={"2020-01-01": {"held": 1}}).save(world.place)
    world.cli("restore", file)
    assert Tally.read(world.place).notes == tally.notes
