"""A rule arrives at the act: a call is held once, and an edit or an error brings a reminder."""

import json
import random
from unittest import mock

import pytest

from tests.support.agent import Agent, denial_of
from tests.support.looks import remember
from tests.support.world import context_of

BRANCH = "Never commit to main; make a branch first."
DRAFT = "Open pull requests as drafts."


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m x",
        "git add -A && git commit -m 'a; b'",
        "cd app; git -C . commit",
        "GIT_EDITOR=true /usr/bin/git  commit",
        "bash -lc 'git commit -m x'",
    ],
)
def test_a_command_is_held_once_and_runs_when_tried_again(world, command):
    world.note("MEM-1", BRANCH, triggers={"command": r"^git commit\b"})
    agent = Agent(world)
    assert BRANCH in agent.is_held(command)
    assert agent.tries("Bash", {"command": command}) == {}
    assert not agent.is_held("git commit --amend")


@pytest.mark.parametrize(
    "command", ["echo 'git commit'", "cat <<EOF\ngit commit\nEOF", "git log # git commit"]
)
def test_words_about_a_command_hold_nothing(world, command):
    world.note("MEM-1", BRANCH, triggers={"command": r"^git commit\b"})
    assert Agent(world).tries("Bash", {"command": command}) == {}


def test_several_rules_and_what_is_owed_share_one_message(world):
    world.note("MEM-1", BRANCH, triggers={"command": ["^git merge", "^git commit"]})
    world.note("MEM-2", DRAFT, triggers={"command": "^gh pr create"})
    world.note("MEM-3", "Run the linter.", check={"require_command": "^ruff"})
    agent, command = Agent(world), "git commit -m x && gh pr create"
    agent.writes("a.py")
    reason = agent.is_held(command)
    assert all(rule in reason for rule in (BRANCH, DRAFT, "Run the linter."))
    assert not agent.is_held(command)


def test_a_tool_is_held_by_its_name(world):
    remember(world, "File tickets under the Shop team.", "--on-tool", "mcp__linear__create_*")
    agent = Agent(world)
    assert agent.tries("mcp__linear__list_issues", {}) == {}
    assert "Shop team" in denial_of(agent.tries("mcp__linear__create_issue", {"title": "a"}))
    assert agent.tries("mcp__linear__create_issue", {"title": "b"}) == {}


@pytest.mark.parametrize("tool", ["mcp__my-tracker__create", "mcp__my_tracker__create"])
def test_a_servers_name_holds_as_either_host_spells_it(world, tool):
    world.note("MEM-1", DRAFT, triggers={"tool": "mcp__my-tracker__*"})
    assert DRAFT in denial_of(Agent(world).tries(tool, {}))


def test_after_its_hold_a_trigger_only_reminds(world):
    world.note("MEM-1", BRANCH, triggers={"command": "^git commit"})
    agent = Agent(world)
    assert agent.is_held("git commit -m a")
    agent.waits(30)
    assert BRANCH in context_of(agent.tries("Bash", {"command": "git commit -m b"}))
    agent.start("compact")
    assert agent.is_held("git commit -m c")


def test_each_agent_is_held_for_itself(world):
    world.note("MEM-1", BRANCH, triggers={"command": "^git commit"})
    assert Agent(world).is_held("git commit")
    assert Agent(world, agent_id="helper").is_held("git commit")


def test_an_added_line_under_the_paths_brings_a_reminder(world):
    rule = "Give every new column a default."
    remember(world, rule, "--on-added", "ADD COLUMN", "--path", "db/**")
    agent = Agent(world)
    assert not agent.writes("docs/a.md", "ADD COLUMN x")
    assert not agent.writes("db/1.sql", "CREATE INDEX y")
    assert rule in agent.writes("db/2.sql", "ALTER TABLE t ADD COLUMN x")
    world.file("db/3.sql", "ADD COLUMN z\n")
    assert world.cli("check").code == 0


def test_an_error_brings_its_cure(world):
    rule = "When git cannot read a tree, fetch with --refetch."
    remember(world, rule, "--on-error", "^fatal: unable to read tree")
    agent = Agent(world)
    assert not agent.failed("git pull", "fatal: no route")
    assert rule in agent.failed("git pull", "Updating\nfatal: unable to read tree 12ab")
    assert not agent.failed("git pull", "fatal: unable to read tree 12ab")


@pytest.mark.parametrize(("confidence", "rest"), [(0.85, 3), (0.95, 2)])
def test_a_reminder_comes_again_in_short_and_sooner_for_a_repeated_lesson(world, confidence, rest):
    world.note("MEM-1", BRANCH, gist="Branch first", paths=["src/**"], confidence=confidence)
    agent = Agent(world)
    assert BRANCH in agent.writes("src/a.py")
    agent.waits(rest - 1)
    assert not agent.writes("src/a.py")
    agent.waits(1)
    assert agent.writes("src/a.py").splitlines()[1:] == ["- Branch first"]


def test_all_of_a_folders_rules_arrive(world):
    for n in range(31):
        rule = f"In tests, build fixture{n} with helper{n}, and never share it with suite{n}."
        world.note(f"MEM-{n}", rule, paths=["tests/**"])
    agent = Agent(world)
    told = agent.reads("tests/test_a.py") + agent.writes("tests/test_a.py")
    assert [told.count(f"(MEM-{n})") for n in range(31)] == [1] * 31


@pytest.mark.parametrize("how", ["implement task 001", "do Task #1", "reading"])
def test_a_tasks_notes_come_back_in_a_new_conversation(world, how):
    world.note("MEM-1", BRANCH)
    world.note("MEM-2", DRAFT)
    text = "# Refunds\n\n## Memory applied\n\n- MEM-1: so.\n\n## Memory waived\n\n- MEM-2: no.\n"
    path = world.file(".lingxi/tasks/001.task.refunds.md", text)
    agent = Agent(world)
    assert not agent.hears("implement task 002")
    told = agent.reads(str(path)) if how == "reading" else agent.hears(how)
    assert BRANCH in told
    assert DRAFT not in told


BAD = [
    {"command": "(unclosed"},
    {"command": "(a+)+$"},
    {"added": ".*"},
    {"tool": "*"},
    {"tool": "Grep"},
    {"prompt": "x"},
]


@pytest.mark.parametrize("triggers", BAD)
def test_a_bad_trigger_is_refused_on_writing(world, triggers):
    payload = {"scene": "a", "choice": "b", "one_liner": BRANCH, "source": "remember"}
    payloads = json.dumps(payload | {"triggers": triggers})
    assert "triggers" in world.cli("write", "--payloads", payloads, code=1).err
    ((kind, pattern),) = triggers.items()
    assert world.cli("remember", BRANCH, f"--on-{kind}", pattern, code=None).code
    assert not world.notes("--all")


@pytest.mark.parametrize("triggers", [*([bad] for bad in BAD), ["a text"]])
def test_a_bad_trigger_in_a_file_is_skipped_and_named(world, triggers):
    world.note("MEM-1", BRANCH, triggers=[*triggers, {"command": "^git commit"}])
    assert "a trigger of MEM-1 is not applied" in world.cli("list").err
    assert BRANCH in Agent(world).is_held("git commit")


def test_where_a_hold_cannot_be_recorded_the_call_runs(world):
    world.note("MEM-1", BRANCH, triggers={"command": "^git commit"})
    with mock.patch("lingxi_hooks.state.stored.write_text", side_effect=OSError):
        output = Agent(world).tries("Bash", {"command": "git commit"})
    assert not denial_of(output)


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_between_a_held_call_runs_when_tried_again(world, seed):
    chance, agent = random.Random(seed), Agent(world)
    commands = ["git commit -m x", "git push", "git commit && git push", "pytest"]
    world.note("MEM-A", "Run the tests.", check={"require_command": "^pytest"}, confidence=0.95)
    numbers = iter(range(100))

    def learn():
        n, trigger = next(numbers), {"command": chance.choice(commands)[:8]}
        world.note(f"MEM-{n}", f"Mind thing{n} and part{n}.", triggers=trigger, confidence=0.95)

    events = [
        learn,
        lambda: agent.writes("a.py"),
        lambda: agent.waits(chance.choice([1, 9])),
        lambda: agent.failed("pytest"),
        lambda: agent.start("compact"),
        agent.stops,
    ]
    held = 0
    for _ in range(20):
        chance.choice(events)()
        if agent.is_held(command := chance.choice(commands)):
            held += 1
            chance.choice(events)()
            assert not agent.is_held(command)
    assert held
