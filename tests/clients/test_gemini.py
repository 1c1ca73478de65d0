"""The real Gemini CLI. It starts slowly, so each run shows several things."""

import pytest

from tests.support.api import Call
from tests.support.gemini import Gemini, create, shell
from tests.support.teacher import MONEY, RELATED, UNRELATED


@pytest.fixture
def gemini(world):
    with Gemini(world) as gemini:
        yield gemini


def test_it_is_told_the_rules_held_stopped_and_sent_back(world, gemini):
    world.cli("install", "--host", "gemini")
    world.cli("install", "--host", "gemini", "--user")
    world.configure(backend="none")
    world.write(MONEY.payload())
    world.cli("remember", "Never call eval", "--forbid", r"eval\(", "--block")
    world.cli("remember", "Never touch the lock", "--forbid-command", "^touch lock", "--block")
    world.cli("remember", "Leave no prints behind", "--forbid", r"print\(")
    world.cli("remember", "Run the zorb tests", "--require-command", "^echo zorb")
    world.note("MEM-H", "Announce each release first.", triggers={"command": "^touch release"})
    world.note("MEM-E", "Migrate when a table is missing.", triggers={"error": "no such table"})
    script = [
        create("bad.py", "eval(x)"),
        shell("touch lock"),
        shell("touch release"),
        shell("touch release"),
        create("good.py", "print(x)"),
        shell("echo no such table; exit 1"),
    ]

    requests = gemini.talk(RELATED, script)

    first, *later = requests
    news = [text.removeprefix(before) for before, text in zip(requests, later, strict=False)]
    edit, command, held, again, warned, failed, owed = news
    summary, _, brief = first.partition(RELATED)
    assert (summary.count("Never call eval"), brief.count(MONEY.rule)) == (1, 1)
    assert ("breaks a rule" in edit, "Never call eval" in edit) == (True, True)
    assert ("breaks a rule" in command, "Never touch the lock" in command) == (True, True)
    assert ("Held once" in held, "Held once" in again) == (True, False)
    assert warned.count("That goes against a rule") == 1
    assert "Migrate when a table is missing." in failed
    assert owed.count("No command matching") == 1
    made = [(world.repo / name).exists() for name in ("bad.py", "lock", "release", "good.py")]
    assert made == [False, False, True, True]
    assert not world.errors()


def test_a_skill_stores_a_note_through_mcp(world, gemini):
    world.cli("install", "--host", "gemini")
    world.configure(backend="none")
    world.note("MEM-1", "Keep every timestamp in UTC.")
    script = [
        Call("activate_skill", {"name": "remember"}),
        Call("mcp_lingxi_write", {"payloads": [MONEY.payload()]}),
    ]

    _, activated, written = gemini.talk(f"/remember {MONEY.quote}", script)

    assert "copied letter for letter" in activated
    assert "created" in written.removeprefix(activated)
    assert "tool error" not in written.removeprefix(activated)
    assert (MONEY.rule, "project") in [(note["one_liner"], note["scope"]) for note in world.notes()]


def test_it_teaches_claude_code_once_the_user_has_chosen_a_backend(world, clients, api, gemini):
    clients.install_hooks()
    world.cli("install", "--host", "gemini")
    world.configure(capture_scripted=True, backend="claude")

    gemini.talk(f"stop. {MONEY.quote}")

    assert api.purposes[0] == "extract"
    requests = clients.talk("claude", UNRELATED, RELATED)
    assert [text.count(MONEY.rule) for text in requests] == [1, 2]
    assert not world.errors()
