"""Each backend, through its real SDK or client."""

import json
import time

import pytest

from tests.support.api import Call, Refusal, Status
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript


def test_success(world, api, backend):
    world.cli("distill", "--transcript", transcript(world, MONEY.quote))

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]
    assert world.cli("status", "--json").json["today"]["capture"] == {
        "calls": 2,
        "input_tokens": 200,
        "output_tokens": 20,
    }


@pytest.mark.parametrize(
    ("reply", "cause", "backs_off"),
    [
        (Status(401, "authentication_error"), "could not sign in", True),
        (Status(429, "rate_limit_error"), "usage limit", True),
        ("Here are my thoughts.", "prose", False),
        ({"candidates": "none"}, "schema", False),
        (Refusal(), "refused|prose", False),
    ],
)
def test_failure(world, api, backend, reply, cause, backs_off):
    api.model = lambda *asked: reply

    result = world.cli("distill", "--transcript", transcript(world, MONEY.quote), code=1)

    assert any(word in result.err for word in cause.split("|")), result.err
    status = world.cli("status", "--json").json
    assert (status["queue"]["waiting"], backend in status["back_off"]) == (1, backs_off)


def test_time_out(world, api, backend):
    world.configure(timeout_seconds=1)
    api.model = lambda *asked: time.sleep(4) or "late"

    assert (
        "timed out"
        in world.cli("distill", "--transcript", transcript(world, MONEY.quote), code=1).err
    )


def test_the_background_model_fires_no_hooks_and_leaves_no_transcript(world, clients, api, host):
    world.cli("install", "--user")
    world.file("CLAUDE.md", "a marker from the instructions")
    secret = world.file("private.txt", "a marker from a file")
    path = transcript(
        world, f"{MONEY.quote}. see @{secret} and then finish editing app.py", host=host
    )

    world.cli("distill", "--transcript", path)

    assert "a marker" not in json.dumps(api.own_bodies)
    assert not (world.home / ".lingxi/state").exists()
    assert [*world.home.glob(".claude/projects/*/*.jsonl"), *world.home.rglob("rollout-*")] == [
        path
    ]
    if host == "claude":
        assert [tool["name"] for tool in api.own_bodies[0]["tools"]] == ["StructuredOutput"]
    else:
        assert "exec_command" not in json.dumps(api.own_bodies[0]["input"][0]).replace(
            "tools.exec_command(", ""
        )


def test_codex_cannot_edit_with_the_patch_tool_that_it_always_offers(world, clients, api):
    target = world.repo / "app.py"
    patch = json.dumps(f"*** Begin Patch\n*** Add File: {target}\n+x = 1\n*** End Patch")
    replies = [Call("exec", f"text(await tools.apply_patch({patch}))"), {"candidates": []}]
    api.model = lambda *asked: replies.pop(0)

    world.cli("distill", "--transcript", transcript(world, "finish editing app.py", host="codex"))

    assert not replies
    assert not target.exists()


@pytest.mark.parametrize(
    ("name", "advice"),
    [("claude", "not on PATH"), ("anthropic", "ANTHROPIC_API_KEY"), ("openai", "OPENAI_API_KEY")],
)
def test_a_backend_that_is_not_set_up_says_what_is_missing(world, name, advice):
    world.configure(backend=name)
    assert (
        advice in world.cli("distill", "--transcript", transcript(world, MONEY.quote), code=1).err
    )
