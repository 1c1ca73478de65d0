"""Which tool calls the hooks see, and how they learn that a command failed."""

import json
import re
import shlex
import sys

import pytest

from lingxi_hooks.hosts import read_event
from lingxi_hooks.hosts.launcher import hook_script
from lingxi_hooks.hosts.registration import hooks, sees_tool
from tests.support.clients import shell, tool
from tests.support.world import SOURCE

# It stands in for the hook, since a rollout must be read while the client is still writing it.
RECORDER = """
import json, sys
sys.path.append(sys.argv[1])
from lingxi_hooks.hosts import read_event
event = read_event(json.load(sys.stdin), sys.argv[3:])
with open(sys.argv[2], "a") as log:
    print(json.dumps([event.name, event.tool, event.failure]), file=log)
if event.failure:
    print(json.dumps(event.reply("About that error")))
"""


def record(world):
    log = world.folder / "events"
    command = shlex.join([sys.executable, "-IS", "-c", RECORDER, str(SOURCE), str(log)])
    hook_script(world.place.home).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def test_a_real_client_reports_a_failure_and_hears_the_reply(world, clients, host):
    clients.install_hooks()
    events = record(world)
    script = [shell(host, "echo fine"), shell(host, "echo broken >&2; exit 3")]
    flags = ["--allowedTools", "Bash"] if host == "claude" else []

    requests = clients.talk(host, "go", script=script, flags=flags)

    failures = [failure for name, _, failure in events() if name.startswith("PostToolUse")]
    assert [failure and failure.strip() for failure in failures] == [None, "broken"]
    assert ["About that error" in request for request in requests] == [False, False, True]


def test_a_real_client_announces_an_mcp_tool(world, clients, host):
    world.cli("install")
    with open(world.repo / ".codex/config.toml", "a") as config:
        config.write("required = true\n")
    events = record(world)

    clients.talk(host, "go", script=[tool(host, "inbox")])

    assert ["PreToolUse", "mcp__lingxi__inbox", None] in events()


def execution(call, code, output=""):
    item = {"type": "CommandExecution", "id": call, "exit_code": code, "aggregated_output": output}
    return json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})


@pytest.mark.parametrize(
    ("lines", "failure"),
    [
        ([execution("call-1", 2), execution("call-2", 0, "call-1")], ""),
        ([execution("call-1", 1, "x" * 100_000), '{"call-1'], ""),
        ([execution("call-1", 0), execution("call-12", 1)], None),
        ([execution("call-1", None), '["call-1"]'], None),
        (None, None),
    ],
)
def test_codex_has_the_exit_status_in_its_rollout(tmp_path, lines, failure):
    rollout = tmp_path / "rollout.jsonl"
    if lines:
        rollout.write_text("\n".join(lines))
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_use_id": "call-1",
        "tool_response": "",
        "transcript_path": str(rollout),
    }
    assert read_event(payload, ["codex"]).failure == failure


@pytest.mark.parametrize(
    ("error", "failure"), [("Exit code 1", ""), ("Exit code 3\na\nb", "a\nb"), ("Killed", "Killed")]
)
def test_claude_code_sends_the_output_after_the_exit_status(error, failure):
    payload = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": error}
    assert read_event(payload, ["claude"]).failure == failure


def test_the_matcher_takes_whole_names():
    matcher = hooks(lambda *_: "")["PreToolUse"][0]["matcher"]
    seen = ["Bash", "WebFetch", "WebSearch", "Task", "Agent", "ExitPlanMode", "Skill", "mcp__a__b"]
    unseen = ["Grep", "Glob", "TodoWrite", "TaskUpdate", "ListAgents", "ReadMcpResourceTool"]
    assert [name for name in seen + unseen if re.search(matcher, name)] == seen
    assert list(filter(sees_tool, seen + unseen)) == seen


def test_a_glob_is_seen_if_any_registered_tool_could_match_it():
    seen = ["*", "Web*", "mcp__linear__*", "*create_issue", "mcp*x", "[lm]cp_?a", "mcp__*"]
    unseen = ["", "Todo*", "Gre?", "mcp_linear*", "mcp__", "[!m]cp__*", "bash", "["]
    assert list(filter(sees_tool, seen + unseen)) == seen
