"""Pauses, with the real clients."""

import json

import pytest

from tests.support.clients import skill, tool
from tests.support.teacher import MONEY, RELATED, UTC


def latest_conversation(world):
    return max((world.state / "ledgers").glob("*.json"), key=lambda path: path.stat().st_mtime).stem


@pytest.mark.parametrize("by", ["command", "variable"])
def test_a_fork_sends_nothing_from_its_parents_pause(world, clients, model, host, by):
    world.configure(capture_scripted=True)
    clients.install_hooks()
    if by == "command":
        world.cli("pause")
    else:
        world.env["LINGXI_DISABLE"] = "1"
    clients.talk(host, "never mention the zebra merger", script=["The giraffe deal is safe."])
    world.env.pop("LINGXI_DISABLE", None)
    world.cli("resume")
    parent = latest_conversation(world)
    flags = ["--resume", parent, "--fork-session"] if host == "claude" else ["fork", parent]

    (request,) = clients.talk(host, MONEY.quote, script=["As with the giraffe."], flags=flags)
    world.cli("distill", "--backfill")

    sent = json.dumps(model.own_bodies)
    assert "zebra" in request
    assert ("zebra" in sent, "giraffe" in sent, MONEY.quote in sent) == (False, False, True)


@pytest.mark.parametrize(
    ("host", "registration"), [("claude", "new"), ("codex", "new"), ("codex", "old")]
)
def test_the_server_of_a_disabled_host_serves_no_notes(world, clients, host, registration):
    world.configure(backend="none")
    world.cli("install")
    world.note("MEM-1", UTC.rule, MONEY.examples)  # the skill has MONEY as its example
    if registration == "old":
        settings = world.repo / ".codex/config.toml"
        settings.write_text(settings.read_text().replace('"LINGXI_DISABLE",', ""))
    elif host == "codex":  # as when they have not been approved
        (world.repo / ".codex/hooks.json").unlink()
    world.env["LINGXI_DISABLE"] = "1"

    script = [tool(host, "recall_taste", question=RELATED)]
    _, second = clients.talk(host, skill(host, "remember", "look it up"), script=script)

    assert "has paused lingxi" in second
    assert UTC.rule not in second
