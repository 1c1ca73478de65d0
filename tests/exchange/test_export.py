import pytest

from tests.support.looks import told_at_the_start
from tests.support.teacher import MONEY, NOSE, PYTEST, UTC


@pytest.fixture
def other(world):
    world.git("init", "-q", folder := world.folder / "other")
    return {"cwd": folder, "env": {"LINGXI_HOME": str(world.folder / "other home")}}


def test_jsonl_is_lossless(world, other):
    (old, *_) = world.write(
        NOSE.payload(), MONEY.payload(scope="share", paths=["a/**"]), UTC.payload(scope="personal")
    )
    world.write(
        PYTEST.payload(
            action="supersede", target=old["id"], rationale="One.\n\n# Two", recipients="codex"
        )
    )
    world.file(
        ".lingxi/memory/project/x.md",
        "---\nowner: me\nupdated_at: 2026-01-01\n---\n金额用分。\n\n# Links\n\nhere",
    )
    exported = world.cli("export", "--format", "jsonl").out

    for _ in range(2):
        world.cli("import", world.file("all.jsonl", exported), "--yes", **other)

    assert world.cli("export", "--format", "jsonl", **other).out == exported
    assert all(part in exported for part in ("owner: me", "# Links", "superseded"))


def test_taste_files_round_trip_and_a_large_category_gets_its_own(world, other):
    world.write(
        *(
            MONEY.payload(one_liner=f"Rule {n}.", category="Code Style", confidence=0.9)
            for n in range(6)
        )
    )
    world.write(UTC.payload(category="time"), PYTEST.payload(scope="personal"))
    world.cli("export", "--format", "taste")
    folder = world.repo / ".commandcode/taste"

    world.cli("import", folder, "--yes", **other)

    def content(notes):
        return {(note["one_liner"], note["category"], note["confidence"]) for note in notes}

    assert content(world.notes(**other)) == content(world.notes("--scope", "project"))
    assert (folder / "code-style/taste.md").read_text().count("Confidence: 0.90") == 6
    assert f"## time\n\n- {UTC.rule} Confidence: 0.85" in (folder / "taste.md").read_text()


def test_taste_rules_of_another_tool_are_not_overwritten(world):
    world.file(".commandcode/taste/taste.md", "- Use pnpm. Confidence: 0.9")
    assert "would be lost" in world.cli("export", "--format", "taste", code=1).err


def test_the_agents_md_section_is_managed_and_not_sent_or_imported_again(world):
    path = world.file("AGENTS.md", "# Ours\n\nText.\n")
    world.write(MONEY.payload(), UTC.payload(scope="local"))
    world.cli("export", "--format", "agents-md")
    path.write_text(path.read_text() + "\nAfter.\n")
    world.write(PYTEST.payload(one_liner="Mind <!-- lingxi:end --> marks."))

    world.cli("export", "--format", "agents-md")

    text = path.read_text()
    assert (text[:14], text[-8:], text.count(MONEY.rule), UTC.rule in text) == (
        "# Ours\n\nText.\n",
        "\nAfter.\n",
        1,
        False,
    )
    assert MONEY.rule not in told_at_the_start(world, host="codex")
    assert MONEY.rule in told_at_the_start(world)
    assert "cents" not in world.cli("import", path).out


def test_json_is_grouped_by_category(world):
    world.write(MONEY.payload(category="technology"), UTC.payload())
    groups = world.cli("export", "--format", "json").json
    assert {name: notes[0]["one_liner"] for name, notes in groups.items()} == {
        "technology": MONEY.rule,
        "general": UTC.rule,
    }


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# Ours\r\n\r\nText.  \r\n",
        "    indented code\n\n\n\n",
        "Leave `<!-- lingxi:start -->` alone.\n\nMine.\n\nAnd `<!-- lingxi:end -->` too.",
        "```\n<!-- lingxi:start -->\nAn example.\n<!-- lingxi:end -->\n```\n",
    ],
)
def test_the_rest_of_agents_md_stays_byte_for_byte(world, text):
    real = world.file("CLAUDE.md", text)
    (world.repo / "AGENTS.md").symlink_to(real)
    world.write(MONEY.payload())
    assert "To undo: cp" in world.cli("export", "--format", "agents-md").out
    world.write(UTC.payload())

    saved = real.read_bytes().decode()
    assert (saved.startswith(text), saved.count(MONEY.rule), saved.count(UTC.rule)) == (True, 1, 1)
    assert saved.count("\r\n") in (0, saved.count("\n"))
    assert "up to date" in world.cli("export", "--format", "agents-md").out


@pytest.mark.parametrize(
    "text",
    [
        "<!-- lingxi:start -->\nMine.\n",
        "<!-- lingxi:end -->\nMine.\n<!-- lingxi:start -->\n",
        "<!-- lingxi:start -->\nMine.\n\n<!-- lingxi:start -->\n<!-- lingxi:end -->\n",
        "```\nA block that is never closed.\n",
    ],
)
def test_an_agents_md_with_no_clear_place_for_the_section_is_left_alone(world, text):
    path = world.file("AGENTS.md", text)
    assert "Nothing was changed" in world.cli("export", "--format", "agents-md", code=1).err
    assert path.read_text() == text


def test_what_an_export_replaces_or_deletes_is_backed_up(world):
    world.file(".commandcode/taste/taste.md", "- Use pnpm. Confidence: 0.9")
    gone = world.file(".commandcode/taste/old/taste.md", "- Use yarn. Confidence: 0.9")

    world.cli("export", "--format", "taste", "--force")
    world.cli("export", "-o", world.file("all.jsonl", "earlier"))

    kept = "".join(path.read_text() for path in world.home.glob(".lingxi/backups/*"))
    assert all(word in kept for word in ("pnpm", "yarn", "earlier"))
    assert not gone.exists()
