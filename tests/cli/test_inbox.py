import os
import pty
import subprocess

import pytest

from tests.support.teacher import MONEY, PYTEST, UTC

AGENT = {"env": {"CODEX_THREAD_ID": "t"}}


@pytest.fixture
def waiting(world):
    return [
        reply["id"]
        for reply in world.write(MONEY.payload(), UTC.payload(), PYTEST.payload(), **AGENT)
    ]


def test_flags_publish_keep_and_reject(world, waiting):
    world.cli("inbox", "--publish", waiting[0], "--keep", waiting[1], "--reject", waiting[2])

    assert {note["one_liner"]: note["scope"] for note in world.notes()} == {
        MONEY.rule: "project",
        UTC.rule: "local",
    }
    assert "empty" in world.cli("inbox").out


def test_in_a_terminal_it_asks_about_each_note(world, waiting):
    first, second, third = (item["id"] for item in world.cli("inbox", "--json").json)
    ours, theirs = pty.openpty()
    os.write(ours, b"e\np\nn\ns\nr\n")

    env = world.env | {"EDITOR": "perl -pi -e 's/^([A-Z].*)\\.$/Edited./'"}
    done = subprocess.run(
        ["lingxi", "inbox"], stdin=theirs, cwd=world.repo, env=env, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert [(note["id"], note["one_liner"], note["evidence"]) for note in world.notes()] == [
        (first, "Edited.", [])
    ]
    assert [item["id"] for item in world.cli("inbox", "--json").json] == [second]
    assert world.cli("show", third, "--json").json["status"] == "archived"


def test_an_agent_passes_on_decisions_only_while_the_user_reviews(world, waiting):
    assert "Only the user" in world.cli("inbox", "--publish", waiting[0], code=1, **AGENT).err
    world.brief("$inbox")
    assert "Published" in world.cli("inbox", "--publish", waiting[0], **AGENT).out
