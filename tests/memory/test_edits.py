"""What the user wrote is never dropped."""

from pathlib import Path

import pytest

from tests.support.looks import AGENT, file_of, on_edit, remember
from tests.support.teacher import MONEY

BY_HAND = """
# Decision / Preference

The ledger is *exact*.

# Does not apply

<!-- agreed with finance -->
* Exchange rates

# Links

See the wiki.
"""


def append(note, text):
    with open(note["path"], "a") as file:
        file.write(text)


@pytest.mark.parametrize("first", [MONEY.quote, MONEY.rule])
@pytest.mark.parametrize("by", [AGENT, {}], ids=["agent", "user"])
def test_sections_added_by_hand_survive_a_restatement_that_brings_its_own(world, first, by):
    remember(world, first)
    (note,) = world.notes()
    append(note, BY_HAND)
    world.brief(f"/remember {first}")
    more = {"rationale": "Floats drift.", "counter_signals": ["Ratios"], "tags": ["money"]}

    world.write(MONEY.payload(evidence=first, **more), **by)

    (note,) = world.notes()
    text = Path(note["path"]).read_text()
    assert all(line in text for line in BY_HAND.splitlines())
    assert (note["one_liner"], note["examples"]) == (MONEY.rule, MONEY.examples)
    assert ("Ratios" in note["counter_signals"], note["tags"]) == (True, ["money"])
    assert note["decision"] == "The ledger is *exact*.\n\nFloats drift."


def test_a_rule_reworded_by_hand_is_not_written_over(world):
    path = file_of(world, remember(world, MONEY.quote))
    path.write_text(path.read_text().replace(MONEY.quote, "Cents, always.", 1))
    world.write(MONEY.payload())
    assert [note["one_liner"] for note in world.notes()] == ["Cents, always."]


def editor(world, script):
    """An editor that changes the draft, which is `$1`, while other things happen."""
    world.file(world.folder / "editor", script)
    return {"env": {"EDITOR": f"sh '{world.folder}/editor'"}}


def test_a_change_made_while_the_editor_is_open_is_merged(world):
    (note,) = world.write(MONEY.payload())
    meanwhile = f"lingxi remember '{MONEY.rule}' --forbid 'float\\(' --block"

    world.cli("edit", note["id"], **editor(world, f'{meanwhile}\nsed -i s/integer/whole/ "$1"'))

    assert "whole cents" in world.notes()[0]["one_liner"]
    assert on_edit(world, "float(x)") == "blocked"


def test_where_both_changed_one_line_both_are_kept_until_the_user_chooses(world):
    (note,) = world.write(MONEY.payload())
    path = file_of(world, note["id"])
    both = f"sed -i s/integer/their/ '{path}'\nsed -i s/integer/my/ \"$1\""

    assert "conflict" in world.cli("edit", note["id"], code=1, **editor(world, both)).err
    assert "their cents" in world.notes()[0]["one_liner"]

    mine = "sed -i '/^<<<<<<< /d; /^=======$/,/^>>>>>>> /d' \"$1\""
    world.cli("edit", note["id"], **editor(world, mine))
    assert "my cents" in world.notes()[0]["one_liner"]


def test_a_draft_outlives_a_later_change_to_its_note(world):
    (note,) = world.write(MONEY.payload())
    world.cli("edit", note["id"], code=1, **editor(world, 'sed -i s/integer/whole/ "$1"; false'))
    remember(world, MONEY.rule, "--always")

    world.cli("edit", note["id"], **editor(world, "true"))

    assert [("whole" in note["one_liner"], note["always"]) for note in world.notes()] == [
        (True, True)
    ]


@pytest.mark.parametrize(
    ("first", "second", "scopes"),
    [
        ("project", "personal", ["personal", "project"]),
        ("project", "local", ["local", "project"]),
        ("personal", "project", ["personal", "project"]),
        ("local", "personal", ["personal"]),
        ("local", "project", ["project"]),
        ("project", "share", ["share"]),
    ],
)
def test_a_restatement_gets_its_scope_and_takes_the_rule_from_nobody(world, first, second, scopes):
    for scope in (first, second, second):
        reply = world.cli("remember", "Use uv", "--scope", scope, "--json").json
        assert reply["scope"] == scope
    assert sorted(note["scope"] for note in world.notes()) == scopes
    assert bool(world.notes(cwd=world.bin)) == ("personal" in scopes)


def test_a_second_check_on_a_private_rule_stays_private(world):
    remember(world, "No floats", "--scope", "personal", "--forbid", "float")
    remember(world, "No floats", "--forbid", "double")
    assert [note["scope"] for note in world.notes()] == ["personal", "personal"]
