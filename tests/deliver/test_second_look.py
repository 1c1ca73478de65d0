import re
import shlex

import pytest

from tests.support.api import Status
from tests.support.teacher import MONEY, RELATED, UTC
from tests.support.world import context_of

HIDDEN = "let people tip the courier"


def picking(rule):
    return lambda purpose, data: {
        "picks": [99] + [note["number"] for note in data["notes"] if note["rule"] == rule]
    }


@pytest.fixture(autouse=True)
def _set_up(world, model):
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples)
    world.note("MEM-UTC", UTC.rule, UTC.examples)
    world.configure(second_look=True)
    model.model = picking(MONEY.rule)


def look(world, prompt, **options):
    return context_of(
        world.hook("UserPromptSubmit", prompt=prompt, arguments=["second-look"], **options)
    )


def test_it_finds_what_shares_no_word_and_repeats_nothing(world, model):
    assert world.brief(HIDDEN) == ""
    assert MONEY.rule in look(world, f"{HIDDEN}, password=hunter2-fake")
    assert (look(world, HIDDEN), world.brief(RELATED)) == ("", "")
    assert "hunter2" not in str(model.own)


def test_it_leaves_to_the_prompt_hook_what_that_will_give(world):
    assert look(world, RELATED) == ""
    assert MONEY.rule in world.brief(RELATED)


def test_no_call_is_made_where_there_is_nothing_to_decide(world, model):
    world.brief(RELATED)
    world.brief(UTC.examples[1])
    assert (look(world, HIDDEN), look(world, "thanks", session="s2"), model.own) == ("", "", [])


def test_it_is_off_without_a_yes_and_no_repository_can_switch_it_on(world, model):
    world.cli("install", "--no-second-look")
    world.file(".lingxi/config.toml", "second_look = true")
    assert (look(world, HIDDEN), model.own) == ("", [])

    world.cli("install", "--second-look")
    assert look(world, HIDDEN)


def test_install_names_the_gain_and_the_cost_and_leaves_it_off(world):
    (world.home / ".lingxi/config.toml").unlink()
    said = world.cli("install").out
    assert "It adds little" in said
    assert "tokens" in said
    assert "The second look is off" in said


@pytest.mark.parametrize("flags", [[], ["--host", "codex", "--user"]])
def test_the_advice_for_switching_it_back_keeps_later_settings(world, flags):
    path = world.home / ".lingxi/config.toml"
    path.unlink()
    said = world.cli("install", *flags, "--no-second-look").out
    path.write_text(path.read_text() + "max_notes = 2\n")

    command = shlex.split(re.search("is off. `(.*)`", said)[1])
    world.cli(*command[1:])

    assert command == ["lingxi", "install", *flags, "--second-look"]
    assert path.read_text() == "second_look = true\nmax_notes = 2\n"
    assert "rm " not in said


def test_a_hook_that_outlives_uninstall_takes_no_look(world, model):
    world.cli("install")
    world.cli("uninstall")
    assert (look(world, HIDDEN), model.own) == ("", [])

    world.cli("install")
    assert MONEY.rule in look(world, HIDDEN)


def test_it_has_its_own_daily_cap(world, model):
    world.configure(second_look_per_day=2, max_calls_per_day=0)
    assert [bool(look(world, HIDDEN, session=name)) for name in "abc"] == [True, True, False]
    assert not world.errors()


def test_a_failure_is_silent_and_shows_in_status(world, model):
    model.model = lambda *asked: Status(429)
    assert look(world, HIDDEN) == ""
    assert "usage limit" in world.cli("status").out


def test_recall_deep_does_the_same_in_the_foreground(world):
    assert [note["id"] for note in world.cli("recall", HIDDEN, "--deep", "--json").json] == [
        "MEM-MONEY"
    ]
