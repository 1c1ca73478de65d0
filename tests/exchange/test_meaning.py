"""What `import` finds and keeps without a model."""

import pytest

from tests.support.looks import told_at_the_start

ACT = "Run migrations against production"


def imported(world, path=".", *flags):
    return world.cli("import", path, "--yes", "--json", *flags).json


def rules_of(world, text):
    world.file("AGENTS.md", text)
    return [note["one_liner"] for note in imported(world)]


@pytest.mark.parametrize(
    ("over", "carried"),
    [
        ("## Things you must not do", "Things you must not do:"),
        ("## Common mistakes", "Common mistakes:"),
        ("## 严禁", "严禁:"),
        ("Verboten\n---", "Verboten:"),
        ("# Never\n\n## Databases", "Never > Databases:"),
        ("# AGENTS.md\n\n## Never", "Never:"),
        ("# My shop\n\n## Never", "Never:"),
        ("**Nunca**", "Nunca:"),
        ("**Nunca:**", "Nunca:"),
        ("<never>", "<never>:"),
        ("Evita lo siguiente. Es importante.", "Evita lo siguiente. Es importante."),
        ("以下は禁止：\n\n### DB", "以下は禁止： > DB:"),
        ("Nie:\n\n```\nx\n```", "Nie:"),
        ("Nie:\n\n<!-- kept short -->", "Nie:"),
        ("- Jamais :", "Jamais :"),
        ("- **Jamais**", "Jamais:"),
        ("## Muster\nAlles verboten.\n### DB", "Muster > Alles verboten. > DB:"),
        ("Verboten.\n\nJedes kostete einen Tag.", "Verboten. Jedes kostete einen Tag."),
        ("> Niemals", "Niemals:"),
        ("**Nie**\n\n**Queue**\n- Purge it\n\n**DB**", "Nie > DB:"),
        ("**Nie**\n\n**Queue**\n- Purge it\n\n**Immer**\n\n**DB**", "Immer > DB:"),
        ("<never>\n\n## DB", "<never> > DB:"),
        ("<never>\n\n- Log it\n</never>\n\n## Do", "Do:"),
        ("<summary>Nie</summary>", "<summary>Nie</summary>:"),
        ("1. Immer\n2. Niemals", "Niemals:"),
    ],
)
def test_an_item_carries_what_stands_over_it(world, over, carried):
    assert f"{carried} {ACT}" in rules_of(world, f"{over}\n\n- {ACT}\n")


def test_a_numbered_title_stands_over_its_paragraphs_and_no_others(world):
    text = (
        "1. In tmp/\n\nWhen done:\n\nAlways delete every file.\n\n---\n\n"
        "2. Elsewhere\n\nNever delete a file.\n\n## Tests\n\nNever mock time.\n"
    )
    assert rules_of(world, text) == [
        "(1) In tmp/: When done: Always delete every file.",
        "(2) Elsewhere: Never delete a file.",
        "Tests: Never mock time.",
    ]


@pytest.mark.parametrize("parts", ["- {}\n- {}", "{}\n\n{}"])
def test_parts_that_finish_one_sentence_stay_together(world, parts):
    first, second = "a ticket, or", "a failing test."

    [rule] = rules_of(world, "A change must start from:\n\n" + parts.format(first, second))

    assert rule.startswith(f"A change must start from: {first}")
    assert rule.endswith(second)


def test_a_heading_or_lead_in_reaches_no_further_than_its_own_part(world):
    text = "## Never\n- Log bodies\n## Do\nBad:\n- Mock time\n\nGood:\n- Pass a clock\n"
    assert rules_of(world, text) == [
        "Never: Log bodies",
        "Do: Bad: Mock time",
        "Do: Good: Pass a clock",
    ]


def test_the_parts_of_a_long_item_carry_all_of_its_own_words(world):
    lead = "Because of " + "an old reason, " * 15 + "do none of these"
    parts = "".join(f"  - Touch table {number} {'again ' * 20}\n" for number in range(9))
    rules = rules_of(world, f"- {lead}\n{parts}")
    assert len(rules) == 9
    assert all(rule.startswith(f"{lead}: Touch") for rule in rules)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Wir schreiben Tests\nimmer zuerst.\n", ["Wir schreiben Tests immer zuerst."]),
        ("Never use\nReact classes.\n", ["Never use React classes."]),
        ("Use tabs\nNo globals\nName things\n", ["Use tabs", "No globals", "Name things"]),
        ("Nie:\nForce push.\nDrop tables.\n", ["Nie: Force push.", "Nie: Drop tables."]),
        ("# A\nUse these nowhere\nEval\nExec\n", ["A: Use these nowhere ⏎ Eval ⏎ Exec"]),
        ("# A\nUse mocks in tests.\nNowhere else.\n", ["A: Use mocks in tests. Nowhere else."]),
        ("- **Never commit keys**\n- Use uv\n", ["Never commit keys", "Use uv"]),
        ("| Gut | Schlecht |\n|-|-|\n| uv | pip |\n", ["Gut: uv | Schlecht: pip"]),
        ("1. Stop it\n2. Copy it\n", ["(1) Stop it (2) Copy it"]),
    ],
)
def test_prose_lines_tables_and_steps_stay_whole(world, text, rules):
    assert rules_of(world, text) == rules
    assert told_at_the_start(world, host="codex") == [] or "\nNo globals" in text


def test_the_lines_of_a_long_paragraph_carry_the_first(world):
    lines = [f"Touch table {number} {'again ' * 20}now" for number in range(9)]
    assert rules_of(world, "\n".join(["Verboten", *lines])) == [f"Verboten: {x}" for x in lines]


def test_what_is_passed_over_is_named(world):
    text = f"- Use uv\n- `src/` - the code\n- Never {'x ' * 600}\n\n@gone.md @../out.md\n"
    world.file("CLAUDE.md", text)
    world.file("../out.md", "- Always leak this\n")
    world.file("vendor/lib/.git", "")
    said = world.cli("import", ".", "--yes")

    assert "CLAUDE.md:2: `src/`" in said.out
    assert "CLAUDE.md:3 (too long" in said.out
    assert all(name in said.err for name in ("@gone.md", "@../out.md", "vendor/lib"))
    assert [note["one_liner"] for note in world.notes()] == ["Use uv"]


def test_the_files_of_every_tool_are_found_nested_or_included(world):
    reach = {
        "AGENTS.override.md": [],
        "GEMINI.md": [],
        ".clinerules": [],
        ".windsurfrules": [],
        ".windsurf/rules/a.md": [],
        ".claude/rules/index.md": [],
        "docs/style.md": [],
        "docs/deeper.md": [],
        ".sometool/AGENTS.md": [],
        "api/.sometool/CLAUDE.md": ["api/**"],
        "api/AGENTS.md": ["api/**"],
        "api/notes.md": ["api/**"],
        "web/CLAUDE.md": ["web/**"],
        "web/.claude/CLAUDE.md": ["web/**"],
        "web/.cursor/rules/a.mdc": ["web/**"],
    }
    more = {
        "docs/style.md": "@deeper.md @../CLAUDE.md",
        "api/AGENTS.md": "@notes.md",
        ".claude/rules/index.md": "[a](a.md)",
    }
    for name in [*reach, "node_modules/x/AGENTS.md", "build/AGENTS.md", "README.md"]:
        world.file(name, f"- Always obey {name}\n\n{more.get(name, '')}\n")
    world.file("CLAUDE.md", "@docs/style.md\n")
    world.file(".gitignore", "build/\n")

    assert {note["one_liner"].split()[-1]: note["paths"] for note in imported(world)} == reach


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (".claude/rules/a.md", 'paths: [\n  "a/**",\n  "b/**"\n]', ["a/**", "b/**"]),
        (".claude/rules/a.md", 'paths:\n  # ours\n  - "a/**"', ["a/**"]),
        (".claude/rules/a.md", "paths:\n  # ours\n  - **/*.ts\n  - a/**", ["**/*.ts", "a/**"]),
        (".claude/rules/a.md", 'paths: ["**/*", "a/**"]', []),
        (".cursor/rules/a.mdc", "description: A: b\nglobs: *.ts", ["*.ts"]),
        (".cursor/rules/a.mdc", "globs: [*.ts, *.js]", ["*.ts", "*.js"]),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", []),
        ("web/.cursor/rules/a.mdc", "globs: *.ts, src/**", ["web/**/*.ts", "web/src/**"]),
        (".github/instructions/a.instructions.md", 'applyTo: "*.py"', ["/*.py"]),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', []),
    ],
)
def test_front_matter_gives_the_scope(world, name, front, paths):
    world.file(name, f"---\n{front}\n---\n- Always validate input\n")
    assert [note["paths"] for note in imported(world)] == [paths]


def test_a_rule_that_an_editor_loads_on_request_keeps_its_occasion(world):
    front = "description: When releasing\nglobs:\nalwaysApply: false"
    world.file(".cursor/rules/a.mdc", f"---\n{front}\n---\n- Push the tags\n")
    assert [note["one_liner"] for note in imported(world)] == ["When releasing: Push the tags"]


def test_private_files_and_what_they_include_stay_private(world):
    world.file("CLAUDE.local.md", "- Use my sandbox\n\n@mine.md\n")
    world.file("mine.md", "- Use my port\n")
    world.file("AGENTS.override.md", "- Use my branch\n")
    world.file(".gitignore", "AGENTS.override.md\n")
    assert [note["scope"] for note in imported(world)] == ["local"] * 3

    path = world.file(world.home / ".claude/CLAUDE.md", "- Always be brief\n")
    assert [note["scope"] for note in imported(world, path, "--slim")] == ["personal"]
    assert path.read_text() == ""


def test_what_an_earlier_release_imported_does_not_come_again(world):
    def earlier(rule, **more):
        fields = {"scene": rule, "choice": rule, "one_liner": rule, "source": "import"}
        return world.write(fields | more)[0]["id"]

    inverted = earlier(ACT, when_to_load=["Common mistakes"])
    earlier("Keep it small: one idea; one file")
    earlier("Don't: Log bodies", evidence=["Log bodies"], when_to_load=["Don't"])
    world.cli("forget", earlier("Use tabs"))
    text = (
        f"# Shop\n## Common mistakes\n- {ACT}\n## Don't\n- Log bodies\n"
        "## Rules\n- Use tabs\n- Keep it small\n  - one idea\n  - one file\n"
    )
    path = world.file("CLAUDE.md", text)

    said = world.cli("import", ".", "--yes", "--slim").out

    assert "Imported 0 rules" in said
    assert f"{inverted} was imported without its headings" in said
    assert path.read_text() == text


def test_the_same_words_under_another_heading_are_another_rule(world):
    rules_of(world, "## In tests\n- Mock the clock\n")
    assert rules_of(world, "## Never\n- Mock the clock\n") == ["Never: Mock the clock"]
