"""Whose event it is, where one agent runs another's hooks or is started from inside another."""

import json

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.hook.main import respond
from lingxi_hooks.state.logs import Delivery, Heard

PLAIN = {"hook_event_name": "SessionStart", "session_id": "s1"}
TIMED = PLAIN | {"timestamp": "2026-01-01T00:00:00.000Z"}
ROLLOUT = PLAIN | {"transcript_path": "/sessions/rollout-1.jsonl"}
IN_COPILOT = {"COPILOT_CLI": "1"}
IN_CLAUDE = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.mark.parametrize(
    ("payload", "arguments", "variables", "host"),
    [
        (PLAIN, [], {}, "claude"),
        (PLAIN, ["claude", "user"], {}, "claude"),
        (PLAIN, ["claude"], IN_COPILOT, "claude"),
        (TIMED, ["claude"], IN_COPILOT | IN_CLAUDE, "claude"),
        (PLAIN, ["claude"], IN_CLAUDE | {"DEVIN_PROJECT_DIR": "/shop"}, "claude"),
        (ROLLOUT, ["codex"], IN_COPILOT | {"GROK_HOOK_EVENT": "stop"}, "codex"),
        (TIMED, ["copilot"], {}, "copilot"),
        (TIMED, ["claude"], IN_COPILOT, "copilot"),
        (TIMED, ["codex", "plugin"], IN_COPILOT, "copilot"),
        (TIMED | {"session_id": "s2"}, ["claude"], IN_COPILOT | IN_CLAUDE, "copilot"),
    ],
)
def test_the_innermost_host_is_the_sender(monkeypatch, payload, arguments, variables, host):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    assert hosts.read_event(payload, arguments).host == host


@pytest.mark.parametrize(
    ("fields", "arguments", "variables"),
    [
        ({"conversation_id": "c", "cursor_version": "2.4"}, ["claude"], {}),
        ({"hookEventName": "session_start"}, ["claude"], {}),
        ({}, ["claude"], {"DEVIN_PROJECT_DIR": "/shop"}),
        ({}, ["claude", "plugin"], {"GROK_HOOK_EVENT": "session_start"}),
        ({"timestamp": "2026"}, ["claude"], {}),
        ({"timestamp": "2026", "transcript_path": "/chat/1.jsonl"}, ["claude"], IN_COPILOT),
        ({"timestamp": "2026", "transcript_path": "/chat/1.jsonl"}, ["copilot"], {}),
        ({}, ["zorb"], {}),
        ({}, ["zorb", "user"], {}),
    ],
)
def test_an_unknown_host_gets_silence_and_no_credit(
    world, monkeypatch, fields, arguments, variables
):
    world.cli("remember", "Answer in the zorbly style", "--always")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        payload = world.payload(event, prompt="never use tabs", **fields)
        assert respond(json.dumps(payload).encode(), arguments) == {}

    assert (Delivery.read(world.place), Heard.read(world.place), world.errors()) == ([], [], "")
    assert not any(world.cli("status", "--json").json["hooks"].values())
