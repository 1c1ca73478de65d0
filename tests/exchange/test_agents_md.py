"""The section of AGENTS.md: what it says, how large it gets, and how it stays current."""

import asyncio
import json
import re

import pytest
from mcp import Client

from lingxi_hooks.cli.server import server
from lingxi_hooks.exchange import listing
from lingxi_hooks.memory.note import Note
from tests.support.agent import Agent
from tests.support.looks import remember
from tests.support.teacher import MONEY, NOSE, PYTEST, RELATED, UTC

EXPORT = ("export", "--format", "agents-md")
LIMIT = 32 * 1024
RELEASED = f"""# Ours

<!-- lingxi:start -->
## Rules

Written by `lingxi export`; change the notes, not this section.

### general

- {MONEY.rule}
  - Applies to: `billing/**`
<!-- lingxi:end -->

- Never deploy on a Friday.
"""


def written(world):
    return (world.repo / "AGENTS.md").read_text()


def many_notes(world, number=324, *, gists=True):
    """Rules of about 250 bytes. Returns what the section must hold of each."""
    why = "because the ledger is audited each night and a mismatch stops the payouts, " * 3
    for n in range(number):
        keys = {"gist": f"Wrap service{n} calls in its own retry helper"} if gists else {}
        rule = f"Wrap service{n} calls in retry{n}, {why}always."
        world.note(f"MEM-{n:03}", rule, paths=[f"pkg{n % 12}/**"], **keys)
    return [f"service{n} " for n in range(number)]


def fresh_clone(world):
    world.commit()
    world.git("clone", "-q", world.repo, folder := world.folder / "ci")
    return {"cwd": folder, "env": {"HOME": str(world.folder / "no home")}}


def test_rules_are_grouped_by_their_paths_and_readers(world):
    world.note("MEM-1", MONEY.rule, paths=["billing/**", "api/**"], category="money")
    world.note("MEM-2", UTC.rule, paths=["api/**", "billing/**"], category="time")
    world.note("MEM-3", PYTEST.rule, scope="share")
    world.note("MEM-4", "Plan first.", recipients=["codex"])
    world.note("MEM-5", "Sort imports.", paths=["src/**", "!src/a`b/**"])
    world.note("MEM-6", PYTEST.rule)
    world.note("MEM-7", "Use tabs.", status="archived")

    assert world.cli(*EXPORT).err == ""

    assert written(world).split("\n\n")[3:] == [
        "### Everywhere",
        f"- {PYTEST.rule}",
        "### Everywhere, only for `codex`",
        "- Plan first.",
        "### In `api/**`, `billing/**`",
        f"- {UTC.rule}\n- {MONEY.rule}",
        "### In `src/**`, not `` src/a`b/** ``",
        "- Sort imports.",
        "<!-- lingxi:end -->\n",
    ]


def test_324_notes_all_fit_by_their_gists_and_the_user_is_told(world):
    world.file("AGENTS.md", "灵" * 2000)
    marks = many_notes(world)

    told = world.cli(*EXPORT).err

    text = written(world)
    assert LIMIT - 400 < len(text.replace("\n", "\r\n").encode()) <= LIMIT
    assert all(mark in text for mark in marks)
    assert "Codex reads 32,768 bytes" in told
    shortened = text.count(" …\n")
    assert f"Shortened: {shortened} of" in told


@pytest.mark.parametrize(
    ("rule", "title", "line"),
    [
        ("Never force-push to main", "Keep history", "Keep history …"),
        ("Never force-push to main", "Force-push to main", "Never force-push to main …"),
        ("Never force-push to main", "", "Never force-push to main …"),
        ("Run `make; make test` first", "", None),
    ],
)
def test_a_rule_without_a_gist_is_shortened_to_what_still_says_it(rule, title, line):
    note = Note(f"{rule}, because {'others build on it and ' * 20}so on.", id="MEM-1", title=title)
    listed = listing.compose([note], "", room=400)
    assert re.findall(r"(?m)^- (.*)", listed.text) == ([line] if line else [])


def test_what_has_no_room_is_counted_for_the_agent_and_named_for_the_user(world):
    marks = many_notes(world, gists=False)
    world.note("MEM-0", "Zip nothing.", always=True)

    told = world.cli(*EXPORT).err

    text = written(world)
    missing = len([mark for mark in marks if mark not in text])
    assert len(text.encode()) <= LIMIT
    assert "Zip nothing." in text
    assert f"{missing} more had no room" in text
    assert re.findall(r"MEM-(\d+)", told) == [f"{n:03}" for n in range(missing)]
    assert f"MEM-019 and {missing - 20} more" in world.cli("doctor", code=None).out
    assert "give long rules a gist" in told
    assert "lack of room" in world.cli(*EXPORT, "--check").err


def test_the_largest_chain_of_tracked_files_keeps_its_room(world):
    for name in ("a/AGENTS.md", "a/b/AGENTS.override.md", "a/b/AGENTS.md", "c/AGENTS.md"):
        world.file(name, "x" * 10_000)
    world.commit()
    world.file("untracked/AGENTS.md", "x" * 30_000)
    many_notes(world, 60)

    assert "a/b/AGENTS.override.md and a/AGENTS.md" in world.cli(*EXPORT).err
    assert LIMIT - 500 < len(written(world).encode()) + 20_000 <= LIMIT


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("AGENTS.md", "x" * 40_000, "the end is cut off. Shorten it"),
        ("a/AGENTS.md", "x" * 40_000, "the end is cut off. Shorten it"),
        ("AGENTS.override.md", "", "in place of AGENTS.md"),
    ],
    ids=["own text", "a nested file", "an override"],
)
def test_where_no_section_could_fit_other_agents_still_get_it(world, name, text, warning):
    world.file(name, text)
    world.note("MEM-1", MONEY.rule)
    world.commit()
    assert warning in world.cli(*EXPORT).err
    assert MONEY.rule in written(world)


def test_only_a_committed_setting_lowers_the_limit(world):
    many_notes(world, 20)
    world.file(".codex/config.toml", "project_doc_max_bytes = 2_000")
    assert world.cli(*EXPORT).err == ""
    world.commit()
    assert "reads 2,000 bytes" in world.cli(*EXPORT).err
    assert len(written(world).encode()) <= 2000


def test_nothing_private_shapes_it_and_a_bare_clone_checks_it_without_writing(world):
    world.note("MEM-1", NOSE.rule)
    world.write(PYTEST.payload(scope="local", action="supersede", target="MEM-1"))
    world.note("MEM-2", UTC.rule)
    world.cli("mute", "MEM-2")
    remember(world, "Answer briefly", "--scope", "personal")
    world.file(".git/info/exclude", "mine.md")
    world.file(".lingxi/memory/project/mine.md", "Use my sandbox.")

    assert "mine.md is ignored by git" in world.cli(*EXPORT).err

    assert re.findall(r"(?m)^- (.*)", written(world)) == [UTC.rule, NOSE.rule]
    clone = fresh_clone(world)
    before = set(world.folder.rglob("*"))
    assert "up to date" in world.cli(*EXPORT, "--check", **clone).out
    assert set(world.folder.rglob("*")) == before


def test_check_and_doctor_notice_a_change_by_hand(world):
    assert "has no section" in world.cli(*EXPORT, "--check", code=1).err
    assert not (world.repo / "AGENTS.md").exists()
    world.cli(*EXPORT)
    assert "AGENTS.md" not in world.cli("doctor", code=None).out
    before = written(world)
    world.note("MEM-1", MONEY.rule)

    result = world.cli(*EXPORT, "--check", code=1)

    assert f"+- {MONEY.rule}" in result.out
    assert "Run `lingxi export --format agents-md`" in result.err
    assert "AGENTS.md has a stale section" in world.cli("doctor", code=None).out
    assert "--format agents-md" in world.cli("export", "--check", code=1).err
    remember(world, "Answer briefly", "--scope", "local")
    Agent(world).start()
    assert written(world) == before


def test_the_users_own_acts_keep_it_current(world):
    world.cli(*EXPORT)
    name = remember(world, MONEY.rule, "--scope", "local")
    editor = {"EDITOR": "perl -pi -e 's/integer cents/minor units/'"}
    for command, rules in [
        (["inbox", "--publish", name], [MONEY.rule]),
        (["forget", name], []),
        (["restore", name], [MONEY.rule]),
        (["edit", name], [MONEY.rule.replace("integer cents", "minor units")]),
        (["move", name, "local"], []),
        (["remember", UTC.rule], [UTC.rule]),
    ]:
        assert "Updated AGENTS.md" in world.cli(*command, env=editor).err
        assert re.findall(r"(?m)^- (.*)", written(world)) == rules
        world.cli(*EXPORT, "--check")


def test_so_does_publishing_through_a_skill(world, monkeypatch):
    async def write():
        async with Client(server) as session:
            return await session.call_tool("write", {"payloads": [MONEY.payload()]})

    monkeypatch.chdir(world.repo)
    world.cli(*EXPORT)
    world.brief(f"/remember {MONEY.quote}")

    reply, remark = asyncio.run(write()).content

    assert json.loads(reply.text)[0]["scope"] == "project"
    assert "Updated AGENTS.md" in remark.text
    assert MONEY.rule in written(world)


@pytest.mark.parametrize("text", [b"Mind `<!-- lingxi:start -->`.\n", b"\xff"])
def test_a_file_without_a_section_is_not_given_one(world, text):
    path = world.file("AGENTS.md", text)
    assert "AGENTS.md" not in world.cli("remember", MONEY.rule).err
    assert path.read_bytes() == text


def test_a_failure_to_refresh_is_a_warning_and_loses_nothing(world):
    world.file("AGENTS.md", text := "<!-- lingxi:start -->\nMine.\n")

    told = world.cli("remember", MONEY.rule).err

    assert "The notes are saved, but AGENTS.md is not brought up to date" in told
    assert ([note["one_liner"] for note in world.notes()], written(world)) == ([MONEY.rule], text)
    assert "cannot be kept current" in world.cli("doctor", code=None).out


def test_exporting_again_ends_a_merge_conflict_in_the_section(world):
    path = world.file("AGENTS.md", b"# The shop\r\n")
    (world.repo / "CLAUDE.md").symlink_to("AGENTS.md")
    world.cli(*EXPORT)
    world.commit()
    for branch, rule in (("money", MONEY.rule), ("time", UTC.rule)):
        world.git("switch", "-q", "-c", branch, "main")
        world.note(f"MEM-{branch}", rule)
        world.cli(*EXPORT)
        world.commit()
    with pytest.raises(AssertionError, match="Merge conflict"):
        world.git("merge", "money")
    world.cli(*EXPORT, "--check", code=1)

    world.cli(*EXPORT)

    assert written(world).endswith(f"\n\n- {UTC.rule}\n- {MONEY.rule}\n\n<!-- lingxi:end -->\n")
    assert "<<<" not in written(world)
    assert path.read_bytes().count(b"\r\n") == written(world).count("\n")
    assert (world.repo / "CLAUDE.md").is_symlink()


def test_a_section_of_one_scope_stays_one(world):
    world.note("MEM-1", UTC.rule, scope="share")
    world.cli(*EXPORT, "--scope", "project")
    remember(world, MONEY.rule)
    assert re.findall(r"(?m)^- (.*)", written(world)) == [MONEY.rule]
    world.cli(*EXPORT, "--check")


def test_private_notes_go_only_where_the_user_sends_them(world):
    remember(world, UTC.rule, "--scope", "personal")
    told = world.cli(*EXPORT, "--scope", "personal", "-o", path := world.home / "rules.md").err
    assert (UTC.rule in path.read_text(), "Do not commit" in told) == (True, True)


def test_a_checkout_that_lacks_notes_does_not_take_their_rules_out(world):
    world.git("init", "-q", shared := world.folder / "shared")
    (shared / "utc.md").write_text(UTC.rule)
    world.commit(cwd=shared)
    world.git("submodule", "add", "-q", shared, ".lingxi/memory/share")
    world.note("MEM-1", PYTEST.rule)
    world.cli(*EXPORT)
    clone = fresh_clone(world)

    assert "submodule update" in world.cli("remember", MONEY.rule, **clone).err
    assert "submodule update" in world.cli(*EXPORT, "--check", code=1, **clone).err
    assert UTC.rule in (clone["cwd"] / "AGENTS.md").read_text()
    world.git("sparse-checkout", "set", "src")
    assert "sparse-checkout add" in world.cli(*EXPORT, code=1).err


def test_a_note_that_is_not_in_force_is_named_and_a_secret_is_masked(world):
    world.note("MEM-1", "Always use tabs.", updated_at="2026-01-01")
    world.note("MEM-2", "Never use tabs.", updated_at="2026-02-01")
    world.note("MEM-3", UTC.rule, confidence=0.5)
    world.note("MEM-4", "<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs")
    world.note("MEM-5", "Connect to postgres://app:Zq81hunter2Lp@db/shop for reports.")

    told = world.cli(*EXPORT).err

    assert all(part in told for part in ("outranked: MEM-1", "unsure: MEM-3", "merge conflict"))
    assert "for reports" in written(world)
    assert "hunter2" not in written(world)


def test_the_first_releases_section_is_replaced_and_never_imported(world):
    path = world.file("AGENTS.md", RELEASED)
    preview = world.cli("import", path, "--no-model").out
    assert ("cents" in preview, "Friday" in preview) == (False, True)

    remember(world, UTC.rule)

    assert re.findall(r"(?m)^- (.*)", written(world)) == [UTC.rule, "Never deploy on a Friday."]
    assert "UTC" not in world.cli("import", path, "--no-model").out


def test_those_who_have_lingxi_still_get_their_reminders(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", UTC.rule, paths=["jobs/**"])
    world.note("MEM-3", "Answer briefly.", always=True)
    world.cli(*EXPORT)
    agent = Agent(world, host="codex")

    assert not agent.start()
    assert not agent.hears()
    assert MONEY.rule in agent.hears(RELATED)
    assert UTC.rule in agent.writes("jobs/night.py")
    assert any("Answer briefly." in agent.hears() for _ in range(150))


@pytest.mark.parametrize("flags", [[], ["--always"]])
def test_a_rule_that_entered_the_file_after_the_host_read_it_is_sent(world, flags):
    world.note("MEM-1", UTC.rule)
    world.cli(*EXPORT)
    agent = Agent(world, host="codex")
    agent.start()

    remember(world, MONEY.rule, *flags)

    assert MONEY.rule in written(world)
    assert MONEY.rule in agent.hears("thanks")
    after_compaction = agent.start("compact")
    assert (MONEY.rule in after_compaction, UTC.rule in after_compaction) == (True, False)


def test_the_reversal_of_a_rule_that_the_host_read_says_so(world):
    world.note("MEM-1", NOSE.rule)
    world.cli(*EXPORT)
    agent = Agent(world, host="codex")
    agent.start()
    world.write(PYTEST.payload(action="supersede", target="MEM-1"))
    assert f"In place of MEM-1: {PYTEST.rule}" in agent.hears("thanks")
    assert not any(agent.hears("thanks") for _ in range(60))
