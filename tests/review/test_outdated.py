"""A note comes up in the inbox once what it names has left the repository."""

import time
from unittest import mock

import pytest

from lingxi_hooks.review import removals
from lingxi_hooks.text import timestamp
from tests.learn.test_judgment import learn
from tests.learn.test_upkeep import inbox
from tests.support.teacher import Lesson, Teacher

YESTERDAY = timestamp(time.time() - 86400)


@pytest.fixture(autouse=True)
def _tools(world):
    world.file("pyproject.toml", 'dev = [\n"flake8",\n"date-fns",\n"pytest",\n]\n')
    world.file("scripts/seed_db.sh", "echo done\n")
    world.file("src/shop.py", "# amounts are rounded\nold_client = 1\n")
    world.commit()


def remove_them(world):
    world.file("pyproject.toml", 'dev = [\n"pytest",\n]\n')
    world.file("src/shop.py", "")
    world.file("CHANGELOG.md", "Dropped flake8, date-fns, old_client and seed_db.sh.\n")
    (world.repo / "scripts/seed_db.sh").unlink()
    world.commit()


@pytest.mark.parametrize(
    ("rule", "keys", "name"),
    [
        ("Run `flake8 src` before `pytest`.", {}, "flake8"),
        ("Lint with Flake8 before you finish.", {}, "flake8"),
        ("Format dates with `date-fns`, never by hand.", {}, "date-fns"),
        ("Call `old_client` for payments.", {}, "old_client"),
        ("Seed with `scripts/seed_db.sh`.", {}, "seed_db.sh"),
        ("Give old_client a timeout.", {"triggers": {"command": r"^\bold_client"}}, "old_client"),
        ("Never lint by eye, use `flake8`.", {}, "flake8"),
        ("Lint at the end.", {"check": {"require_command": r"flake8\s"}}, "flake8"),
    ],
)
def test_a_note_comes_up_once_its_tool_is_removed(world, rule, keys, name):
    world.note("MEM-1", rule, updated_at=YESTERDAY, **keys)
    assert inbox(world) == {}

    remove_them(world)

    assert f"`{name}` was removed from the repository" in inbox(world)["MEM-1"]
    world.cli("inbox", "--keep", "MEM-1")
    assert inbox(world) == {}


@pytest.mark.parametrize(
    ("rule", "keys"),
    [
        ("Never use `flake8`.", {"triggers": {"command": "^flake8"}}),
        ("Use `pytest` instead of `flake8`.", {}),
        ("Search with `ripgrep`.", {}),
        ("Keep amounts rounded.", {}),
        ("Run `flake8`.", {"scope": "share"}),
        ("Run `flake8`.", {"updated_at": timestamp(time.time() + 86400)}),
    ],
    ids=["ruled out", "replaced", "never here", "prose", "shared", "said afterwards"],
)
def test_no_false_alarm(world, rule, keys):
    world.note("MEM-1", rule, **{"updated_at": YESTERDAY} | keys)
    remove_them(world)
    assert inbox(world) == {}


@pytest.mark.parametrize(
    ("rule", "keys"),
    [
        ("Lint with ruff.", {"triggers": {"command": "^flake8"}}),
        ("Use ruff, never pylint.", {"triggers": {"command": "^(pylint|flake8) "}}),
        ("Lint at the end.", {"check": {"require_command": "ruff|flake8"}}),
        ("Do not use pylint, flake8 or black.", {}),
        ("`flake8` must not be used.", {}),
        ("`flake8` is banned.", {}),
        ("Use ruff; we dropped flake8.", {}),
        ("Replace `old_client` wherever you meet it.", {}),
        ("用 ruff 代替 flake8", {}),
    ],
)
def test_a_rule_that_the_removal_fulfils_is_not_outdated(world, rule, keys):
    world.note("MEM-1", rule, updated_at=YESTERDAY, **keys)
    remove_them(world)
    assert inbox(world) == {}


def test_a_name_that_only_moved_is_still_there(world):
    world.note("MEM-1", "Run `flake8`.", updated_at=YESTERDAY)
    world.file("ci/lint.sh", "python -m flake8.main\n")
    remove_them(world)
    assert inbox(world) == {}


def test_a_rule_from_an_old_conversation_is_held_against_what_happened_since(world, model):
    lesson = Lesson("always run flake8 first", "Run `flake8` before you finish.")
    model.model = Teacher(lesson)
    remove_them(world)
    learn(world, lesson.quote, hours_ago=24 * 30)

    ((name, reason),) = inbox(world).items()
    assert "`flake8` was removed" in reason
    world.cli("inbox", "--keep", name)
    assert inbox(world) == {}


def test_a_file_without_a_removed_name_is_not_taken_apart(world):
    world.note("MEM-1", "Run `flake8`.", updated_at=YESTERDAY)
    world.file("src/large.py", "unrelated = 1\n")
    remove_them(world)
    with mock.patch.object(removals, "_names_in", wraps=removals._names_in) as names_in:
        assert "MEM-1" in inbox(world)
    assert "unrelated" not in str(names_in.call_args_list)


def test_the_history_is_read_once_for_all_notes_and_not_again_until_a_commit(world):
    for number in range(200):
        world.note(f"MEM-{number}", f"Run `tool{number}` on part{number}.", updated_at=YESTERDAY)
    remove_them(world)
    with mock.patch.object(removals, "git", wraps=removals.git) as git:
        world.cli("inbox")
        world.cli("status")
    assert sum("log" in call.args for call in git.call_args_list) == 1
