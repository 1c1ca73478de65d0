"""What is peculiar to Copilot CLI, from its captured payloads and transcripts."""

import json
import uuid
from pathlib import Path

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.instructions import Instructions
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.logs import Heard
from tests.support.teacher import MONEY, RELATED, UTC
from tests.support.transcripts import transcript

SAMPLES = Path(__file__).parent / "samples"


def sample(name, **changes):
    payload = json.loads((SAMPLES / f"copilot-hooks/{name}.json").read_text())
    return hosts.read_event(payload | changes, ["copilot"])


def fire(world, event, host="copilot", **fields):
    fields.setdefault("timestamp", uuid.uuid4().hex)
    return world.hook(event, host, env={"COPILOT_CLI": "1"}, **fields)


def test_one_event_is_answered_once_and_its_repetition_is_new(world):
    world.cli("remember", "Leave the bell be", "--forbid-command", "^touch bell", "--block")

    def is_denied(host, at):
        call = {"tool_name": "Bash", "tool_input": {"command": "touch bell"}}
        return bool(fire(world, "PreToolUse", host, timestamp=at, **call))

    assert [is_denied("copilot", "1"), is_denied("claude", "1")] == [True, False]
    assert [is_denied("claude", "2"), is_denied("copilot", "2")] == [True, False]


def test_calls_that_are_made_together_are_told_apart():
    other = sample("PreToolUse-Bash", tool_input={"command": "ls"})

    assert sample("PreToolUse-Bash").fingerprint != other.fingerprint


def test_the_prompt_after_a_compaction_brings_the_summary_again(world):
    world.note("MEM-1", UTC.rule)
    assert UTC.rule in fire(world, "SessionStart", source="new")["additionalContext"]
    assert fire(world, "UserPromptSubmit", prompt="hello") == {}

    assert fire(world, "PreCompact") == {}

    assert UTC.rule in fire(world, "UserPromptSubmit", prompt="hello")["additionalContext"]


def test_the_second_look_is_neither_taken_nor_counted_on(world, model):
    world.configure(second_look=True)
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", UTC.rule, UTC.examples)

    aside = fire(world, "UserPromptSubmit", "claude", arguments=["second-look"], prompt=RELATED)
    brief = fire(world, "UserPromptSubmit", "claude", prompt=RELATED)

    assert (aside, model.own) == ({}, [])
    assert MONEY.rule in brief["additionalContext"]


def test_news_waits_for_the_end_of_a_turn(world):
    world.note("MEM-1", UTC.rule)
    with Activity.changing(world.place) as activity:
        activity.add_news(["MEM-1"])

    assert list(fire(world, "SessionStart", source="new")) == ["additionalContext"]
    told = fire(world, "Stop")

    assert told["type"] == "progress"
    assert told["message"].startswith("lingxi: learned")


def test_nobody_attends_a_headless_run(tmp_path):
    def is_attended(name):
        path = tmp_path / "events.jsonl"
        path.write_bytes((SAMPLES / f"copilot/{name}.jsonl").read_bytes())
        return sample("Stop", transcript_path=str(path)).attended

    assert is_attended("tui-steering-schedule")
    assert not is_attended("headless-tools-subagent-resume")


def test_a_skill_is_heard_as_it_was_typed_and_a_scheduled_prompt_not_at_all(world):
    for name in ("skill", "scheduled"):
        fire(world, "UserPromptSubmit", prompt=sample(f"UserPromptSubmit-{name}").payload["prompt"])

    assert [(one.skill, one.text) for one in Heard.read(world.place)] == [("remember", "use cents")]


def test_a_subagent_belongs_to_its_parents_conversation():
    start, call = sample("SubagentStart"), sample("PreToolUse-subagent")

    assert start.name == "SubagentStart"
    assert start.session == call.session == sample("SessionStart").session
    assert start.agent == call.agent != ""
    assert sample("UserPromptSubmit-subagent").is_internal
    assert sample("Stop-subagent").is_internal


def test_its_results_are_read():
    failure = "ls: cannot access 'nope': No such file or directory"

    assert sample("PostToolUse-Bash").failure is None
    assert sample("PostToolUse-Bash-failed").failure == failure
    assert sample("PostToolUse-AskUserQuestion").answers() == ["cents"]
    assert sample("PreToolUse-Read").action().read == ["/home/dev/shop/a.py"]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ('{"mcpServers": {"my": {}, "my-srv": {}}}', "mcp__my-srv__do-it"),
        ('{"my-srv": {}}', "mcp__my-srv__do-it"),
        ("[broken", "mcp__my__srv-do-it"),
        ('{"mcpServers": 7}', "mcp__my__srv-do-it"),
    ],
)
def test_an_mcp_tool_gets_the_name_that_triggers_know(world, settings, name):
    world.file(".mcp.json", settings)

    assert sample("PreToolUse-mcp", cwd=str(world.repo)).tool == name


@pytest.mark.parametrize(
    ("name", "said", "is_scripted"),
    [
        ("headless-tools-subagent-resume", ["add a discount field", "use cents"], True),
        ("tui-skill-question-compact", ["use cents", "cents", "hello again"], False),
        ("tui-steering-schedule", ["hello", "never touch files"], False),
    ],
)
def test_a_transcript_yields_only_what_the_human_said(name, said, is_scripted):
    turns = transcripts.read(SAMPLES / f"copilot/{name}.jsonl").turns

    assert [(turn.text, turn.scripted) for turn in turns] == [(one, is_scripted) for one in said]


def test_the_reason_for_refusing_a_call_is_the_humans_word(world):
    path = transcript(world, "hello", host="copilot")
    result = {"kind": "denied-interactively-by-user", "feedback": "never push"}
    record = {"type": "permission.completed", "id": "1", "data": {"result": result}}
    path.write_text(path.read_text() + json.dumps(record))

    assert [turn.text for turn in transcripts.read(path).turns] == ["hello", "never push"]


def test_each_conversation_is_a_job_although_all_files_have_one_name(world, model):
    for lesson in (MONEY, UTC):
        transcript(world, lesson.quote, host="copilot")

    world.cli("distill")

    assert {note["one_liner"] for note in world.notes()} == {MONEY.rule, UTC.rule}


@pytest.mark.parametrize(
    ("name", "front", "is_loaded"),
    [
        (".github/instructions/all.instructions.md", "", True),
        (".github/instructions/web.instructions.md", "---\napplyTo: web/**\n---\n", False),
        (".github/instructions/notes.md", "", False),
        (".claude/CLAUDE.md", "", False),
        ("web/AGENTS.md", "", False),
    ],
)
def test_only_what_it_is_sure_to_load_counts(world, name, front, is_loaded):
    world.file(name, f"{front}- {UTC.rule}\n")
    instructions = Instructions(world.place, hosts.load("copilot"), str(world.repo))

    assert instructions.contain(UTC.rule) == is_loaded


def test_a_conversation_that_waits_for_a_backend_is_no_failure(world):
    transcript(world, MONEY.quote, host="copilot")

    world.cli("distill")

    assert "1x: Copilot CLI cannot serve as a backend" in world.cli("status").out
    assert not Activity.recover(world.place).failure


@pytest.mark.parametrize("reason", ["Always lint.\n", 'Never say "é"\u2028twice'])
def test_anothers_reason_is_not_the_humans_word_though_a_prompt_came_between(world, reason):
    path = transcript(world, "hello", host="copilot")
    records = [
        ("hook.end", {"hookType": "agentStop", "output": {"decision": "block", "reason": reason}}),
        ("user.message", {"content": "and hurry"}),
        ("hook.end", {"hookType": "agentStop"}),
        ("user.message", {"content": reason.strip()}),
    ]
    with path.open("a") as file:
        for number, (kind, data) in enumerate(records):
            print(json.dumps({"type": kind, "data": data, "id": number}), file=file)

    fire(world, "UserPromptSubmit", prompt=reason.strip(), transcript_path=str(path))

    assert Heard.read(world.place) == []
    assert [turn.text for turn in transcripts.read(path).turns] == ["hello", "and hurry"]


def test_a_transcript_whose_first_record_is_damaged_is_still_its_own(world):
    path = transcript(world, MONEY.quote, host="copilot", session="s1")
    path.write_bytes(path.read_bytes()[9:])

    conversation = transcripts.read(path)

    assert (conversation.host, conversation.id) == ("copilot", "s1")
    assert [turn.text for turn in conversation.turns] == [MONEY.quote]


@pytest.mark.parametrize("is_a_reason", [False, True])
def test_a_reason_that_the_transcript_shows_only_later_waives_nothing(world, is_a_reason):
    world.cli("remember", "Leave the bell be", "--forbid-command", "^touch bell", "--block")
    (guard,) = [note["id"] for note in world.notes()]
    path, prompt, at = transcript(world, "hello", host="copilot"), f"waive {guard}", "2026-01-01"

    fire(world, "UserPromptSubmit", prompt=prompt, transcript_path=str(path), timestamp=at)
    data = {"hookType": "agentStop", "output": {"reason": prompt if is_a_reason else "Lint."}}
    record = {"type": "hook.end", "data": data, "timestamp": at}
    path.write_text(path.read_text() + json.dumps(record, separators=(",", ":")))
    reply = fire(world, "PreToolUse", tool_name="Bash", tool_input={"command": "touch bell"})

    assert ("deny" in str(reply)) == is_a_reason
