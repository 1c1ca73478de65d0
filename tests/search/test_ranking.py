import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.common import REPOSITORIES, add_note, notes_of, prompts_of
from benchmarks.quality import quality
from lingxi_hooks.memory.cache import discard_index
from lingxi_hooks.memory.store import Store
from lingxi_hooks.search.terms import Analyzer, words
from tests.support.teacher import MONEY, RELATED, UNRELATED, UTC

FITTED = REPOSITORIES[1]


@pytest.fixture
def notes(world):
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples)
    world.note("MEM-UTC", UTC.rule, UTC.examples)


def found(world, *arguments):
    return [note["id"] for note in world.cli("recall", *arguments, "--json").json]


def test_quality_on_a_fitted_repository_has_not_collapsed(world):
    for note in notes_of(FITTED):
        add_note(world, note)
    results = [
        (p, world.brief(p["prompt"], session=p["id"]))
        for p in prompts_of(FITTED)
        if "previous" not in p
    ]

    reached = quality(
        (prompt, [line[-4:-1] for line in brief.splitlines()[1:]]) for prompt, brief in results
    )

    assert reached.recall > 0.6
    assert reached.precision > 0.85
    assert reached.silence > 0.9
    assert not any(brief for prompt, brief in results if prompt["slice"] == "chatter")


@pytest.mark.parametrize(
    "prompt", ["add a dicsount to orders", "the invoce totall is off", "fix calculateSalesTax"]
)
def test_typos_and_identifiers(world, notes, prompt):
    assert found(world, prompt) == ["MEM-MONEY"]


def test_a_request_after_a_long_paste_is_heard(world, notes):
    log = "\n".join(f"worker {number} heartbeat ok" for number in range(3000))
    assert MONEY.rule in world.brief(
        f'<pasted_content id="1">{log}</pasted_content id="1">\n{MONEY.examples[1]}'
    )


def test_a_follow_up_leans_on_the_turn_before_and_a_new_topic_does_not(world, notes):
    assert found(world, "same for refunds") == []
    assert found(world, "same for refunds", "--previous", RELATED) == ["MEM-MONEY"]
    assert found(world, UNRELATED, "--previous", RELATED) == []


def test_explain_shows_each_signal(world, notes):
    text = world.cli("recall", RELATED, "--explain").out
    assert all(word in text for word in ("MEM-MONEY", "chosen", "discount", "coverage", "phrases"))


def test_explain_keeps_the_names_of_retired_signals_in_its_json(world, notes):
    signals = world.cli("recall", RELATED, "--explain", "--json").json[0]["signals"]
    assert [signals[name] for name in ("pasted_path", "question", "chore", "note_share")] == [0] * 4


def test_task_and_vet_each_favour_their_kinds(world):
    world.note(
        "MEM-LIMIT", "Keep exports under one megabyte.", ["export the report"], kind="constraint"
    )
    world.note(
        "MEM-TRAP", "Stream exports in small pieces.", ["export the report"], kind="anti_pattern"
    )

    assert found(world, "export the report", "--intent", "task") == ["MEM-LIMIT", "MEM-TRAP"]
    assert found(world, "export the report", "--intent", "vet") == ["MEM-TRAP", "MEM-LIMIT"]


def test_a_repository_may_tune_recall(world, notes):
    assert world.brief(RELATED)
    world.file(".lingxi/config.toml", "max_notes = 0")
    assert world.brief(RELATED, session="s2") == ""


def test_an_index_that_followed_many_changes_equals_a_new_one(world):

    chance, notes = random.Random(1), notes_of(FITTED)

    def content():
        db = Store(world.place).index.db
        rows = (
            "SELECT id, card, state, own, examples FROM notes JOIN rules USING (row, id) "
            "JOIN search ON abs(search.rowid) = row"
        )
        return sorted(db.execute(rows)), sorted(
            db.execute("SELECT term, notes FROM terms WHERE notes")
        )

    for _ in range(40):
        name, keys = f"MEM-{chance.randrange(8)}", {"supersedes": [f"MEM-{chance.randrange(16)}"]}
        path = add_note(
            world, chance.choice(notes), name, status=chance.choice(["active", "archived"]), **keys
        )
        if chance.random() < 0.3:
            path.unlink()
        followed = content()
    discard_index(world.place)

    assert content() == followed


@given(st.text())
def test_terms_are_safe_in_a_query(text):
    assert all(term and not set(term) & set('" \n\0') for term in Analyzer().terms(text))


@pytest.mark.parametrize(
    ("rule", "prompt"),
    [
        ("Database migrations must be reversible", "write a migration adding an email column"),
        ("Use pnpm, never npm", "install lodash with npm"),
    ],
)
def test_a_first_terse_note_is_found_by_one_telling_word(world, rule, prompt):
    world.cli("remember", rule)
    assert (world.brief(UNRELATED), rule in world.brief(prompt)) == ("", True)


def test_a_new_request_with_an_it_is_no_follow_up(world, notes):
    assert found(world, "push the logo up and get it merged", "--previous", RELATED) == []
    assert found(world, "undo it", "--previous", RELATED) == ["MEM-MONEY"]


@pytest.mark.parametrize("paths", [["*.go"], ["*"], ["**/*.{go,rs}"], ["docs/**", "*.go"]])
def test_a_file_type_alone_does_not_bring_a_note(world, paths):
    world.note("MEM-TYPE", "Wrap errors.", paths=paths)
    world.note("MEM-FOLDER", "Never log secrets.", paths=["vault/**"])
    assert found(world, "tidy vault/keys.go") == ["MEM-FOLDER"]


def test_a_file_that_many_notes_cover_singles_out_none(world):
    for thing in ("errors", "logs", "names", "imports", "locks"):
        world.note(f"MEM-{thing}", f"Mind the {thing}.", paths=["vault/**"])
    assert "paths match" not in world.cli("recall", "tidy vault/keys.go", "--explain").out


def test_plural_acronyms_and_numeronyms_are_one_word():
    assert words("PRs E2E HTTPServer") == ["prs", "e2e", "http", "server"]
