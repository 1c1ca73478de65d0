"""The inbox and `lingxi show` give each quote with its date."""

from datetime import datetime

import pytest

from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Sighting
from tests.cli.test_server import call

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
    assert "3 times, in 2 conversations" in shown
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
