"""How people really say things, how rules meet, and how models really answer."""

import json
from dataclasses import replace

import pytest

from lingxi_hooks.learn.adjudicate import Adjudication
from lingxi_hooks.llm import answers
from tests.hosts.test_transcripts import QUESTIONS
from tests.learn.test_judgment import learn, rules
from tests.learn.test_upkeep import inbox
from tests.support.teacher import MONEY, PYTEST, UTC, Lesson, Teacher
from tests.support.transcripts import transcript

NARROW = Lesson(
    "invoice totals are whole cents",
    "Keep invoice totals in cents.",
    ["print the invoice"],
    note={
        "paths": ["billing/**"],
        "counter_signals": ["exchange rates"],
        "triggers": [{"kind": "added", "pattern": "float", "fires_on": "float(x)"}],
    },
)
REFUNDS = Lesson("refunds are whole cents too", "Keep refunds in cents.", ["refund an order"])
WIDE = replace(MONEY, amends=[NARROW.rule, REFUNDS.rule])


class Altering(Teacher):
    """Passes its answers of one purpose through a function."""

    def __init__(self, purpose, alter, *lessons):
        super().__init__(*lessons)
        self.purpose, self.alter = purpose, alter

    def __call__(self, purpose, data):
        answer = super().__call__(purpose, data)
        return self.alter(answer) if purpose == self.purpose else answer


def with_each_candidate(**fields):
    return lambda answer: {"candidates": [one | fields for one in answer["candidates"]]}


@pytest.mark.parametrize("acceptance", ["go ahead", "option 1", "ja, mach das so"])
def test_adjudication_sees_the_proposal_that_was_accepted(world, model, host, acceptance):
    proposal = f"{'So far. ' * 40}I suggest integer cents throughout.{' That is all.' * 40}"
    model.model = Teacher(replace(MONEY, quote=acceptance))

    learn(world, "add totals", ("assistant", proposal), acceptance, host=host)

    (said,) = dict(model.own)["adjudicate"]["candidates"][0]["said"]
    assert (said["assistant"], said["human"]) == (proposal, acceptance)


def test_a_rule_put_as_a_question_is_sent_and_can_be_its_evidence(world, model):
    model.model = Teacher(asked := replace(UTC, quote="aren't our timestamps always utc?"))
    learn(world, asked.quote)
    assert [note["evidence"] for note in world.notes()] == [[asked.quote]]


@pytest.mark.parametrize("request_", ["add this to AGENTS.md", "memorize this", "merk dir das"])
def test_a_request_to_remember_in_any_words_needs_no_value_score(world, model, request_):
    lesson = replace(MONEY, quote=request_, score=0, verdict={"design_detail": True})
    model.model = Altering("extract", with_each_candidate(asks_to_remember=True), lesson)

    learn(world, "add totals", ("assistant", MONEY.rule), request_)

    assert [(note["one_liner"], note["source"]) for note in world.notes()] == [
        (MONEY.rule, "remember")
    ]


def test_a_menus_options_do_not_overwrite_what_was_turned_down(world, model):
    lesson = Lesson("Postgres", "Keep state in Postgres.")
    model.model = Altering("extract", with_each_candidate(alternatives=["A file"]), lesson)
    world.cli("distill", "--transcript", QUESTIONS)
    assert [note["alternatives"] for note in world.notes()] == [["A file"]]


def test_one_features_design_is_no_rule_however_it_scores(world, model):
    model.model = Teacher(replace(MONEY, verdict={"design_detail": True}))
    learn(world, MONEY.quote)
    assert world.notes("--all") == []
    assert "one feature's design" in world.cli("log").out


def test_a_wider_rule_rewords_the_narrower_note_which_loses_nothing(world, model):
    model.model = Teacher(NARROW, WIDE)
    learn(world, NARROW.quote, hours_ago=9)
    (before,) = world.notes()

    learn(world, WIDE.quote)

    (note,) = world.notes("--all")
    assert (note["id"], note["one_liner"], note["paths"]) == (before["id"], WIDE.rule, [])
    assert note["evidence"] == [NARROW.quote, WIDE.quote]
    assert note["examples"] == NARROW.examples + WIDE.examples
    assert (note["counter_signals"], note["triggers"]) == (["exchange rates"], {"added": ["float"]})
    assert f"was: {NARROW.rule}" in world.cli("history", note["id"]).out
    assert dict(model.own)["adjudicate"]["candidates"][0]["notes"][0]["one_liner"] == NARROW.rule


def test_a_narrower_restatement_does_not_replace_the_wider_wording(world, model):
    model.model = Teacher(MONEY, replace(NARROW, restates=MONEY.rule))
    learn(world, MONEY.quote, hours_ago=9)
    learn(world, NARROW.quote)
    assert [(note["one_liner"], note["paths"]) for note in world.notes()] == [(MONEY.rule, [])]


def test_a_rule_that_covers_two_notes_makes_one_of_them(world, model):
    model.model = Teacher(NARROW, REFUNDS, WIDE)
    learn(world, NARROW.quote, REFUNDS.quote, hours_ago=9)

    learn(world, WIDE.quote)

    (note,) = world.notes()
    assert note["one_liner"] == WIDE.rule
    assert set(note["evidence"]) == {NARROW.quote, REFUNDS.quote, WIDE.quote}
    assert {*NARROW.examples, *REFUNDS.examples} < set(note["examples"])


def test_a_new_name_reaches_each_of_the_notes_that_used_the_old_one(world, model):
    class Renaming(Teacher):
        def group(self, data):
            return {
                "groups": [{"new": [1], "notes": [n], "bearing": "amends"} for n in data["notes"]]
            }

        def adjudicate(self, data):
            answer = super().adjudicate(data)
            for verdict, candidate in zip(answer["verdicts"], data["candidates"], strict=True):
                old = candidate["notes"][0]["one_liner"]
                verdict["note"]["one_liner"] = old.replace("cents", "minor units")
            return answer

    model.model = Teacher(NARROW, REFUNDS)
    learn(world, NARROW.quote, REFUNDS.quote, hours_ago=9)
    model.model = Renaming(renamed := Lesson("we call them minor units now", "Say minor units."))

    learn(world, renamed.quote)

    assert sorted(rules(world)) == [
        "Keep invoice totals in minor units.",
        "Keep refunds in minor units.",
    ]


@pytest.mark.parametrize("scope", ["project", "local"])
def test_the_users_own_note_is_amended_beside_its_file_and_that_can_be_undone(world, model, scope):
    world.cli("remember", NARROW.rule, "--scope", scope, "--forbid", r"\bfloat\(")
    world.commit()
    model.model = Teacher(WIDE)

    learn(world, WIDE.quote, hours_ago=-0.01)

    (note,) = world.notes()
    assert (note["one_liner"], note["check"]["forbid"]) == (WIDE.rule, r"\bfloat\(")
    assert world.git("status", "--porcelain") == ""
    world.cli("inbox", "--reject", note["id"])
    assert rules(world) == [NARROW.rule]


def test_an_amendment_lifts_no_block(world, model):
    world.note("MEM-1", NARROW.rule, check={"forbid": r"\bfloat\(", "mode": "block"})
    model.model = Teacher(WIDE)
    learn(world, WIDE.quote)
    assert rules(world) == [NARROW.rule]
    assert any("only you can do" in reason for reason in inbox(world).values())


def test_a_reversal_of_two_notes_supersedes_both(world, model):
    world.note("MEM-1", "Write tests with nose.")
    world.note("MEM-2", "Name test classes for nose.")
    both = {"groups": [{"new": [1], "notes": [1, 2, 99], "bearing": "reverses"}]}
    model.model = Altering("group", lambda answer: both, PYTEST)
    learn(world, PYTEST.quote)
    assert rules(world) == [PYTEST.rule]


@pytest.mark.parametrize(
    "fault",
    [
        {"paths": ["src/[z-a]", "!", "src/**"]},
        {"kind": "Anti-Pattern", "timing": "POST"},
        {"kind": "whim", "layer": None},
        {"triggers": [{"kind": "sometimes", "pattern": "a", "fires_on": "a"}]},
        {"check": {"forbid": "("}},
    ],
    ids=str,
)
def test_a_bad_part_of_one_note_costs_only_that_part(world, model, fault):
    model.model = Teacher(MONEY, replace(UTC, note=fault), PYTEST)
    learn(world, MONEY.quote, UTC.quote, PYTEST.quote)
    assert sorted(rules(world)) == sorted([MONEY.rule, UTC.rule, PYTEST.rule])


@pytest.mark.parametrize("fault", [{"note": {"one_liner": ""}}, {"verdict": {"value_scores": 9}}])
def test_a_note_that_cannot_be_used_keeps_no_other_from_being_stored(world, model, fault):
    model.model = Teacher(MONEY, replace(UTC, **fault), PYTEST)
    path = transcript(world, MONEY.quote, UTC.quote, PYTEST.quote)

    world.cli("distill", "--transcript", path, code=1)

    assert sorted(rules(world)) == sorted([MONEY.rule, PYTEST.rule])
    model.model = Teacher(UTC)
    world.cli("distill", "--transcript", path)
    assert len(rules(world)) == 3


@pytest.mark.parametrize(
    "around", ["<think>Is it {a} rule?</think>\n%s", "Hm.</think>```json\n%s\n```", "```\n%s```"]
)
def test_an_answer_is_found_after_the_models_thinking(world, model, around):
    teacher = model.model
    model.model = lambda *asked: around % json.dumps(teacher(*asked))
    learn(world, MONEY.quote)
    assert rules(world) == [MONEY.rule]


def test_a_choice_in_another_spelling_is_that_choice():
    lesson = replace(MONEY, score="3", note={"kind": "Anti-Pattern", "layer": "l0+l1"})
    answer = Teacher(lesson).adjudicate(
        {"candidates": [{"candidate": 1, "evidence": [MONEY.quote]}]}
    )
    (verdict,) = answers.parse(json.dumps(answer), Adjudication).verdicts
    assert (verdict.note.kind, verdict.note.layer) == ("anti_pattern", "L0+L1")
    assert verdict.value_scores.stability == 3


@pytest.mark.parametrize(
    "word", ["danke", "Merci !", "спасибо", "gracias 🙏", "ありがとう", "감사합니다"]
)
def test_a_lone_word_in_any_language_costs_no_call(world, model, word):
    learn(world, word)
    assert model.own == []


def test_each_rule_stays_in_the_repository_where_it_was_said(world, model, host):
    blog = world.folder / "blog"
    world.git("init", "-q", blog)
    path = transcript(world, MONEY.quote, ("moved", blog), UTC.quote, host=host, session="s1")
    for repository in (world.repo, blog):
        world.hook("SessionEnd", host, cwd=repository, transcript_path=str(path))
        world.cli("distill", cwd=repository)

    assert rules(world) == [MONEY.rule]
    assert [note["one_liner"] for note in world.notes(cwd=blog)] == [UTC.rule]
