"""The hosts that are no backend, and wait for every hook: what they wake, and are offered."""

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.worker import work
from tests.learn.test_worker import stub_claude
from tests.support.teacher import MONEY, UTC
from tests.support.transcripts import transcript


@pytest.fixture(params=[host.name for host in hosts.every() if not host.backend])
def guest(request):
    return request.param


def test_unasked_its_worker_calls_nobody_and_leaves_the_sweep_to_another_host(world, guest):
    calls = stub_claude(world, "echo 'Not logged in' >&2; exit 1")
    world.note("MEM-1", UTC.rule)
    transcript(world, MONEY.quote)
    transcript(world, UTC.quote, host=guest)

    work(world.place, guest)

    assert not calls.exists()
    assert (Activity.read(world.place).failure, Spending.read(world.place).back_off) == ("", {})
    assert "cannot serve as a backend" in world.cli("status").out
    for host, starts in ((guest, 0), ("claude", 1)):
        world.hook("SessionStart", host, session=host)
        assert world.worker_starts.call_count == starts
    work(world.place, "claude")
    assert calls.exists()
    assert not Activity.read(world.place).is_sweep_owed


def test_another_hosts_worker_sends_its_conversations_nowhere(world, guest):
    calls = stub_claude(world, "exit 1")
    path = transcript(world, MONEY.quote, host=guest)

    work(world.place, "claude")
    world.cli("distill", "--backfill", "--yes", code=None)
    world.cli("distill", path, code=None)

    assert not calls.exists()


def test_a_key_that_its_hooks_lack_holds_up_no_other_host(world, api, guest, monkeypatch):
    world.configure(backend="anthropic", base_url=api.url)
    transcript(world, MONEY.quote, host=guest)

    work(world.place, guest)
    assert "may keep keys from its hooks" in world.cli("status").out
    (refused,) = Spending.read(world.place).days.values()
    world.configure(interval_minutes=0)
    work(world.place, guest)
    assert Spending.read(world.place).days.popitem()[1]["capture"].calls == refused["capture"].calls

    world.configure(interval_minutes=30)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    work(world.place, "claude")

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]
    assert not Activity.read(world.place).failure


def test_installing_it_offers_no_second_look_and_says_once_that_it_waits(world, guest):
    plain = world.cli("install", "--host", guest).out
    asked = world.cli("install", "--host", guest, "--second-look").out

    assert ("second look" in plain, plain.count("set `backend`")) == (False, 1)
    assert "takes no second look" in asked


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_damaged_first_record_loses_neither_a_rule_nor_a_pause(world, model, guest, is_paused):
    path = transcript(world, MONEY.quote, host=guest, session="s1")
    env = {"LINGXI_DISABLE": "1"} if is_paused else {}
    for event in ("SessionStart", "SessionEnd"):
        world.hook(event, guest, env=env, transcript_path=str(path))
    path.write_bytes(path.read_bytes()[9:])

    work(world.place, guest)

    assert (bool(model.own), len(world.notes())) == ((False, 0) if is_paused else (True, 1))
