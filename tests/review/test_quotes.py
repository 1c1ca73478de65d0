"""The inbox and `lingxi show` give each quote with its date."""

from dataclasses import replace
from datetime import datetime

import pytest

from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Sighting
from tests.cli.test_server import call
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, WANTS_TESTS, Teacher
from tests.support.transcripts import transcript

MARCH, APRIL = datetime(2026, 3, 2, 12).timestamp(), datetime(2026, 4, 5, 12).timestamp()


def asked(world, *sightings):
    world.note("MEM-1", "Every change ships with a test.", scope="project")
    store = Store(world.place)
    with store.writing() as writer:
        evidence = ["Needs tests?", "test it all"]
        writer.annotate(store.get("MEM-1"), review="new", evidence=evidence, sightings=[*sightings])


@pytest.fixture
def thrice(world):
    asked(
        world,
        Sighting(conversation="a", at=MARCH, quotes=["needs tests?"]),
        Sighting(conversation="b", at=APRIL, quotes=["needs tests?"]),
        Sighting(conversation="b", at=APRIL + 1),
    )


@pytest.mark.parametrize("command", [["inbox"], ["show", "MEM-1"]])
def test_a_terminal_shows_how_often_and_when(world, thrice, command):
    shown = world.cli(*command).out.replace("Quote:  ", "")
    assert "at least 3 times, in 2 conversations" in shown
    assert [line.strip() for line in shown.strip().split("conversations")[1].split("\n")][1:5] == [
        '"test it all"',
        '2026-03-02  "needs tests?"',
        '2026-04-05  "needs tests?"',
        "2026-04-05  (you pasted a failure)",
    ]


def test_json_and_mcp_tell_the_same(world, thrice, monkeypatch):
    monkeypatch.chdir(world.repo)
    shown = world.cli("show", "MEM-1", "--json").json
    for item in (shown, *world.cli("inbox", "--json").json, *call("inbox")):
        assert item["evidence"] == ["Needs tests?", "test it all"]
        assert item["asked"] == {"times": 3, "conversations": 2}
        assert item["quotes"] == [
            {"text": "test it all", "date": None, "pasted_failure": False},
            {"text": "needs tests?", "date": "2026-03-02", "pasted_failure": False},
            {"text": "needs tests?", "date": "2026-04-05", "pasted_failure": False},
            {"text": "", "date": "2026-04-05", "pasted_failure": True},
        ]


@pytest.mark.parametrize("at", [0, 1e30])
def test_a_quote_stays_text_and_an_impossible_time_is_no_date(world, at):
    asked(world, Sighting(at=at, quotes=["\x1b[31m[bold]red[/bold]\x07\n  Rule: forged"]))
    assert '  Quote:    "[bold]red[/bold] Rule: forged"\n' in world.cli("inbox").out


BOTH = f"{ASKS_FOR_TESTS.quote} {WANTS_TESTS.quote}"
AGREES = replace(ASKS_FOR_TESTS, quote="sure, a test is fine", line="", confidence=0.5)


@pytest.mark.parametrize(
    ("prompts", "told"),
    [
        ([BOTH], "You asked for this in 3 conversations:"),
        (
            [ASKS_FOR_TESTS.quote, WANTS_TESTS.quote],
            "You asked for this at least 4 times, in 3 conversations:",
        ),
        ([AGREES.quote], "This came up in 3 conversations:"),
    ],
    ids=["two quotes from one prompt", "two prompts", "going along with the agent"],
)
def test_the_count_is_of_prompts_in_which_the_user_asked(world, model, prompts, told):
    model.model = Teacher(ASKS_FOR_TESTS, WANTS_TESTS, AGREES)
    for hours_ago in (5, 4):
        transcript(world, "add refunds", ASKS_FOR_TESTS.quote, hours_ago=hours_ago)
    world.cli("distill")
    transcript(world, "add coupons", *prompts)
    world.cli("distill")

    (note,) = world.notes()
    assert told in world.cli("show", note["id"]).out


@pytest.mark.parametrize(
    "other", [{}, {"author": "lead", "quotes": ["test it"]}], ids=["a paste", "a reviewer"]
)
def test_what_the_user_did_not_type_is_not_called_their_asking(world, other):
    typed = Sighting(conversation="a", at=MARCH, quotes=["needs tests?"])
    asked(world, typed, Sighting(conversation="b", at=APRIL, **other))

    assert "This came up in " in world.cli("show", "MEM-1").out
    assert "  Came up:  in " in world.cli("inbox").out


@pytest.mark.parametrize(
    ("flag", "is_quoted"), [("--quote", True), ("--no-quote", False)], ids=["with", "without"]
)
def test_publishing_says_whether_the_users_words_go_along(world, thrice, flag, is_quoted):
    said = world.cli("inbox", "--publish", "MEM-1", flag).out

    is_in_the_file = "test it all" in (world.project / "MEM-1.md").read_text()
    assert ("with your words in it" in said, is_in_the_file) == (is_quoted, is_quoted)


def test_the_inbox_says_that_a_waiting_note_is_not_in_use(world):
    world.write(MONEY.payload(), env={"CLAUDECODE": "1"})
    assert "  In use:   no\n" in world.cli("inbox").out
