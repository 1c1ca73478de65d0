import random
import re
from unittest import mock

import pytest

from lingxi_hooks.exchange import sources
from tests.support.looks import told_at_the_start


def slim(world, *paths):
    return world.cli("import", *(paths or ["."]), "--yes", "--slim").out


def test_it_shows_its_diff_asks_and_says_how_to_undo(world):
    path = world.file("CLAUDE.md", text := "# Us\n\n- Use uv\n\nGo 1.\n")
    said = world.cli("import", ".", "--slim", stdin="y\nn\n").out
    assert ("-- Use uv" in said, path.read_text()) == (True, text)

    assert "To undo: cp " in slim(world)
    assert path.read_text() == "# Us\n\nGo 1.\n"


def test_a_file_that_is_named_twice_through_a_link_is_cut_once(world):
    path = world.file("AGENTS.md", "- Use uv\n# Layout\n- `src/` - code\n")
    (world.repo / "CLAUDE.md").symlink_to("AGENTS.md")
    slim(world, "CLAUDE.md", "AGENTS.md")
    assert path.read_text() == "# Layout\n- `src/` - code\n"
    assert (world.repo / "CLAUDE.md").is_symlink()


def test_line_ends_stay(world):
    path = world.file("CLAUDE.md", "\ufeff# Us\r\n- Use uv\r\n\r\nGo 1.\r\n")
    slim(world)
    assert path.read_bytes() == "\ufeff# Us\r\n\r\nGo 1.\r\n".encode()


@pytest.mark.parametrize(
    "text",
    [
        "- Always map these\n\n  | a | b |\n  |-|-|\n  | c | d |\n",
        "- Always say\n  > we are sorry\n",
        "- @docs/python.md\n",
        "- Always follow @docs/python.md\n",
        "- Always ask <!-- Ann wants it -->\n",
        f"1. Stop it\n2. Always copy it\n3. Start {'it ' * 400}\n",
        f"Never do these:\n- Force push\n- Drop {'it ' * 400}\n",
        "1. Always stop it\n  - with care\n2. Always copy it\n",
        "1. Always stop it\n\nWait a while.\n\n2. Always copy it\n",
        "- Always run:\n```\nmake\n```\n",
        "- Always connect with postgres://app:hunter2-fake@db/x\n",
    ],
)
def test_what_no_note_can_stand_in_for_stays(world, text):
    world.file("docs/python.md", "- Use uv\n")
    path = world.file("CLAUDE.md", text)
    slim(world)
    assert path.read_text() == text


def test_a_lead_in_goes_with_its_items(world):
    path = world.file("CLAUDE.md", "Never do these:\n- Force push\n- Drop tables\n\nGo 1.\n")
    slim(world)
    assert path.read_text().strip() == "Go 1."


@pytest.mark.parametrize(
    ("name", "front"), [("CLAUDE.md", ""), (".claude/rules/a.md", "---\nalwaysApply: true\n---\n")]
)
def test_a_removed_rule_reaches_every_conversation(world, name, front):
    path = world.file(name, f"{front}- Always answer in Portuguese\n")
    slim(world)
    assert path.read_text() == front
    assert "Portuguese" in told_at_the_start(world)[0]


@pytest.mark.parametrize("start_bytes", [0, 600])
def test_a_rule_that_the_summary_has_no_room_for_stays(world, start_bytes):
    world.configure(start_bytes=start_bytes)
    rules = [f"Always check gauge{number} {'well ' * 15}first" for number in range(12)]
    path = world.file("CLAUDE.md", "".join(f"- {rule}\n" for rule in rules))
    slim(world)
    reaching = path.read_text() + "\n".join(told_at_the_start(world))
    assert all(rule in reaching for rule in rules)


def test_a_rule_stays_where_its_note_has_fewer_readers(world):
    text = "- Always ask first\n"
    paths = [world.file(name, text) for name in ("CLAUDE.md", world.home / ".claude/CLAUDE.md")]
    world.cli("import", *paths, "--scope", "local", "--yes", "--slim")
    editors = world.file(".cursor/rules/a.mdc", "- Always test it\n")
    slim(world, editors)
    assert [path.read_text() for path in paths] == [text, text]
    assert editors.read_text()


_SHAPES = (
    *["- Always W W\n"] * 4,
    "* W W\n  W\n",
    "- Never W\n  - W\n    - W\n  - W\n",
    "1. W W\n2. Use W\n",
    "\nW W:\n",
    "\nW W.\n",
    "\n## W\n",
    "\n**W**\n",
    "- W:\n",
    "- `W` - W\n",
    "- [ ] W\n",
    "- Use W\n  > W\n",
    "- Use W\n\n  [W]: /W\n",
    "- Use W <!-- W -->\n",
    "- Use W\n  ```\n  W\n  ```\n",
    "\n```\n- W\n```\n",
    "\n| W | W |\n|-|-|\n| W | W |\n",
    "\n> - Use W\n",
    "- Use W\u2028W\x0cW\n",
    "\n",
)


@pytest.mark.parametrize("seed", range(25))
def test_no_word_is_lost_that_is_not_in_a_note(world, seed):
    chance = random.Random(seed)
    shape = "- Always W W\n\n# W\n" + "".join(chance.choices(_SHAPES, k=14))
    text = re.sub("W", lambda found: f"w{found.start()}x", shape)
    path = world.file("CLAUDE.md", text.replace("\n", chance.choice(["\n", "\r\n"])))

    slim(world)

    kept = path.read_text() + " ".join(note["one_liner"] for note in world.notes())
    assert set(re.findall(r"w\d+x", text)) == set(re.findall(r"w\d+x", kept))
    assert len(path.read_text()) < len(text)


def test_a_file_is_parsed_no_more_often_for_having_more_rules(world):
    def parses(name, numbers):
        world.file(name, "".join(f"- Always pin package {number}.\n" for number in numbers))
        with mock.patch.object(sources, "document", wraps=sources.document) as parse:
            world.cli("import", name, "--slim", "--yes", "--no-model")
        assert "pin" not in (world.repo / name).read_text()
        return parse.call_count

    assert parses("AGENTS.md", range(2)) == parses("CLAUDE.md", range(2, 22))
