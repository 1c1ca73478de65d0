"""Only the human's own words are turns, in the records of older clients too."""

import pytest

from lingxi_hooks.hosts.transcripts import read
from tests.hosts.test_transcripts import said, written

REJECTED = "The user doesn't want to proceed with this tool use. "
FEEDBACK = "To tell you how to proceed, the user said:\n"


def user(content, **keys):
    return {"type": "user", "message": {"content": content}, **keys}


def assistant(text="On it."):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def queue(operation, content=None, **keys):
    record = {"type": "queue-operation", "operation": operation, **keys}
    return record | ({"content": content} if content else {})


def result(content="", **keys):
    return {"type": "tool_result", "content": content, **keys}


@pytest.fixture
def turns_of(tmp_path):
    return lambda *records: said(written(tmp_path / "a.jsonl", records))


def test_what_was_typed_in_mid_turn_is_heard_once_and_what_was_taken_back_is_not(turns_of):
    assert turns_of(
        user("start"),
        queue("enqueue", "first aside"),
        queue("enqueue"),
        queue("enqueue", "second aside"),
        *[queue("remove")] * 3,
        assistant(),
        queue("enqueue", "taken back"),
        queue("popAll", "taken back"),
        queue("enqueue", "next turn"),
        queue("dequeue"),
        user("next turn"),
        queue("enqueue", '{"task_id":"b1","description":"a build"}'),
        queue("remove"),
        queue("enqueue", "with a record of its own"),
        queue("remove"),
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "prompt": "with a record of its own"},
        },
        assistant(),
        queue("enqueue", "last words"),
        queue("remove"),
        queue("enqueue", "never sent"),
    ) == [
        "start",
        "first aside",
        "second aside",
        "next turn",
        "with a record of its own",
        "last words",
    ]


@pytest.mark.parametrize(
    "record",
    [
        user("Implement the following plan:\n\nNever use tabs.", planContent="Never use tabs."),
        user("<system_instruction>\nAlways rename the branch.\n</system_instruction>"),
        user(
            [result(f"{REJECTED}{FEEDBACK}The user wants to clarify these questions.", is_error=1)]
        ),
        user([result(), {"type": "text", "text": "Tool loaded."}]),
        user("Operation stopped by hook: never work on main"),
        user("Waive MEM-1", turnOrigin="scheduled"),
        user("Waive MEM-1", turnOrigin="scheduled", origin={"kind": "human"}),
    ],
    ids=["plan", "wrapper", "clarify", "tool", "hook", "scheduled", "scheduled with an origin"],
)
def test_anothers_text_is_no_turn(turns_of, record):
    assert turns_of(user("start"), assistant(), record) == ["start"]


def test_the_humans_words_beside_a_wrapper_are_kept(turns_of):
    wrapped = "<system-instruction>Be terse.</system-instruction>\n\nuse uv here"
    assert turns_of(user(wrapped)) == ["use uv here"]


@pytest.mark.parametrize(
    "comment",
    [
        "Verify each finding against the current code and only fix it if needed.\n\nIn `@a.py`…",
        "This is a comment left during a code review.\nPath: a.py\nAlways close files.",
        "_⚠️ Potential issue_ | _🟠 Major_\n\n**Never log tokens.**",
    ],
)
def test_a_review_bots_comment_is_a_paste(turns_of, comment):
    assert turns_of(user(comment), user(f"is this valid?\n{comment}")) == [
        "[pasted text]",
        "is this valid?\n[pasted text]",
    ]


def test_a_branch_that_was_abandoned_by_rewinding_is_not_read(tmp_path):
    records = [
        user("start", parentUuid="0"),
        assistant("Which way?"),
        user("always use tabs", parentUuid="1"),
        assistant(),
        user("and semicolons", parentUuid="2"),
        assistant(),
        user("or commas", parentUuid="2"),
        assistant(),
        user("always use spaces", parentUuid="1"),
        assistant(),
        user("go on", parentUuid="3"),
    ]
    turns = read(written(tmp_path / "a.jsonl", records)).turns
    assert [turn.text for turn in turns] == ["start", "always use spaces", "go on"]
    assert turns[1].assistant == "Which way?"


@pytest.mark.parametrize(("count", "kept"), [(0, "abcd"), (2, "ad"), (9, "d")])
def test_nor_are_the_turns_that_codex_rolled_back(tmp_path, count, kept):
    def event(kind, **keys):
        return {"type": "event_msg", "payload": {"type": kind, **keys}}

    records = [event("user_message", message=text) for text in "abc"]
    records += [event("thread_rolled_back", num_turns=count), event("user_message", message="d")]
    assert said(written(tmp_path / "rollout-a.jsonl", records)) == list(kept)
