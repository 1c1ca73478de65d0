"""What is owed after an edit is said before the work is handed over, and only if it is undone."""

import pytest

from tests.support.agent import Agent, denial_of
from tests.support.looks import remember
from tests.support.world import context_of

RUN = "Run the tests after changing the source."
ADD = "Every change to the source ships with a test."


@pytest.fixture
def runner(world):
    remember(world, RUN, "--path", "src/**", "--require-command", r"^pytest\b")
    return Agent(world)


@pytest.fixture
def tester(world):
    remember(world, ADD, "--path", "*.py", "--require-edit", "tests/**,spec/**")
    return Agent(world)


@pytest.mark.parametrize(
    "command", ["git add . && git commit -m x", "git -C . push", "gh pr create", "git push; pytest"]
)
def test_it_is_said_once_before_the_work_is_handed_over(runner, command):
    assert not runner.is_held(command)
    runner.writes("src/a.py")
    assert RUN in runner.is_held(command)
    assert not runner.is_held(command)
    assert not runner.stops()


def test_a_pull_request_through_a_tool_hands_it_over_too(runner):
    runner.writes("src/a.py")
    assert RUN in denial_of(runner.tries("mcp__github__create_pull_request", {}))


@pytest.mark.parametrize(
    "command", ["pytest -q && git commit -m x", "git log --grep commit", "echo git push"]
)
def test_these_calls_are_not_held(runner, command):
    runner.writes("src/a.py")
    assert not runner.is_held(command)


def test_nothing_is_said_when_the_command_has_passed(runner):
    runner.writes("src/a.py")
    runner.ran("pytest -q")
    assert not runner.is_held("git commit")
    assert not runner.stops()


def test_a_command_that_failed_is_still_owed(runner):
    runner.writes("src/a.py")
    runner.failed("pytest")
    assert RUN in runner.is_held("git commit")
    runner.failed("pytest")
    assert RUN in runner.stops()
    runner.failed("pytest")
    assert not runner.stops(again=True)


def test_a_command_that_ran_before_the_last_edit_is_still_owed(runner):
    runner.writes("src/a.py")
    runner.ran("pytest")
    runner.writes("src/b.py")
    assert RUN in runner.stops()
    assert not runner.stops()


def test_an_agent_that_was_told_twice_in_vain_is_left_alone_until_it_has_complied(runner):
    def is_told():
        runner.writes("src/a.py")
        return bool(runner.stops())

    assert [is_told() for _ in range(4)] == [True, True, False, False]
    runner.ran("pytest")
    assert is_told()


@pytest.mark.parametrize(
    ("keys", "continues"),
    [
        ({"timing": "post"}, True),
        ({"timing": "both"}, False),
        ({"timing": "post", "triggers": {"command": "^gh pr ready"}}, False),
    ],
)
def test_what_code_cannot_check_costs_a_turn_only_if_it_has_no_other_moment(world, keys, continues):
    world.note("MEM-1", "Update the changelog.", paths=["src/**"], **keys)
    agent = Agent(world)
    assert "changelog" in agent.writes("src/a.py")
    assert not agent.is_held("git commit")
    assert bool(agent.stops()) == continues


def test_a_required_edit_is_owed_until_it_is_made(tester):
    tester.writes("README.md")
    assert not tester.stops()
    tester.writes("src/a.py")
    assert "Nothing under tests/**, spec/** was edited" in tester.is_held("git commit")
    tester.writes("tests/test_a.py")
    assert not tester.stops()
    tester.writes("src/b.py")
    assert ADD in tester.stops()


def test_the_test_may_come_first_even_by_a_turn(tester):
    tester.writes("tests/test_a.py")
    assert not tester.stops()
    tester.hears()
    tester.writes("src/a.py")
    assert not tester.stops()


def test_a_test_of_long_ago_excuses_nothing(tester):
    tester.writes("tests/test_a.py")
    tester.waits(2)
    tester.writes("src/a.py")
    assert ADD in tester.stops()


def test_a_held_call_that_was_not_tried_again_leaves_no_pass_for_a_later_turn(runner):
    runner.writes("src/a.py")
    assert runner.is_held("git commit -am wip")
    runner.ran("pytest")
    runner.hears()
    runner.writes("src/a.py")
    assert runner.is_held("git commit -am wip")


def test_what_a_subagent_is_told_the_main_agent_is_told_too(world, runner):
    runner.writes("src/a.py")
    helper = Agent(world, agent_id="helper")
    assert helper.is_held("git commit")
    assert not helper.is_held("git commit -m again")
    assert RUN in runner.stops()


def test_an_edit_foretells_what_will_be_owed(world):
    world.note("MEM-1", "Update the changelog.", timing="post")
    agent = Agent(world)
    assert not agent.reads("a.py")
    assert "Before you finish: Update the changelog." in agent.writes("a.py")
    assert not agent.stops()


def test_a_required_edit_may_be_typed_as_one_glob(world):
    world.note("MEM-1", ADD, paths="src/**", check={"require-edit": "tests/**, *_test.go"})
    agent = Agent(world)
    agent.writes("src/a.go")
    agent.writes("src/a_test.go")
    assert not agent.stops()
    agent.writes("src/b.go")
    assert ADD in agent.stops()


@pytest.mark.parametrize(
    ("client", "blocks"),
    [
        ("claude-code_2-1-163_harness", False),
        ("claude-code_3-0-0_harness", False),
        ("claude-code_2-1-162_harness", True),
        ("claude-code_2-1-358_agent", True),
        ("claude-code_next_harness", True),
        ("", True),
    ],
)
def test_claude_gets_what_is_owed_as_a_block_only_if_it_may_know_no_other_way(
    world, tester, client, blocks
):
    tester.writes("a.py")

    output = world.hook("Stop", env={"AI_AGENT": client})

    assert (ADD in output.get("reason", ""), ADD in context_of(output)) == (blocks, not blocks)
