"""A prompt that an agent scheduled reaches the hook as a typed one does, and is no user's word."""

import json
import threading
import time
from unittest import mock

import pytest

from lingxi_hooks.worker import work
from tests.support.teacher import MONEY

AGENT = {"env": {"CLAUDECODE": "1"}}
either_origin = pytest.mark.parametrize("origin", ["human", "scheduled"])


@pytest.fixture(autouse=True)
def _blocking_note(world):
    world.configure(backend="none")
    world.note("MEM-1", "Use uv.", check={"forbid": "^pip ", "target": "command", "mode": "block"})


def submit(world, text, turn="turn-1", **options):
    path = str(world.folder / "s1.jsonl")
    world.hook("UserPromptSubmit", prompt=text, prompt_id=turn, transcript_path=path, **options)


def write_down(world, text, origin, turn="turn-1"):
    """As Claude Code does, a moment after the hook."""
    record = {"promptId": turn, "type": "user", "message": {"content": text}, "turnOrigin": origin}
    with (world.folder / "s1.jsonl").open("a") as file:
        file.write(json.dumps(record) + "\n")


def say(world, text, origin, turn="turn-1"):
    submit(world, text, turn)
    write_down(world, text, origin, turn)


def is_blocked(world):
    output = world.hook("PreToolUse", tool_name="Bash", tool_input={"command": "pip install x"})
    assert not world.errors()
    return "deny" in str(output)


@either_origin
def test_only_the_users_waiver_lifts_a_block(world, origin):
    say(world, "Waive MEM-1", origin)
    assert [is_blocked(world), is_blocked(world)] == [origin == "scheduled"] * 2


@either_origin
def test_a_tool_call_that_comes_before_the_record_waits_for_it(world, origin):
    submit(world, "Waive MEM-1")
    host = threading.Timer(0.2, write_down, (world, "Waive MEM-1", origin))
    with mock.patch("lingxi_hooks.deliver.authorship._LAG_SECONDS", 60):
        host.start()
        assert is_blocked(world) == (origin == "scheduled")
    host.join()


def test_the_prompt_hook_never_waits_for_the_record(world):
    with mock.patch("time.sleep", side_effect=AssertionError):
        submit(world, "Use uv? Waive MEM-1. Waive MEM-1")
    assert not world.errors()


def test_a_waiver_counts_where_the_host_keeps_no_transcript(world):
    with mock.patch("time.time", return_value=time.time() - 10):
        submit(world, "Waive MEM-1")
    assert not is_blocked(world)


def test_what_the_user_types_during_a_scheduled_turn_is_theirs(world):
    say(world, "check the build", "scheduled")
    submit(world, "Waive MEM-1")
    assert not is_blocked(world)


@pytest.mark.parametrize("arguments", [[], ["plugin"]])
def test_a_second_registration_does_not_make_a_scheduled_prompt_the_users(world, arguments):
    say(world, "Waive MEM-1", "scheduled")
    submit(world, "Waive MEM-1", arguments=arguments)
    assert is_blocked(world)


def test_a_scheduled_waiver_does_not_cancel_the_users(world):
    say(world, "Waive MEM-1", "human")
    say(world, "Waive MEM-1", "scheduled", "turn-2")
    assert not is_blocked(world)


@either_origin
def test_only_the_users_prompt_backs_an_agents_quote(world, origin):
    say(world, f"Remember this: {MONEY.quote}", origin)
    (note,) = world.write(MONEY.payload(), **AGENT)
    assert note["scope"] == {"human": "project", "scheduled": "inbox"}[origin]


def test_an_old_prompt_whose_transcript_has_expired_backs_nothing(world):
    with mock.patch("time.time", return_value=time.time() - 40 * 86400):
        submit(world, f"Remember this: {MONEY.quote}")
    assert world.write(MONEY.payload(), **AGENT)[0]["scope"] == "inbox"


@either_origin
@pytest.mark.parametrize("words", ["/lingxi:inbox", "keep {}"])
def test_only_the_users_prompt_lets_an_agent_pass_on_a_review(world, origin, words):
    (note,) = world.write(MONEY.payload(), **AGENT)
    say(world, words.format(note["id"]), origin)
    world.cli("inbox", "--keep", note["id"], code={"human": 0, "scheduled": 1}[origin], **AGENT)


@either_origin
def test_only_the_users_request_to_remember_is_stored(world, origin):
    say(world, f"/remember {MONEY.quote}", origin)

    work(world.place, "claude")

    assert len(world.notes("--all")) == {"human": 2, "scheduled": 1}[origin]
    assert world.cli("status", "--json").json["queue"]["waiting"] == 0
