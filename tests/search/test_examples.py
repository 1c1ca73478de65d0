import pytest

from benchmarks.common import REPOSITORIES, add_note, notes_of
from lingxi_hooks.state.overlay import Overlay

RULE = "Work on a branch of its own."
EXAMPLES = ["commit it", "write tests for this", "push to GitHub", "¿Qué falta?", "ok thanks"]


@pytest.fixture
def store(world):
    for note in notes_of(REPOSITORIES[0])[:20]:
        add_note(world, note)
    return world.note("MEM-BRANCH", RULE, EXAMPLES)


@pytest.mark.parametrize(
    "prompt",
    [
        "commit it",
        "  COMMIT   it!! ",
        "ok, commit it please",
        "commit this",
        "Write tests for this.",
        "push to git-hub",
        "qué falta",
    ],
)
def test_a_prompt_that_is_an_example_finds_its_note(world, store, prompt):
    assert RULE in world.brief(prompt)


@pytest.mark.parametrize("prompt", ["ok thanks", "it", "write a haiku for this"])
def test_chatter_and_parts_of_an_example_do_not(world, store, prompt):
    assert RULE not in world.brief(prompt)


def test_a_request_that_led_to_a_repeated_correction_is_an_example(world, store):
    assert world.brief("wrap it up") == ""
    Overlay(requests=["wrap it up"]).save(world.place, "MEM-BRANCH")

    assert RULE in world.brief("Wrap it up", session="s2")


def test_an_example_that_was_removed_finds_nothing(world, store):
    assert RULE in world.brief("commit it")
    world.note("MEM-BRANCH", RULE)
    assert RULE not in world.brief("commit it", session="s2")


def test_shop_talk_counts_only_for_a_note_that_is_about_it(world):
    examples = ["fix the test and commit"]
    world.note("MEM-ABOUT", "Fix each failing test before a commit.", examples)
    world.note("MEM-BESIDE", "Keep amounts in cents.", examples)

    rows = world.cli("recall", "commit the test fix", "--explain", "--json").json

    in_passing = {row["id"]: row["signals"]["shop_talk"] > 0 for row in rows}
    assert in_passing == {"MEM-ABOUT": False, "MEM-BESIDE": True}
