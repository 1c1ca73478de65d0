"""Ids follow from the files."""

import pytest

from lingxi_hooks.worker import work
from tests.support.looks import lose_the_cache, states
from tests.support.teacher import MONEY, PYTEST, UTC


def private(world, text="Answer in short."):
    return world.file(world.state / "local/MEM-001.md", f"---\nid: MEM-001\n---\n{text}\n")


def test_a_local_note_that_shares_its_id_with_the_teams_is_a_note_of_its_own(world):
    world.configure(backend="none")
    text = (path := private(world)).read_text()
    world.note("MEM-001", MONEY.rule)

    work(world.place, "claude")

    assert path.read_text() == text
    assert states(world) == {"Answer in short.": "live", MONEY.rule: "live"}


@pytest.mark.parametrize("scope", ["local", "personal", "share"])
def test_moving_one_of_them_touches_neither_the_others_words_nor_any_id(world, scope):
    private(world)
    world.note("MEM-001", MONEY.rule)
    before = {note["id"]: note["one_liner"] for note in world.notes()}

    world.cli("move", "MEM-001", scope)

    assert {note["id"]: note["one_liner"] for note in world.notes()} == before


@pytest.mark.parametrize("order", [("project", "share"), ("share", "project")])
@pytest.mark.parametrize("superseded", [MONEY, UTC])
def test_the_same_one_stays_superseded_without_the_cache(world, order, superseded):
    for scope, lesson in zip(order, (MONEY, UTC), strict=True):
        world.note("MEM-001", lesson.rule, scope=scope)
        ids = {note["one_liner"]: note["id"] for note in world.notes()}
    world.write(PYTEST.payload(action="supersede", target=ids[superseded.rule]))
    expected = dict.fromkeys([MONEY.rule, UTC.rule, PYTEST.rule], "live")
    expected[superseded.rule] = "superseded"

    assert states(world) == expected
    lose_the_cache(world)
    assert states(world) == expected


def test_a_newcomer_with_a_superseded_notes_id_is_not_superseded(world):
    world.note("MEM-001", MONEY.rule, scope="share")
    world.write(PYTEST.payload(action="supersede", target="MEM-001"))
    world.note("MEM-001", UTC.rule)
    assert states(world) == {MONEY.rule: "superseded", UTC.rule: "live", PYTEST.rule: "live"}
