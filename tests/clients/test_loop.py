"""The whole loop, inside the real clients."""

import json

import pytest

from tests.support.clients import shell, skill, tool
from tests.support.teacher import MONEY, RELATED, UNRELATED

OTHER = {"claude": "codex", "codex": "claude"}


@pytest.mark.parametrize("where", ["root", "subdirectory", "worktree"])
def test_a_correction_in_one_client_reaches_the_other(world, clients, api, host, where):
    world.cli("install") if where == "root" else clients.install_hooks()
    world.configure(capture_scripted=True)
    world.file("src/app.py", "")
    world.commit()
    cwd = (
        world.worktree()
        if where == "worktree"
        else world.repo / ("src" if where == "subdirectory" else "")
    )

    clients.talk(host, f"stop. {MONEY.quote}", cwd=cwd)
    assert api.purposes[0] == "extract"
    assert ("messages" in api.own_bodies[0]) == (host == "claude"), (
        "the text goes to the host that held it"
    )

    requests = clients.talk(
        OTHER[host], UNRELATED, RELATED, "the invoice total is off by a penny", cwd=cwd
    )
    # It is in the summary, and then once beside the prompt that calls for it.
    assert [text.count(MONEY.rule) for text in requests] == [1, 2, 2]
    assert world.git("status", "--porcelain", cwd=cwd) == ""
    assert not world.errors()


@pytest.mark.parametrize("folder", ["", "src"])
def test_remember_stores_a_note_through_mcp(world, clients, host, folder):
    world.cli("install")
    world.file("src/app.py", "")
    script = [tool(host, "write", payloads=[MONEY.payload()])]
    if host == "codex":  # it waits for a slow server only because the skill says that it needs it
        launcher = world.home / ".lingxi/bin/lingxi"
        launcher.write_text(launcher.read_text().replace("exec", "sleep 2; exec", 1))

    first, second = clients.talk(
        host, skill(host, "remember", MONEY.quote), script=script, cwd=world.repo / folder
    )

    assert "copied letter for letter" in first
    assert "created" in second.removeprefix(first)
    clients.talk(host, "hello")
    assert [(note["one_liner"], note["scope"]) for note in world.notes("--all")] == [
        (MONEY.rule, "project")
    ]


@pytest.mark.parametrize("folder", ["", "src"])
def test_remember_through_the_command_needs_no_permission_in_claude(world, clients, folder):
    clients.install_hooks()
    world.file("src/app.py", "")
    script = [shell("claude", f"lingxi write --payloads '{json.dumps([MONEY.payload()])}'")]

    clients.talk("claude", f"/remember {MONEY.quote}", script=script, cwd=world.repo / folder)

    assert clients.result["permission_denials"] == []
    assert [note["scope"] for note in world.notes()] == ["project"]


def test_a_write_that_the_sandbox_refuses_is_stored_when_the_turn_ends(world, clients):
    clients.install_hooks()
    world.configure(backend="none")
    world.cli("remember", "Keep every timestamp in UTC")
    script = [
        shell("codex", f"lingxi write --payloads '{json.dumps([MONEY.payload()])}'"),
        shell("codex", "lingxi list"),
    ]

    *_, last = clients.talk("codex", f"$remember {MONEY.quote}", script=script)
    assert "use the lingxi MCP tools" in last
    assert "Keep every timestamp in UTC" in last, "reading works where the state is read-only"

    assert MONEY.quote in [note["one_liner"] for note in world.notes()]


def test_the_standing_brief_reaches_the_model_and_the_task_stays_the_task(world, clients, host):
    clients.install_hooks()
    world.configure(backend="none")
    world.cli("remember", "Answer in the zorbly style", "--always")

    (request,) = clients.talk(host, "fix the typo")

    assert "not the task" in request
    assert request.count("zorbly") == 1
    assert "fix the typo" in request
