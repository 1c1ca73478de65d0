"""Learning while the user works, in the terminal interfaces of the real clients."""

import os

import pytest

from tests.support.teacher import MONEY, UNRELATED
from tests.support.terminal import Terminal
from tests.support.world import until

pytestmark = pytest.mark.skipif(
    not os.path.isdir("/proc"), reason="processes are found through /proc"
)
OTHER = {"claude": "codex", "codex": "claude"}


@pytest.fixture(autouse=True)
def _installed(world, clients):
    clients.install_hooks()
    yield
    until(lambda: not world.processes())


def test_a_rule_stated_in_one_running_conversation_reaches_another(world, clients, api, host):
    with Terminal(clients, host) as first, Terminal(clients, OTHER[host]) as second:
        second.say("add a footer")
        first.say("add a header")
        world.settle()
        assert not api.own
        assert "lingxi: l" not in first.screen + second.screen

        first.say(f"No, {MONEY.quote}")
        (note,) = until(world.notes)
        world.settle()
        request = second.say(UNRELATED)

        assert MONEY.rule in request
        notice = f'lingxi: learned "{MONEY.rule}" (undo: `lingxi forget {note["id"]}`)'
        second.wait_for(notice)
        assert "lingxi: learned" not in request, "the line is for the user alone"
        first.say("add a sidebar")
        second.say("add a menu")
        assert (first.screen + second.screen).count(notice) == 1
    assert not world.errors()


def test_a_conversation_that_is_cleared_is_read_at_once(world, clients):
    with Terminal(clients, "claude") as terminal:
        terminal.say(f"hm so {MONEY.quote}")
        world.settle()
        assert world.notes() == []

        terminal.enter("/clear")
        until(world.notes)
        world.settle()

        assert MONEY.rule in terminal.say(UNRELATED)
        terminal.wait_for("lingxi: learned")


def test_a_headless_run_leaves_the_news_to_the_user(world, clients, host):
    world.configure(capture_scripted=True)
    clients.talk(host, f"No, {MONEY.quote}", UNRELATED)
    clients.talk(host, UNRELATED)
    assert MONEY.rule in world.hook("Stop")["systemMessage"]


def test_a_runtime_that_is_gone_shows_in_the_interface(world, clients, host):
    launcher = world.home / ".lingxi/bin/lingxi-hook"
    launcher.write_text(launcher.read_text().replace("hook/main.py", "hook/deleted.py"))
    clients.talk(host, "add a header")

    with Terminal(clients, host) as terminal:
        terminal.say("add a footer")
        terminal.wait_for("its runtime is gone")
        terminal.say("add a menu")
        assert terminal.screen.count("its runtime is gone") == 1
