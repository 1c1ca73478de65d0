import pytest

from lingxi_hooks.workflow.init import QUESTIONS
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript


@pytest.fixture(autouse=True)
def _sources(world):
    world.file(
        "CLAUDE.md",
        "- Never edit a merged migration\n- Use 2 spaces for indentation\n- Always ask first\n"
        "# Stack\n- Go 1",
    )
    transcript(
        world,
        "fix the test. From now on mock only the network.",
        "is it always this slow?",
        hours_ago=500,
    )


def test_only_what_is_confirmed_is_written_and_a_second_run_adds_nothing(world):
    world.cli("init", stdin="y\nn\ny\nAgents forget the tenant filter; add it.\n")
    first = world.notes()
    world.cli("init", stdin="n\n\n\n\n")

    assert world.notes() == first
    assert {(note["one_liner"], note["source"]) for note in first} == {
        ("Never edit a merged migration", "init"),
        ("From now on mock only the network.", "init"),
        (f"{next(iter(QUESTIONS.values()))} Agents forget the tenant filter; add it.", "init"),
    }


def test_an_answer_keeps_its_question_and_so_forbids_what_it_names(world):
    world.cli("init", stdin="s\ns\n\nforce push\n\n\n")

    assert [note["one_liner"] for note in world.notes()] == [
        "What must an agent never do here without asking you first? force push"
    ]


def test_without_answers_nothing_is_written(world):
    assert len(world.cli("init", "--json").json["drafts"]) == 3
    world.cli("init")
    assert world.notes() == []


def test_an_agent_writes_drafts_only_after_the_user_replied(world):
    def write():
        return world.write(MONEY.payload(source="init", evidence="yes"), env={"CLAUDECODE": "1"})[
            0
        ]["scope"]

    world.brief("yes", session="elsewhere")
    world.brief("/lingxi-init")
    assert write() == "inbox"
    world.brief("yes")
    assert write() == "project"


@pytest.mark.parametrize(
    ("host", "prompt", "arguments", "name"),
    [
        ("claude", "/init", [], "/lingxi-init"),
        ("codex", "Generate a file named AGENTS.md that", ["plugin"], "$lingxi:init"),
    ],
)
def test_the_hosts_own_init_offers_ours(world, host, prompt, arguments, name):
    assert name in world.brief(prompt, host=host, arguments=arguments)


def test_each_run_of_drafts_opens_with_its_size_and_source(world):
    shown = world.cli("init", stdin="s\ns\n\n\n\n\n").out

    assert shown.index("2 drafts from rule files, which stay as they are") < shown.index("1/2 ")
    assert shown.index("1 draft from what you said") < shown.index("1/1 ")
    assert "?:" not in shown
