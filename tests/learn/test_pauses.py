"""What was said during a pause reaches no model, in whichever transcript it turns up."""

import json
import os
import time
from unittest import mock

import pytest

from lingxi_hooks.state.expiry import expire
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.text import timestamp
from tests.support.teacher import MONEY, UTC
from tests.support.transcripts import transcript

PAUSED = [("user", "never mention the zebra merger"), ("assistant", "The giraffe deal is safe.")]
LATER = [("user", MONEY.quote), ("assistant", "As with the giraffe."), ("user", UTC.quote)]
DISABLED = {"LINGXI_DISABLE": "1"}
THEN = time.time() - 7200


def at(moment):
    return mock.patch("time.time", return_value=moment)


def write(world, session, turns, *, host="claude", copy_of=None, header=None):
    """A transcript with a record each minute from `THEN` on. A copy has its parent's ids."""
    path = transcript(world, *turns, host=host, session=session)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for number, record in enumerate(records):
        record["timestamp"] = timestamp(THEN + 60 * number)
        if copy_of and number < len(PAUSED):
            record["uuid"] = f"{copy_of}-{number}"
    if header:
        records[0]["payload"] |= header
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def disabled_parent(world, host="claude"):
    path = write(world, "parent", PAUSED, host=host)
    with at(THEN):
        world.brief(
            PAUSED[0][1], host=host, session="parent", transcript_path=str(path), env=DISABLED
        )
    return path


def sent(world, model, path):
    world.cli("distill", "--transcript", path)
    text = json.dumps(model.own_bodies)
    return {word for word in ("zebra", "giraffe", MONEY.quote, UTC.quote) if word in text}


@pytest.mark.parametrize("parent_is", ["there", "deleted long ago", "without a whole record"])
def test_a_fork_that_copies_ids_sends_only_its_own_prompts(world, model, parent_is):
    parent, record = disabled_parent(world), world.state / "ledgers/parent.json"
    if parent_is == "deleted long ago":
        parent.unlink()
        os.utime(record, (0, 0))
        expire(world.place, "", Progress())
    elif parent_is == "without a whole record":
        record.write_text("{")

    fork = write(world, "fork", PAUSED + LATER, copy_of="parent")

    assert "zebra" not in world.cli("distill", "--dry-run", "--transcript", fork).out
    assert sent(world, model, fork) == {MONEY.quote, UTC.quote}


def test_a_fork_keeps_back_a_turn_that_its_parent_has_since_abandoned(world, model):
    parent = disabled_parent(world)
    first, reply = map(json.loads, parent.read_text().splitlines())
    first["parentUuid"] = "start"
    again = first | {"uuid": "again", "message": {"content": "something else"}}
    parent.write_text("".join(json.dumps(record) + "\n" for record in (first, reply, again)))

    fork = write(world, "fork", PAUSED + LATER, copy_of="parent")

    assert sent(world, model, fork) == {MONEY.quote, UTC.quote}


@pytest.mark.parametrize("copies", [False, True])
@pytest.mark.parametrize("forked_from", ["parent", "child"])
def test_a_fork_that_names_its_parent_sends_only_its_own_prompts(world, model, copies, forked_from):
    disabled_parent(world, "codex")
    base = {} if copies else {"history_base": {"thread_id": "parent"}}
    turns = PAUSED + LATER if copies else LATER
    write(world, "child", turns, host="codex", header={"forked_from_id": "parent", **base})

    fork = write(world, "fork", turns, host="codex", header={"forked_from_id": forked_from, **base})

    assert sent(world, model, fork) == {MONEY.quote, UTC.quote}


def test_copies_with_new_times_are_known_though_no_hook_saw_the_pause(world, model):
    with at(THEN - 9000):
        world.cli("pause")
    with at(THEN - 1000):
        world.cli("resume")
    transcript(world, *PAUSED, host="codex", session="parent", hours_ago=4)

    fork = write(world, "fork", PAUSED + LATER, host="codex", header={"forked_from_id": "parent"})

    assert sent(world, model, fork) == {MONEY.quote, UTC.quote}


def test_copies_that_cannot_be_told_from_the_rest_keep_all_back(world, model):
    disabled_parent(world, "codex").unlink()
    fork = write(world, "fork", PAUSED + LATER, host="codex", header={"forked_from_id": "parent"})
    assert sent(world, model, fork) == set()


@pytest.mark.parametrize("begins", [-10, 10], ids=["before the prompt", "before the reply"])
def test_a_reply_from_a_pause_that_no_hook_saw_is_no_context_for_the_next_turn(
    world, model, begins
):
    with at(THEN + begins):
        world.cli("pause")
    with at(THEN + 90):
        world.cli("resume")

    words = sent(world, model, write(world, "unseen", [*PAUSED, ("user", MONEY.quote)]))

    assert words == ({MONEY.quote} if begins < 0 else {"zebra", MONEY.quote})


def test_a_conversation_beside_a_disabled_one_is_read_whole(world, model):
    disabled_parent(world)
    assert "giraffe" in sent(world, model, write(world, "beside", LATER))


def test_a_disabled_fork_takes_nothing_from_its_parent(world, model):
    fork = write(world, "fork", LATER[:2] + PAUSED, copy_of="parent")
    with at(THEN + 100):
        options = {"session": "fork", "transcript_path": str(fork), "env": DISABLED}
        world.hook("SessionStart", source="fork", **options)

    assert MONEY.quote in sent(world, model, write(world, "parent", LATER[:2]))


@pytest.mark.parametrize("how", ["moved", "forked", "forked by name"])
def test_a_pause_in_another_repository_holds_here_too(world, model, how):
    other, host = world.folder / "other", "codex" if how == "forked by name" else "claude"
    world.git("init", "-q", other)
    path = transcript(world, *PAUSED, host=host, session="parent", cwd=other)
    options = {"session": "parent", "transcript_path": str(path), "env": DISABLED}
    world.brief(PAUSED[0][1], host=host, cwd=other, **options)

    if how == "forked by name":
        header = {"forked_from_id": "parent", "history_base": {"thread_id": "parent"}}
        path = write(world, "fork", LATER, host=host, header=header)
    else:
        turns = [*PAUSED, ("moved", str(world.repo)), *LATER]
        path = transcript(world, *turns, session="parent" if how == "moved" else "fork", cwd=other)
        path.write_text(path.read_text().replace('"fork-0"', '"parent-0"'))

    assert sent(world, model, path) == (set() if how == "moved" else {MONEY.quote, UTC.quote})
