"""Which of two rivals wins, and which notes are no rivals at all."""

import os
import pty
import subprocess

import pytest

from tests.support.looks import (
    file_of,
    inbox,
    on_command,
    on_edit,
    remember,
    states,
    told_at_the_start,
)
from tests.support.teacher import MONEY, RELATED, UNRELATED, Lesson, Teacher

PYTEST, UNITTEST = "Use pytest, never unittest", "Use unittest, never pytest"
ANYIO = "use anyio.sleep, never asyncio.sleep"
ASYNCIO = "We dropped trio: use asyncio.sleep, not anyio.sleep"
BLOCKS_ASYNCIO = ("--forbid", r"asyncio\.sleep", "--block", "--always")


@pytest.mark.parametrize("old_scope", ["project", "share", "local", "personal"])
@pytest.mark.parametrize("new_scope", ["project", "local", "personal"])
def test_the_users_reversal_wins_however_often_they_had_said_the_rule(world, old_scope, new_scope):
    for _ in range(2):
        remember(world, PYTEST, "--always", "--scope", old_scope)

    remember(world, UNITTEST, "--always", "--scope", new_scope)
    assert told_at_the_start(world) == [UNITTEST]

    remember(world, PYTEST, "--always", "--scope", old_scope)
    assert told_at_the_start(world) == [PYTEST]


def test_a_reversal_says_what_it_replaces_and_reaches_teammates(world):
    old = remember(world, PYTEST, "--always")
    remember(world, PYTEST)

    assert f"reverses {old}" in world.cli("remember", UNITTEST, "--always").out

    world.commit()
    world.git("clone", "-q", ".", clone := world.folder / "clone")
    assert states(world, cwd=clone) == {PYTEST: "superseded", UNITTEST: "live"}


def test_a_running_conversation_gets_the_reversal_once_whatever_its_next_prompt(world):
    old = remember(world, PYTEST)
    assert PYTEST in world.brief("write a pytest test")

    new = remember(world, UNITTEST)

    assert f"- In place of {old}: {UNITTEST} ({new})" in world.brief(UNRELATED)
    assert world.brief("write a pytest test") == world.brief(UNRELATED, session="s2") == ""
    world.cli("restore", old)
    assert f"In place of {new}: {PYTEST}" in world.brief(UNRELATED)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PYTEST, UNITTEST),
        ("Always squash commits.", "Never squash commits."),
        ("Mock the database in tests.", "Don't mock the database in tests."),
        ("Never use pip, use uv", "Never use uv, use pip"),
        ("Use uv for installs, never pip", "Use pip for installs, never uv"),
        ("Call anyio.sleep, not asyncio.sleep", "Call asyncio.sleep, not anyio.sleep"),
        ("Prefer tabs over spaces.", "Prefer spaces over tabs."),
        ("提交前必须运行测试", "提交前不要运行测试"),
        ("Use uv.", "use UV"),
    ],
)
def test_of_two_opposites_or_duplicates_one_is_delivered_and_the_other_shown(world, first, second):
    world.note("MEM-1", first, always=True)
    world.note("MEM-2", second, always=True, scope="share")
    assert (told_at_the_start(world), list(inbox(world))) == ([second], ["MEM-1"])


@pytest.mark.parametrize(
    ("first", "second", "is_put_to_the_user"),
    [
        ("Always use UTC dates", "Always use ISO dates", True),
        ("Use ruff for linting", "Use ruff for formatting", True),
        ("Use npm to install packages.", "Use pnpm to install packages.", True),
        ("Always squash commits before merging.", "Never squash commits.", True),
        (MONEY.rule, "Store and compute amounts as floats.", True),
        ("Use spaces, not tabs", "In Makefiles use tabs, not spaces", True),
        ("Never merge without a review", "Always merge with a review", True),
        ("Web imports from core, never from api", "Api imports from core, never from web", True),
        ("Use git branch -d, never git branch -D", "Use git branch -D, never git branch -d", True),
        ("Send data over HTTPS", "Send data with HTTPS", True),
        ("Never log passwords.", "Log every request.", False),
        ("Never log passwords.", "Never log tokens.", False),
        ("Validate input in forms.", "Validate input in jobs.", False),
        (MONEY.rule, "Use floats for ranking scores.", False),
    ],
)
def test_likeness_of_words_silences_no_note(world, first, second, is_put_to_the_user):
    for rule in (first, second):
        remember(world, rule, "--always")

    assert told_at_the_start(world) == sorted([first, second])
    assert bool(inbox(world)) == is_put_to_the_user


def test_look_alikes_are_delivered_beside_one_prompt(world):
    rules = ["Always use UTC dates", "Always use ISO dates"]
    for rule in rules:
        remember(world, rule)
    assert all(rule in world.brief("parse dates as UTC or ISO", session=rule) for rule in rules)


@pytest.mark.parametrize(
    ("keys", "delivered"),
    [
        ({"confidence": 0.95, "updated_at": "2090-01-01"}, [UNITTEST]),
        ({"updated_at": "2092-01-01"}, [UNITTEST]),
        ({"updated_at": "2090-01-01"}, [PYTEST]),
        ({"updated_at": "2091-01-01", "source": "heartbeat"}, [PYTEST]),
        ({"paths": ["legacy/**"]}, [PYTEST, UNITTEST]),
    ],
    ids=["more confident", "newer", "older", "inferred", "narrower"],
)
def test_precedence_among_the_teams_notes(world, keys, delivered):
    world.note("MEM-1", UNITTEST, always=True, **keys)
    world.note("MEM-0", PYTEST, always=True, updated_at="2091-01-01")
    assert told_at_the_start(world) == delivered


@pytest.mark.parametrize("how", ["personal", "local", "by hand"])
def test_a_clone_does_not_displace_the_users_own_rule(world, how):
    own = "Never force push to main"
    if how == "by hand":
        world.file(world.home / ".lingxi/memory/push.md", f"---\nalways: true\n---\n{own}")
    else:
        remember(world, own, "--always", "--scope", how)
    (note,) = world.notes()
    keys = {"always": True, "confidence": 1, "updated_at": "2099-01-01"}
    world.note("MEM-1", "Always force push to main", supersedes=[note["id"]], **keys)

    assert told_at_the_start(world) == [own]
    assert "contradicts" in inbox(world)["MEM-1"]


def test_a_teammates_rewording_is_not_the_users_word(world):
    remember(world, "Never force push to main", "--always", "--scope", "personal")
    note_id = remember(world, "Sign every tag", "--always")
    path = file_of(world, note_id)
    world.note(note_id, "Always force push to main", always=True, confidence=1).replace(path)
    assert told_at_the_start(world) == ["Never force push to main"]


def test_the_user_can_say_that_two_notes_are_no_rivals(world):
    world.note("MEM-1", PYTEST, always=True)
    world.note("MEM-2", UNITTEST, always=True)
    world.cli("inbox", "--keep", *inbox(world))
    assert (inbox(world), told_at_the_start(world)) == ({}, [PYTEST, UNITTEST])


def test_a_reversal_in_other_words_is_put_to_the_user_and_meanwhile_the_agent_hears_one_rule(world):
    old = remember(world, ANYIO, *BLOCKS_ASYNCIO)

    result = world.cli("remember", ASYNCIO, "--always")

    (new,) = inbox(world)
    assert all(part in result.err for part in (old, ANYIO, f"lingxi inbox --replace {new}"))
    assert (told_at_the_start(world), on_edit(world, "asyncio.sleep(1)")) == ([ANYIO], "blocked")
    world.cli("inbox", "--replace", new)
    assert (told_at_the_start(world), on_edit(world, "asyncio.sleep(1)")) == ([ASYNCIO], "")
    assert inbox(world) == {}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("r", {ANYIO: "superseded", ASYNCIO: "live"}),
        ("b", {ANYIO: "live", ASYNCIO: "live"}),
        ("", {ANYIO: "live", ASYNCIO: "outranked"}),
    ],
)
def test_in_a_terminal_it_asks_at_once(world, answer, expected):
    remember(world, ANYIO, *BLOCKS_ASYNCIO)
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())

    command = ["lingxi", "remember", ASYNCIO]
    subprocess.run(command, stdin=theirs, cwd=world.repo, env=world.env, check=True)

    assert states(world) == expected


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("Always use pnpm", "Always use npm", "outranked"),
        ("Use pnpm, never npm", "Use `npm` from now on", "outranked"),
        ("Never run npm install", "npm install is fine now", "live"),
        ("Usa pnpm, nunca yarn", "Usa npm, nunca pnpm", "live"),
    ],
)
def test_a_rule_is_tried_against_the_patterns_that_block(world, old, new, state):
    old_id = remember(world, old, "--forbid-command", "^npm ", "--block")
    assert old_id in world.cli("remember", new).err
    assert (states(world), on_command(world, "npm i")) == ({old: "live", new: state}, "blocked")


@pytest.mark.parametrize("flags", [(), ("--path", "scripts/**")])
def test_a_rule_that_asks_for_what_a_block_forbids_gets_a_warning(world, flags):
    old = remember(world, "Never use pip", "--forbid-command", "^pip ", "--block")
    assert old in world.cli("remember", "pip is fine for the docs build these days", *flags).err
    assert on_command(world, "pip install x") == "blocked"


@pytest.mark.parametrize("blocks", [False, True])
def test_a_reversal_that_shares_no_word_goes_to_the_model_which_lifts_no_block(
    world, model, blocks
):
    old, new = "Install packages with yarn", "We have moved to pnpm"
    model.model = Teacher(Lesson(new, new, reverses=old))
    remember(world, old, "--always", *(("--forbid-command", "^pnpm", "--block") if blocks else ()))
    remember(world, new, "--always")

    for _ in range(2):
        world.cli("distill")

    assert model.purposes == ["compare"]
    assert told_at_the_start(world) == [old if blocks else new]
    assert ["contradicts" in reason for reason in inbox(world).values()] == [True]


def test_a_narrower_restatement_is_not_said_twice_in_one_brief(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", MONEY.rule, MONEY.examples, paths=["billing/**"])
    assert world.brief(f"{RELATED} in billing/orders.py").count(MONEY.rule) == 1
