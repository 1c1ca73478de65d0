"""The summary, triggers and what is owed, inside the real clients."""

import pytest

from tests.clients.test_guards import MAY_EDIT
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
