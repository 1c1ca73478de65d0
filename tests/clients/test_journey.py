"""A new user's first days, in the terminal interfaces of the real clients.

The README quotes Claude Code's screens.
"""

import os
from dataclasses import replace
from datetime import date

import pytest

from tests.support.clients import create
from tests.support.teacher import ASKS_FOR_TESTS, Teacher
from tests.support.terminal import Terminal
from tests.support.world import SOURCE

pytestmark = pytest.mark.skipif(
    not os.path.isdir("/proc"), reason="processes are found through /proc"
)

VERDICT = {"durability_reason": "Asked for after two different changes."}
FIRST = replace(ASKS_FOR_TESTS, quote="did you add a test?", verdict=VERDICT)
SECOND = replace(FIRST, quote="where is the test for that?", line="Cover it by a test")
FLAGS = {
    "claude": ["--permission-mode", "manual", "--allowedTools", "Write"],
    "codex": ["--no-daemon"],
}
COLUMNS = 90

ASKED = {
    "claude": """
❯ add {feature}

● Write(src/{feature}.py)
…
● Added {feature}.
…
❯ {quote}

● Write(tests/test_{feature}.py)
""",
    "codex": """
• Added {feature}.
…
› {quote}
""",
}
LEARNED = {
    "claude": """
  ⎿  SessionStart:startup says: lingxi: learned "Every change ships with a test." (undo:
     `lingxi forget {id}`); review it with `lingxi inbox`
""",
    "codex": """
↳ Hook · lingxi: learned "Every change ships with a test." (undo: `lingxi forget MEM-
…`); review it with `lingxi inbox`
""",
}
CAUGHT = {
    "claude": """
❯ add gift cards

● Write(src/gift_cards.py)
…
● Added gift cards.

∷ Ran 1 stop hook
  ⎿  Stop hook says: After your edits, the repository's rules ask for this. Do what is
     still open, or say why not:
     - Every change ships with a test. ({id})
       Nothing under tests/** was edited with this change.

● Write(tests/test_gift_cards.py)
…
● Gift cards now have a test.
""",
    "codex": """
• Blocked by hook
  └ After your edits, the repository's rules ask for this. Do what is still open, or say
why not:
    - Every change ships with a test. ({id})
      Nothing under tests/** was edited with this change.

• Gift cards now have a test.
""",
}
INBOX = """\
{id} (live, local)
  Rule:     Every change ships with a test.
  Asked:    in 2 conversations
  Quote:    {today}  "did you add a test?"
  Quote:    {today}  "where is the test for that?"
  Gist:     Every change ships with a test
  Paths:    src/**
  Check:    require_edit: tests/**
  In use:   yes
  Why here: Asked for after two different changes.
"""


def assert_shows(terminal, lines):
    """These lines, in this order. An ellipsis stands for any text."""
    screen = terminal.screen.replace("\N{NO-BREAK SPACE}", " ")
    rest = "\n".join(line.rstrip() for line in screen.splitlines())
    for part in lines.split("…"):
        assert part in rest, screen
        rest = rest[rest.index(part) + len(part) - 1 :]


def conversation(clients, host, **options):
    return Terminal(clients, host, flags=FLAGS[host], columns=COLUMNS, **options)


def approve_the_hooks(clients):
    with conversation(clients, "codex", ready="Hooks need review") as terminal:
        terminal.wait_for("2. Trust all and continue")
        terminal.press("Down", "Enter")
        terminal.wait_for("? for shortcuts")
        terminal.leave()


def writes(terminal, feature):
    """The agent's two edits: of the feature, and of its test."""
    name, repo = feature.replace(" ", "_"), terminal.world.repo
    return (
        create(terminal.host, repo / f"src/{name}.py", f"def {name}(order): ..."),
        create(terminal.host, repo / f"tests/test_{name}.py", f"def test_{name}(): ..."),
    )


def have_to_ask(clients, host, feature, quote):
    with conversation(clients, host) as terminal:
        code, test = writes(terminal, feature)
        terminal.play(f"add {feature}", code, f"Added {feature}.")
        terminal.play(quote, test, "I had left it out. It is there now.")
        assert_shows(terminal, ASKED[host].format(feature=feature, quote=quote))
        assert "lingxi: " not in terminal.screen
        terminal.leave()


def test_a_habit_is_learned_in_two_conversations_and_caught_in_the_third(world, clients, api, host):
    api.model = Teacher(FIRST, SECOND)
    world.file("AGENTS.md", "- Never edit a merged migration\n")
    world.commit()
    world.cli("install")
    if host == "codex":
        approve_the_hooks(clients)
    world.cli("init", "--yes")
    (imported,) = world.notes()

    have_to_ask(clients, host, "refunds", FIRST.quote)
    assert world.notes() == [imported]
    have_to_ask(clients, host, "coupons", SECOND.quote)
    (name,) = (note["id"] for note in world.notes() if note["one_liner"] == FIRST.rule)

    with conversation(clients, host) as terminal:
        code, test = writes(terminal, "gift cards")
        replies = code, "Added gift cards.", test, "Gift cards now have a test."
        requests = terminal.play("add gift cards", *replies)
        assert_shows(terminal, LEARNED[host].format(id=name))
        assert_shows(terminal, CAUGHT[host].format(id=name))
        assert "problem" not in terminal.screen
        assert FIRST.rule in requests[0]
        assert ["Nothing under tests/**" in text for text in requests] == [False, False, True, True]
        assert world.cli("inbox").out.startswith(INBOX.format(id=name, today=date.today()))

        assert world.cli("forget", name).out == (
            f"Forgot {name}: Every change ships with a test.\nUndo with: lingxi restore {name}\n"
        )
        code, _ = writes(terminal, "receipts")
        first, _ = terminal.play("add receipts", code, "Added receipts.")
        assert "Withdrawn from this memory" in first
        terminal.leave()

    world.cli("restore", name)
    path = f".lingxi/memory/project/{name}-every-change-ships-with-a-test.md"
    assert world.cli("inbox", "--publish", name).out == (
        f"Published {name}, with your words in it. Commit {path} to share it.\n"
    )

    world.cli("uninstall")
    left = world.git("ls-files", "--others", "--modified", ":!src", ":!tests").splitlines()
    assert path in left
    assert [file for file in left if not file.startswith(".lingxi/")] == []
    assert (world.processes(), world.errors()) == ([], "")
    assert "failed" not in world.cli("log").out


def test_the_readme_quotes_these_screens():
    readme = (SOURCE / "README.md").read_text()
    for screen in (ASKED, LEARNED, CAUGHT):
        assert (
            screen["claude"].format(feature="refunds", quote=FIRST.quote, id="MEM-XGZ3KA") in readme
        )
