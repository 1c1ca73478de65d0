from pathlib import Path

import pytest

from lingxi_hooks import hosts
from tests.support.looks import told_at_the_start
from tests.support.teacher import MONEY

CLAUDE_MD = """# Shop

This paragraph is prose, although it says that you must never do something.

## Layout

- `src/` - the application
- Tests are next to the code

## Rules

- Store money as **integer cents**, never
  as floats.
- Migrations must be reversible
  - write the down step
  - test it
- [ ] a to-do item

```sh
- not a rule
```

## Don't

- Log request bodies
- Never commit on main
"""
RULES = {
    "Shop: This paragraph is prose, although it says that you must never do something.",
    "Shop > Rules: Store money as integer cents, never as floats.",
    "Shop > Rules: Migrations must be reversible: write the down step; test it",
    "Shop > Don't: Log request bodies",
    "Shop > Don't: Never commit on main",
}
TASTE = """# Taste

Some prose.

## Testing

- Use Playwright for
  E2E tests. Confidence: 0.90
- Mock little. Confidence: 0.60
"""
OLD_NOTE = """# Small commits

## Meta

- **Id**: MEM-003
- **Kind**: decision
- **Status**: active
- **Tags**: git, review

## When to load

- Committing

## One-liner (for injection)

Keep commits small.

## Pointers

- docs/git.md
"""


def rules(world):
    return {note["one_liner"] for note in world.notes()}


@pytest.mark.parametrize(
    "text",
    [
        CLAUDE_MD.replace(" ", "\xa0"),
        CLAUDE_MD,
        "\ufeff" + CLAUDE_MD.replace("\n", "\r\n"),
        CLAUDE_MD.replace("- ", "* "),
        CLAUDE_MD.replace("  - ", "\t- "),
    ],
    ids=["no-break spaces", "clean", "windows", "stars", "tabs"],
)
def test_list_items_become_rules_whole_and_only_once(world, text):
    world.file("CLAUDE.md", text)
    assert "Nothing was written" in world.cli("import", "CLAUDE.md").out
    assert world.notes() == []

    world.cli("import", "CLAUDE.md", stdin="y\n")
    world.cli("import", ".", "--yes")

    assert (rules(world), len(world.notes("--all"))) == (RULES, 5)
    assert {(note["source"], note["confidence"]) for note in world.notes()} == {("import", 0.85)}


def test_a_forgotten_or_edited_rule_is_not_imported_again(world):
    world.file("AGENTS.md", "- Use uv, not pip\n- Never commit on main\n")
    first, second = world.cli("import", "AGENTS.md", "--yes", "--json").json
    world.cli("forget", first["id"])
    world.cli("edit", second["id"], env={"EDITOR": "perl -pi -e 's/on main/on trunk/'"})

    assert world.cli("import", "AGENTS.md", "--yes", "--json").json == []


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (
            ".cursor/rules/a.mdc",
            "description: API\nglobs: *.ts,src/**/*.{ts,tsx}\nalwaysApply: false",
            ["*.ts", "src/**/*.{ts,tsx}"],
        ),
        (".cursor/rules/b.mdc", 'globs: ["a/**", "b/**"]', ["a/**", "b/**"]),
        (".cursor/rules/c.mdc", "globs:\nalwaysApply: true", []),
        (".claude/rules/d/e.md", 'paths:\n  - "api/**"\n  - lib/*.py', ["api/**", "lib/*.py"]),
        (".github/instructions/f.instructions.md", 'applyTo: "**/*.go"', ["**/*.go"]),
        (".github/copilot-instructions.md", "x: y", []),
    ],
)
def test_editor_rules_keep_their_globs(world, name, front, paths):
    world.file(name, f"---\n{front}\n---\n- Always validate input\n")
    assert [note["paths"] for note in world.cli("import", ".", "--yes", "--json").json] == [paths]


def test_taste_files(world):
    world.file(
        ".commandcode/taste/taste.md", TASTE + "\n## cli\nSee [cli/taste.md](cli/taste.md)\n"
    )
    world.file(".commandcode/taste/cli/taste.md", "- Use typer. Confidence: 1.0\n")

    said = world.cli("import", ".commandcode/taste/taste.md", "--yes").out

    assert {
        (note["one_liner"], note["category"], note["confidence"]) for note in world.notes()
    } == {
        ("Use Playwright for E2E tests.", "Testing", 0.9),
        ("Mock little.", "Testing", 0.6),
        ("Use typer.", "cli", 1.0),
    }
    assert "not delivered until you confirm" in said


def test_older_lingxi_notes(world):
    world.file(".cursor/.lingxi/memory/notes/MEM-003.md", OLD_NOTE)
    for _ in range(2):
        world.cli("import", ".", "--yes")

    (note,) = world.notes()
    assert (note["id"], note["title"], note["tags"], note["when_to_load"]) == (
        "MEM-003",
        "Small commits",
        ["git", "review"],
        ["Committing"],
    )
    assert "docs/git.md" in world.cli("show", "MEM-003").out


def test_auto_memory_stays_out_of_the_teams_git(world):
    folder = Path(hosts.load("claude").memory_folder(world.place))
    world.file(folder / "MEMORY.md", "- [Use uv](use-uv.md) — never pip\n")
    world.file(
        folder / "use-uv.md",
        "---\ndescription: Tools: uv\nmetadata:\n  type: feedback\n---\n"
        "Use uv, not pip.\n\n**Why:** lock",
    )

    world.cli("import", ".", "--yes")

    assert [(n["one_liner"], n["scope"], n["decision"]) for n in world.notes()] == [
        ("Use uv, not pip.", "local", "**Why:** lock")
    ]


def test_a_secret_is_neither_shown_nor_stored(world):
    world.file("CLAUDE.md", "- Always connect with postgres://app:hunter2-fake@db/x\n")
    said = world.cli("import", "CLAUDE.md", stdin="y\n").out
    assert "hunter2" not in said + world.stored_text()
    assert world.cli("import", "CLAUDE.md", "--yes", "--json").json == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "- x y".encode("utf-16"), "UTF-8"),
        ("a.jsonl", '{"one_liner": "x"}\n{', "line 2"),
        ("taste.md", "- A b. Confidence: 90", "line 1"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(world, name, content, cause):
    assert cause in world.cli("import", world.file(name, content), "--yes", code=1).err
    assert world.notes() == []


def test_a_rule_is_not_sent_to_a_host_that_reads_it_by_itself(world):
    world.file("CLAUDE.md", CLAUDE_MD)
    assert "--slim" in world.cli("import", "CLAUDE.md", "--yes").out
    rules_told = told_at_the_start(world, host="codex")
    assert len(rules_told) == len(world.notes())
    assert not told_at_the_start(world)

    world.cli("import", "CLAUDE.md", "--slim", stdin="y\n")

    assert told_at_the_start(world) == [rule for rule in rules_told if "prose" not in rule]
    left = (world.repo / "CLAUDE.md").read_text()
    assert ("cents" in left, "down step" in left, "`src/`" in left, "This paragraph" in left) == (
        False,
        False,
        True,
        True,
    )


def test_imports_of_instruction_files_count_and_the_opposite_rule_does_not(world):
    world.write(MONEY.payload())
    world.file("CLAUDE.md", "@AGENTS.md")
    world.file("AGENTS.md", f"- {MONEY.rule}")
    assert not told_at_the_start(world)
    world.file("AGENTS.md", f"- Do not: {MONEY.rule}")
    assert told_at_the_start(world)


def test_slimming_keeps_a_bullet_that_holds_code(world):
    path = world.file("CLAUDE.md", text := "- Always wrap errors\n  ```go\n  wrap(err)\n  ```\n")
    world.cli("import", path, "--yes", "--slim")
    assert (rules(world), path.read_text()) == ({"Always wrap errors: `wrap(err)`"}, text)
