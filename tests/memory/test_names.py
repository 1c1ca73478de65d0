"""What a reviewer sees of a new note: a name that says what it is, and a short file."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.memory import names
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.notefile import parse, render
from tests.memory.test_notefile import lines
from tests.support.looks import file_of, lose_the_cache, remember
from tests.support.teacher import MONEY

ID = "MEM-7K2QX9"
LONG = "in any of the services that we deploy to the production cluster"


def words(rule, **fields):
    return names.for_note(Note(rule, id=ID, **fields)).removeprefix(ID).removesuffix(".md")[1:]


def rules(world, **options):
    return [(note["one_liner"], note["scope"]) for note in world.notes(**options)]


@pytest.mark.parametrize(
    ("rule", "name"),
    [
        ("Don't use `pip`.", "dont-use-pip"),
        ("No, use pnpm", "use-pnpm"),
        ("金额一律用整数分，不要用浮点数。", "金额一律用整数分-不要用浮点数"),
        ("金額に浮動小数点を使わない", "金額に浮動小数点を使わない"),
        ("पैसे के लिए फ़्लोट नहीं", "पैसे-के-लिए-फ़्लोट-नहीं"),
        (unicodedata.normalize("NFD", "Größe prüfen"), "größe-prüfen"),
        ('../a\\b: "c" * CON.', "a-b-c-con"),
        (f"Log in JSON, never as plain text {LONG}.", "log-in-json"),
        (f"Never log tokens. They end up {LONG}.", "never-log-tokens"),
        ("👍", ""),
    ],
)
def test_a_name_is_a_whole_statement_in_any_script(rule, name):
    assert words(rule) == name


@pytest.mark.parametrize(
    "rule",
    [
        f"Logging tokens {LONG} is forbidden.",
        f"Never commit {LONG} without running the tests.",
        f"Mocks, stubs and fakes {LONG} are banned.",
        "Wir verwenden Gleitkommazahlen für Geldbeträge in der Abrechnung grundsätzlich nicht.",
        "本番環境のデータベースに対してマイグレーションを手元の端末から直接実行してはいけない",
        f"Using floats instead of cents {LONG} is forbidden.",
        f"Pushing to main, not to a branch, {LONG} is forbidden.",
        "❌ mocks",
        "staging != production",
        "Mocks? Never again",
    ],
)
def test_what_cannot_stand_whole_is_only_named_as_a_topic(rule):
    assert words(rule).startswith("about-")


def test_the_gist_comes_before_the_title_and_the_title_before_the_rule():
    title = "Money is integer cents"
    assert words(MONEY.rule, title=title) == "money-is-integer-cents"
    assert words(MONEY.rule, title=title, gist="Cents only") == "cents-only"


def test_a_title_that_names_what_is_forbidden_is_passed_over():
    assert words("Never force-push to main", title="Force-push") == "never-force-push-to-main"


@given(st.text(), st.text(), st.text(min_size=1) | st.text("𠮷钱a ", min_size=30))
def test_any_text_gives_a_name_that_every_file_system_takes(gist, title, rule):
    name = names.for_note(Note(rule, id=ID, gist=gist, title=title))
    assert names.without_words(name) == ID
    assert len(name.encode()) <= 114
    assert name.isprintable()
    assert unicodedata.is_normalized("NFC", name)
    assert not set(name.removesuffix(".md")) & set('<>:"/\\|?*. $`')


@pytest.mark.parametrize("secret", ["ghp_" + "a1B2c3" * 6, "9f8e7d6c5b4a39281706"])
def test_a_secret_that_the_user_typed_stays_out_of_the_name(world, secret):
    note_id = remember(world, f"Deploy with {secret} only")
    assert file_of(world, note_id).name == f"{note_id}-deploy-with-only.md"


def test_a_name_never_makes_git_ignore_the_note(world):
    world.file(".gitignore", "*secret*\n")
    path = file_of(world, remember(world, "Never print a secret"))
    assert path.name in world.git("ls-files", "--others", "--exclude-standard")


def test_the_name_stays_through_rewording_moving_and_forgetting(world):
    note_id = remember(world, "Use uv")
    for command in (
        ("edit", note_id),
        ("move", note_id, "share"),
        ("forget", note_id),
        ("restore", note_id),
        ("move", note_id, "local"),
        ("move", note_id, "personal"),
    ):
        world.cli(*command, env={"EDITOR": "sed -i 's/^Use uv/Install with uv/'"})
        (note,) = world.notes("--all")
        assert Path(note["path"]).name == f"{note_id}-use-uv.md"
    assert list(world.repo.rglob("MEM-*.md")) == []


def test_a_private_note_is_published_under_what_it_says_now(world):
    note_id = remember(world, "Use pip", "--scope", "local")
    world.cli("edit", note_id, env={"EDITOR": "sed -i 's/^Use pip/Never use pip/'"})
    world.cli("inbox", "--publish", note_id)
    assert file_of(world, note_id) == world.project / f"{note_id}-never-use-pip.md"
    assert rules(world) == [("Never use pip", "project")]


def test_a_tracked_file_without_words_gets_none(world):
    world.note(ID, "Use uv.")
    remember(world, "Use uv.", "--gist", "Only uv")
    world.cli("move", ID, "share")
    assert file_of(world, ID).name == f"{ID}.md"


def test_publishing_a_changed_copy_writes_the_file_that_the_other_branch_has(world):
    world.git("checkout", "-q", "-b", "rules")
    path = file_of(world, note_id := remember(world, "Use uv"))
    world.commit()
    world.git("checkout", "-q", "main")
    world.cli("edit", note_id, env={"EDITOR": "sed -i 's/^Use uv/Install with uv/'"})
    world.cli("inbox", "--publish", note_id)
    assert file_of(world, note_id) == path


@pytest.mark.parametrize("seen", [True, False])
def test_a_file_that_was_given_other_words_and_then_deleted_takes_its_copy_along(world, seen):
    path = file_of(world, note_id := remember(world, "Use uv"))
    world.commit()
    renamed = path.rename(path.with_name(f"{note_id}-only-uv.md"))
    world.commit()
    if seen:
        assert rules(world) == [("Use uv", "project")]
    renamed.unlink()
    world.commit()
    assert rules(world) == []


def test_the_copy_follows_a_file_that_was_given_other_words(world):
    world.git("checkout", "-q", "-b", "rules")
    path = file_of(world, note_id := remember(world, "Use uv"))
    path = path.rename(path.with_name(f"{note_id}-use-pdm.md"))
    path.write_text(path.read_text().replace("\nUse uv", "\nUse pdm"))
    world.commit()
    world.notes()
    world.git("checkout", "-q", "main")
    assert rules(world) == [("Use pdm", "local")]


@pytest.mark.parametrize("name", ["sign-all-tags.md", "{stem} copy.md"])
def test_a_file_that_was_copied_as_a_template_takes_neither_the_id_nor_the_copy(world, name):
    world.git("checkout", "-q", "-b", "rules")
    path = file_of(world, note_id := remember(world, "Use uv"))
    text = path.read_text().replace("Use uv", "Sign all tags")
    path.with_name(name.format(stem=path.stem)).write_text(text)
    assert (file_of(world, note_id), len(world.notes())) == (path, 2)
    world.commit()
    world.git("checkout", "-q", "main")
    assert rules(world) == [("Use uv", "local")]


@pytest.mark.parametrize(
    ("stem", "note_id"),
    [
        (ID, ID),
        (f"{ID}-use-uv", ID),
        (f"{ID}-只用-uv", ID),
        ("MEM-001-use-uv", "MEM-001-use-uv"),
        ("MEM-202401-use-uv", "MEM-202401-use-uv"),
    ],
)
def test_a_file_without_an_id_key_has_the_id_in_its_name(world, stem, note_id):
    path = world.file(world.project / f"{stem}.md", "Use uv.\n")
    world.cli("forget", note_id)
    lose_the_cache(world)
    assert [(note["id"], note["path"]) for note in world.notes("--all")] == [(note_id, str(path))]


def test_a_new_file_begins_with_its_gist_and_has_a_line_for_each_key(world):
    payload = MONEY.payload(
        gist="Money is integer cents",
        title="Money is integer cents.",
        when_to_load=["Adding a price", "Rounding"],
        paths=["billing/**", "*.{sql,py}"],
        timing="pre",
        confidence=0.85,
    )
    (note,) = world.write(payload)
    path = file_of(world, note["id"])
    _, front, body = path.read_text().split("---\n")

    assert path.name == f"{note['id']}-money-is-integer-cents.md"
    keys = [line.partition(":")[0] for line in front.splitlines()]
    assert keys == ["gist", "gist_for", "id", "source", "updated_at", "when_to_load", "paths"]
    assert body.startswith(f"\n# One-liner\n\n{MONEY.rule}\n")


@given(st.lists(lines, min_size=1, max_size=3), st.lists(st.text(min_size=1), min_size=1))
def test_any_list_survives_being_written_on_one_line(texts, patterns):
    note = Note("Use uv.", paths=texts, tags=texts, triggers={"added": texts})
    assert parse(render(note)) == note
    note.triggers = {"added": [pattern for pattern in patterns if pattern.isprintable()] or ["a"]}
    assert parse(render(note)) == note


TIGHT = """---
paths:
- a/**
tags: [x]
---
## One-liner
Use uv.


## When to load
- Installing
## Evidence
- "uv"
"""


@pytest.mark.parametrize(
    ("fields", "old", "new"),
    [
        ({"one_liner": "Use pdm."}, "Use uv.", "Use pdm."),
        ({"paths": ["a/**", "b/**"]}, "- a/**\n", "- a/**\n- b/**\n"),
        ({"tags": ["x", "y"]}, "[x]", "[x, y]"),
        ({"when_to_load": ["Installing", "Locking"]}, "Installing\n", "Installing\n- Locking\n"),
        ({"examples": ["add it"]}, '"uv"\n', '"uv"\n\n## Example requests\n\n- add it\n'),
    ],
)
def test_a_change_leaves_the_rest_of_a_file_as_it_was_laid_out(fields, old, new):
    assert render(replace(parse(TIGHT), **fields), TIGHT) == TIGHT.replace(old, new)
