"""A rule is withheld only if the host really reads it."""

import subprocess
import sys

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.hosts.instructions import Instructions
from tests.support.world import SOURCE

RULE = "Never use floats for money."
ITEM = f"- {RULE}\n"


def chain(hops):
    files = {f"{hop}.md": f"@{hop + 1}.md" for hop in range(1, hops)}
    return {"CLAUDE.md": "@1.md", **files, f"{hops}.md": ITEM}


def importing(text, name="a.md"):
    return {"CLAUDE.md": text, name: ITEM}


# The host, the files, the folder it starts in, and whether it reads the rule.
LOADING = {
    "a rules file": ("claude", {".claude/rules/a/b.md": f"---\nname: a\n---\n{ITEM}"}, "", True),
    "paths": ("claude", {".claude/rules/a.md": f"---\npaths:\n  - a/**\n---\n{ITEM}"}, "", False),
    "a comment": ("claude", {"CLAUDE.md": f"<!--\n\n{ITEM}\n-->"}, "", False),
    "an import": ("claude", importing("- Use `x`, and see @a.md."), "", True),
    "a fenced import": ("claude", importing("```\n@a.md\n```"), "", False),
    "an import in inline code": ("claude", importing("Write `see @a.md here`"), "", False),
    "an indented import": ("claude", importing("Write:\n\n    @a.md"), "", False),
    "a commented import": ("claude", importing("<!-- @a.md -->"), "", False),
    "an import in HTML": ("claude", importing("<div>\n@a.md\n</div>"), "", False),
    "an unknown extension": ("claude", importing("@a.foo", "a.foo"), "", False),
    "an import from above": ("claude", importing("@a.md"), "sub", False),
    "four hops": ("claude", chain(4), "", True),
    "five hops": ("claude", chain(5), "", False),
    "a folder above": ("claude", {"CLAUDE.md": ITEM}, "sub", True),
    "a folder below": ("claude", {"sub/CLAUDE.md": ITEM}, "", False),
    "excluded": (
        "claude",
        {"CLAUDE.md": ITEM, ".claude/settings.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}'},
        "",
        False,
    ),
    "an override": ("codex", {"AGENTS.override.md": ITEM}, "sub", True),
    "overridden": ("codex", {"AGENTS.md": ITEM, "AGENTS.override.md": ""}, "", False),
    "no imports": ("codex", {"AGENTS.md": "@a.md", "a.md": ITEM}, "", False),
    "before the limit": ("codex", {"AGENTS.md": f"{ITEM}\n{'灵' * 99_000}"}, "", True),
    "past it in bytes": ("codex", {"AGENTS.md": f"{'灵' * 11_000}\n\n{ITEM}"}, "", False),
    "past it together": ("codex", {"AGENTS.md": "a" * 32_760, "sub/AGENTS.md": ITEM}, "sub", False),
    "a lower limit": (
        "codex",
        {"AGENTS.md": f"{'a' * 99}\n\n{ITEM}", ".codex/config.toml": "project_doc_max_bytes = 99"},
        "",
        False,
    ),
}


def holds(world, host, files, folder="", rule=RULE):
    for name, text in files.items():
        world.file(name, text)
    (world.repo / folder).mkdir(exist_ok=True)
    return Instructions(world.place, hosts.load(host), str(world.repo / folder)).contain(rule)


@pytest.mark.parametrize("case", LOADING)
def test_a_rule_is_read_where_the_host_reads_it(world, case):
    host, files, folder, is_read = LOADING[case]
    assert holds(world, host, files, folder) == is_read


@pytest.mark.parametrize("case", LOADING)
def test_the_real_client_agrees(world, clients, case):
    host, files, folder, _ = LOADING[case]
    is_read = holds(world, host, files, folder)
    assert is_read == (RULE in clients.talk(host, "hello", cwd=world.repo / folder)[0])


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("# Money\n1. **Never** use `floats`\n   for money\n2. Other", True),
        (f"Be brief.\r\n{RULE}\r\nBe kind.", True),
        (f"```\ncode\n```\n- Money\n    {ITEM}", True),
        (f"```md\n{ITEM}```", False),
        (f"````\n```\n{ITEM}```\n````", False),
        (f"- ~~~\n  {ITEM}", False),
        (f"An example:\n\n    {RULE}", False),
        (f"---\n{ITEM}---\n", False),
        (f"<!-- never closed\n\n{ITEM}", False),
        (f"- ~~{RULE}~~", False),
        (f"- It is wrong to say\n  {RULE}", False),
        ("- Never use floats for money\n  in tests.", False),
        ("- Never use floats\n- for money", False),
    ],
)
def test_only_a_whole_statement_counts(world, host, text, is_read):
    assert holds(world, host, {hosts.load(host).instruction_files[0]: text}) == is_read


@pytest.mark.parametrize(("rule", "line"), [("Use C++.", "Use C#."), ("Go >= 2", "Go < 2")])
def test_a_symbol_can_make_it_another_rule(world, rule, line):
    assert not holds(world, "claude", {"CLAUDE.md": line}, rule=rule)


def test_a_rule_that_was_cut_short_is_not_the_shorter_rule(world):
    text = f"{'a' * (32 * 1024 - len(ITEM) - 2)}\n\n{ITEM[:-2]} in tests."
    assert not holds(world, "codex", {"AGENTS.md": text})


def test_a_later_cd_loads_nothing(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.repo))
    assert not holds(world, "claude", {"sub/CLAUDE.md": ITEM}, "sub")


def test_circles_and_unreadable_files_do_no_harm(world):
    files = {"CLAUDE.md": "@a.md @b.md @sub", "a.md": f"@CLAUDE.md\n{ITEM}", "b.md": b"\xff\0"}
    assert holds(world, "claude", files | {"sub/c.md": ""})


def test_reading_them_loads_nothing_heavy(world, host):
    world.file(hosts.load(host).instruction_files[0], ITEM)
    code = (
        f"import sys; sys.path.append({str(SOURCE)!a})\n"
        "from lingxi_hooks import hosts, place\n"
        "from lingxi_hooks.hosts.instructions import Instructions\n"
        f"assert Instructions(place.Place('.'), hosts.load({host!a}), '.').contain({RULE!a})\n"
        "assert not {'typing', 'pathlib', 'tomllib', 'dataclasses'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-IS", "-c", code], check=True, cwd=world.repo)
