"""Which conversations are read, and what they may cost."""

import shutil
import time
from unittest import mock

import pytest

from lingxi_hooks.hosts.prompts import OWN_CALL
from lingxi_hooks.worker import work
from tests.support.api import Status
from tests.support.teacher import MONEY, RELATED, UTC
from tests.support.transcripts import transcript


def status(world):
    return world.cli("status", "--json").json


def test_sessions_with_nothing_to_learn_cost_nothing(world, model):
    for text in (
        "hi",
        "thanks!",
        "run the tests",
        "commit and push",
        "what has lingxi stored?",
        "/clear",
        "继续",
    ):
        transcript(world, text, ("assistant", "Done."), "ok")
    transcript(world, f"{OWN_CALL}: extract", MONEY.quote)
    transcript(world, MONEY.quote, cwd=f"{world.repo}-other")
    transcript(world, MONEY.quote, cwd=world.folder, host="codex")
    transcript(world, MONEY.quote, hours_ago=0)
    transcript(world, MONEY.quote, hours_ago=24 * 30)

    work(world.place, "claude")

    assert model.own == []


def test_a_conversation_costs_the_same_whatever_the_size_of_the_store(world, model):
    for number in range(1000):
        world.note(
            f"MEM-{number}",
            f"Orders of kind {number} store amounts.",
            [f"add {n} to orders" for n in "abcde"],
            gist=f"Kind {number} stores amounts",
        )
    transcript(world, MONEY.quote)

    work(world.place, "claude")
    work(world.place, "claude")

    assert model.purposes == ["extract", "group", "adjudicate"]
    assert len(str(model.own[1])) < 2000


def test_an_ended_conversation_is_due_at_once_and_a_grown_one_is_read_on(world, model, host):
    path = transcript(world, MONEY.quote, hours_ago=0, session="s1", host=host)
    world.hook("SessionEnd", host, transcript_path=str(path))
    work(world.place, host)

    transcript(world, MONEY.quote, ("assistant", "Noted."), UTC.quote, session="s1", host=host)
    work(world.place, host)

    assert model.own[2][1]["turns"] == [{"assistant_before": "Noted.", "human": UTC.quote}]
    assert len(world.notes()) == 2


def test_a_fork_or_an_archived_copy_counts_nothing_twice(world, model):
    original, rollout = (
        transcript(world, MONEY.quote, session="one"),
        transcript(world, UTC.quote, host="codex"),
    )
    work(world.place, "claude")
    calls = len(model.own)
    original.with_name("two.jsonl").write_text(
        original.read_text().replace('Id": "one"', 'Id": "two"')
    )
    (world.home / ".codex/archived_sessions").mkdir()
    shutil.move(rollout, world.home / ".codex/archived_sessions")

    world.cli("distill", "--transcript", original.with_name("two.jsonl"))
    work(world.place, "claude")

    assert (len(model.own), [note["confidence"] for note in world.notes()]) == (calls, [0.85, 0.85])


@pytest.mark.parametrize("distilled_first", [False, True])
def test_a_removed_worktree_loses_nothing(world, model, host, distilled_first):
    side = world.worktree()
    world.hook("SessionStart", cwd=side)
    transcript(world, MONEY.quote, cwd=side, host=host)
    if distilled_first:
        world.cli("distill", cwd=side)
    world.git("worktree", "remove", "--force", side)

    work(world.place, host)

    assert MONEY.rule in world.brief(RELATED)


@pytest.mark.parametrize("hook_fired", [False, True])
def test_what_was_said_during_a_pause_is_never_learned(world, model, hook_fired):
    with mock.patch("time.time", return_value=time.time() - (0 if hook_fired else 3 * 3600)):
        world.cli("pause")
    if hook_fired:
        world.brief(MONEY.quote)
    world.cli("resume")

    world.cli("distill", "--transcript", transcript(world, MONEY.quote, session="s1"))

    assert model.own == []


def test_a_backlog_is_capped_newest_first_and_backs_off_at_a_usage_limit(world, model):
    for number in range(500):
        transcript(world, f"explain module {number}", hours_ago=1 + number / 10)
    world.configure(max_calls_per_run=4, max_calls_per_day=20)

    work(world.place, "claude")
    assert [data["turns"][0]["human"] for _, data in model.own] == [
        f"explain module {n}" for n in range(4)
    ]
    model.model = lambda *asked: Status(429, "rate_limit_error")
    for _ in range(3):
        work(world.place, "claude")

    shown = status(world)
    assert (len(model.own), shown["today"]["capture"]["calls"], shown["queue"]["waiting"]) == (
        5,
        5,
        496,
    )
    assert "usage limit" in shown["last_failure"]
    assert "Backing off" in world.cli("status").out


def test_the_daily_cap_holds_across_runs_and_a_job_goes_on_where_it_stopped(world, model):
    transcript(world, MONEY.quote)
    transcript(world, UTC.quote, hours_ago=3)
    world.configure(max_calls_per_run=1, max_calls_per_day=3)
    for _ in range(6):
        work(world.place, "claude")

    assert model.purposes == ["extract", "adjudicate", "extract"]
    assert len(world.notes()) == 1


def test_the_interval_holds_between_runs_that_call_a_model(world, model):
    world.configure(interval_minutes=30)
    for lesson in (MONEY, UTC):
        transcript(world, lesson.quote)
        work(world.place, "claude")
    assert len(world.notes()) == 1


def test_with_no_backend_or_an_unreadable_config_jobs_wait(world, model):
    transcript(world, MONEY.quote)
    assert "jobs wait" in world.cli("distill", env={"LINGXI_BACKEND": "none"}).out
    world.configure(autonomy="reveiw")
    assert "autonomy" in world.cli("distill", code=1).err
    assert (model.own, status(world)["queue"]["waiting"]) == ([], 1)


def test_a_dry_run_prints_exactly_what_is_then_sent(world, model):
    transcript(world, MONEY.quote + " password=hunter2-fake")

    printed = world.cli("distill", "--dry-run").out
    assert not model.own
    world.cli("distill")

    assert all(message["content"] in printed for message in model.own_bodies[0]["messages"])


def test_a_backfill_shows_its_estimate_and_waits_for_a_yes(world, model):
    transcript(world, MONEY.quote, hours_ago=24 * 90)

    assert "1 conversation: 1 to 3 model calls" in world.cli("distill", "--backfill").err
    assert not model.own
    assert "Distilling" in world.cli("distill", "--backfill", "--yes").err
    assert len(world.notes()) == 1


def test_status_says_when_a_format_is_no_longer_recognised(world, model):
    path = transcript(world, "x")
    path.write_text(f'{{"kind": "utterance", "cwd": "{world.repo}"}}\n' * 40)
    world.cli("distill", "--transcript", path)
    assert "format may have changed" in world.cli("status").out
