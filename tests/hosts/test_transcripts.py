"""Captured transcripts of the real clients, and older forms."""

import json
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.hosts.records import records as records_of
from lingxi_hooks.hosts.transcripts import read

SAMPLES = Path(__file__).parent / "samples"
QUESTIONS = SAMPLES / "codex/rollout-tui-abort-questions-spawn.jsonl"


def said(path):
    return [turn.text for turn in read(path).turns]


def written(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_claude_everything_the_human_said_and_nothing_else():
    assert said(SAMPLES / "claude/human-input.jsonl") == [
        "Add retries to the client. Never use bare except.",
        "write a util",
        "No util modules; keep it beside the caller.",
        "touch a file",
        "touch another",
        "fine, but always clean up afterwards",
        "ask me about the stack",
        "SQLite",
        "pytest, always",
        "wait for the build",
        "look around",
        "also keep the public API stable",
        "explain the design",
        "then write the changelog",
        "use uv, not pip",
        "[pasted text]\n\n\n why does this fail? see @src/app.py",
    ]


def test_answers_come_with_their_question_and_options():
    turns = read(SAMPLES / "claude/human-input.jsonl").turns + read(QUESTIONS).turns
    assert [(turn.question, turn.options, turn.text) for turn in turns if turn.question] == [
        ("Which database?", ["SQLite", "Postgres"], "SQLite"),
        ("Which test runner?", ["unittest", "nose"], "pytest, always"),
        ("Which database?", ["SQLite", "Postgres"], "Postgres"),
        ("Which id type?", ["UUID", "Serial"], "UUID"),
    ]


def test_summaries_notifications_and_canned_prompts_are_no_turns():
    assert not any(
        "<" in text or "continued" in text
        for text in said(SAMPLES / "claude/tools-tasks-compact.jsonl")
    )
    assert said(SAMPLES / "codex/rollout-tui-skill-init-compact.jsonl") == [
        "Always store money as integer cents.",
        "never use floats",
        "Now add refunds.",
    ]


def test_codex_exec_is_scripted_and_names_edited_files():
    turns = read(SAMPLES / "codex/rollout-exec-resume-tools-skill.jsonl").turns
    assert [(turn.scripted, turn.edited) for turn in turns] == [
        (True, []),
        (True, ["src/money.py"]),
        (True, []),
    ]


@pytest.mark.parametrize("name", ["claude/subagent.jsonl", "codex/rollout-subagent.jsonl"])
def test_subagents_are_recognised(name):
    assert read(SAMPLES / name).subagent


def test_a_fork_repeats_its_parents_turn_ids():
    parent, fork = (
        read(SAMPLES / f"claude/{name}.jsonl").turns for name in ("cleared-resumed", "forked")
    )
    assert [turn.text for turn in fork if turn.id not in {turn.id for turn in parent}] == [
        "carry on --fork"
    ]


def test_a_compressed_rollout_reads_the_same(tmp_path):
    (tmp_path / "rollout-x.jsonl.zst").write_bytes(zstandard.compress(QUESTIONS.read_bytes()))
    assert read(tmp_path / "rollout-x.jsonl.zst").turns == read(QUESTIONS).turns


def test_claude_without_todays_markers(tmp_path):
    markers = (
        "origin",
        "promptSource",
        "turnOrigin",
        "rowSource",
        "userFeedback",
        "toolDenialKind",
        "permissionDecision",
    )
    for name in ("human-input", "tools-tasks-compact", "forked"):
        path = SAMPLES / f"claude/{name}.jsonl"
        records = [
            {k: v for k, v in record.items() if k not in markers} for record in records_of(path)
        ]
        assert said(written(tmp_path / "old.jsonl", records)) == said(path)


@pytest.mark.parametrize("form", ["events", "messages", "bare"])
def test_older_rollouts(tmp_path, form):
    def message(text):
        item = {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        }
        return item if form == "bare" else {"type": "response_item", "payload": item}

    header = (
        {"id": "a", "instructions": None}
        if form == "bare"
        else {"type": "session_meta", "payload": {"id": "a"}}
    )
    records = [
        header,
        message("<environment_context><cwd>/x</cwd>"),
        message("# AGENTS.md instructions for /x"),
    ]
    for text in ("use uv", "never pip"):
        records.append(message(text))
        if form == "events":
            event = {"type": "user_message", "message": text}
            records.append({"type": "event_msg", "payload": event})

    assert said(written(tmp_path / "old.jsonl", records)) == ["use uv", "never pip"]


def test_cut_off_and_oversized_lines_are_passed_over(tmp_path):
    lines = [
        json.dumps({"type": "user", "message": {"content": text}})
        for text in ("x" * 17_000_000, "kept")
    ]
    (path := tmp_path / "t.jsonl").write_text("\r\n".join([*lines, lines[1][:30]]))
    assert said(path) == ["kept"]


KEYS = [
    "type",
    "message",
    "content",
    "text",
    "payload",
    "item",
    "attachment",
    "origin",
    "toolUseResult",
    "userFeedback",
]
WORDS = [
    "user",
    "assistant",
    "attachment",
    "event_msg",
    "item_completed",
    "UserMessage",
    "text",
    "tool_result",
    "message",
]
values = st.recursive(
    st.sampled_from([*WORDS, None, 1, True]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
)


@given(st.lists(values, max_size=5))
def test_unknown_records_never_cost_the_known_ones(tmp_path_factory, strange):
    for path in (SAMPLES / "claude/forked.jsonl", SAMPLES / "codex/rollout-exec-fork.jsonl"):
        first, *rest = records_of(path)
        mixed = written(tmp_path_factory.getbasetemp() / path.name, [first, *strange, *rest])
        assert set(said(mixed)) >= set(said(path))
