"""The summary, triggers and what is owed, inside the real clients."""

import pytest

from lingxi_hooks.hosts import transcripts
from tests.clients.test_guards import MAY_EDIT
from tests.support.api import Call
from tests.support.clients import create, shell


@pytest.fixture(autouse=True)
def installed(world, clients):
    clients.install_hooks()
    world.configure(backend="none")


def test_the_first_request_holds_the_summary(world, clients, host):
    for n in range(45):
        rule = (
            f"Keep zorb{n} apart from quux{n}, since mixing them once broke release{n} for a week."
        )
        world.note(f"MEM-{n}", rule, gist=f"Part zorb{n} from quux{n}")

    (request,) = clients.talk(host, "hello")

    assert all(f"Part zorb{n} from quux{n}" in request for n in range(45))


def test_a_held_command_runs_when_it_is_tried_again(world, clients, host):
    world.cli("remember", "Tell the team first", "--on-command", "^touch launched")
    call, existed = shell(host, "cd . && touch launched"), []
    script = [call, lambda body: existed.append((world.repo / "launched").exists()) or call]

    first, held, _ = clients.talk(host, "do it", script=script, flags=MAY_EDIT[host])

    assert "Held once" not in first
    assert "Tell the team first" in held.partition("Held once")[2]
    assert (existed, (world.repo / "launched").exists()) == ([False], True)


def test_an_error_brings_its_reminder(world, clients, host):
    world.cli("remember", "Fetch the zorbs again", "--on-error", "zorb.*No such file")
    script = [shell(host, "ls ."), shell(host, "ls zorb")]

    requests = clients.talk(host, "do it", script=script, flags=MAY_EDIT[host])

    assert [request.count("Fetch the zorbs again") for request in requests] == [1, 1, 2]


def test_claudes_turn_continues_once_for_a_subagents_edit_and_adds_no_words(world, clients):
    world.cli("remember", "Ship a test", "--path", "src/**", "--require-edit", "tests/**")
    task = {"description": "write", "prompt": "write it", "run_in_background": False}
    script = [
        Call("Agent", task),
        create("claude", world.repo / "src/a.py", "x"),
        "The subagent has finished.",
        "Done.",
        create("claude", world.repo / "src/b.py", "x"),
        "Done, and still without a test.",
    ]

    requests = clients.talk("claude", "do it", script=script, flags=["--allowedTools", "Write"])

    assert [text.count("Nothing under tests/** was") for text in requests] == [0, 0, 0, 0, 1, 1]
    (path,) = world.home.glob(".claude/projects/*/*.jsonl")
    assert [turn.text for turn in transcripts.read(path).turns] == ["do it"]


def test_an_owed_test_holds_the_commit_and_nothing_is_said_once_it_is_written(world, clients, host):
    world.cli("remember", "Ship a test", "--path", "src/**", "--require-edit", "tests/**")
    script = [
        create(host, world.repo / "src/a.py", "x"),
        shell(host, "git commit --allow-empty -m work"),
        create(host, world.repo / "tests/test_a.py", "x"),
    ]

    requests = clients.talk(host, "write it", script=script, flags=MAY_EDIT[host])

    assert [request.count("Nothing under tests/** was") for request in requests] == [0, 0, 1, 1]
    assert "work" not in world.git("log")
