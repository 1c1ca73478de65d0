"""What was held back, rejected or taken back stays so, and costs no other rule anything."""

import os
import time
from dataclasses import replace

import pytest

from lingxi_hooks.memory.store import Store
from lingxi_hooks.worker import work
from tests.learn.test_habits import BEFORE_A_COMMIT, LINT, PUSH_CHECK, the_note, twice
from tests.learn.test_judgment import learn, rules
from tests.learn.test_real_talk import Altering
from tests.learn.test_upkeep import inbox
from tests.learn.test_waking import Talk
from tests.support.teacher import MONEY, Lesson, Teacher
from tests.support.transcripts import transcript

PUSH = Lesson(
    "now lint and push the branch",
    "Run ruff and push after every change.",
    line="Lint and push",
    verdict={"acts_unasked": True},
    note={"check": PUSH_CHECK, "paths": ["src/**"], "timing": "post"},
)
ONLY_LINT = Lesson("always run ruff when done", LINT.rule, amends=[PUSH.rule])
LEAVE_IT = Lesson("never run the linter locally", "Leave linting to CI.")


def checks(world):
    return [note.check for note in Store(world.place).active()]


def hold_the_push(world, model, *, rejected=False):
    model.model = Teacher(PUSH)
    twice(world, "add refunds", PUSH.quote, ("ran", "git push"))
    (name,) = inbox(world)
    if rejected:
        world.cli("inbox", "--reject", name)


@pytest.mark.parametrize("rejected", [False, True])
def test_a_harmless_rule_that_meets_a_held_one_is_learned_without_its_check(world, model, rejected):
    hold_the_push(world, model, rejected=rejected)
    model.model = Teacher(ONLY_LINT)
    learn(world, ONLY_LINT.quote)
    assert (rules(world), checks(world)) == ([LINT.rule], [{}])


@pytest.mark.parametrize("rejected", [False, True])
def test_a_merge_takes_nothing_from_a_note_that_is_not_active(world, model, rejected):
    hold_the_push(world, model, rejected=rejected)
    model.model = Teacher(LINT)
    twice(world, LINT.quote)
    wider = replace(LINT, rule="Run ruff on all files.", amends=[LINT.rule, PUSH.rule])
    model.model = Teacher(wider)
    learn(world, LINT.quote)
    assert (rules(world), checks(world)) == ([wider.rule], [{}])


@pytest.mark.parametrize("ran", ["git push origin main", "pytest"])
@pytest.mark.parametrize("required", ["git push origin", "git commit -m", "git push"])
def test_code_knows_a_kept_step_in_any_form_even_where_the_check_is_dropped(
    world, model, required, ran
):
    check = {"require_command": f"^{required}", "violating": "ls", "passing": f"{required} x"}
    model.model = Teacher(replace(PUSH, verdict={}, note={"check": check}))
    twice(world, "add refunds", PUSH.quote, ("ran", ran))
    assert (rules(world), len(inbox(world))) == ([], 1)


def test_a_stated_amendment_with_a_kept_step_waits_beside_the_note(world, model):
    model.model = Teacher(LINT)
    twice(world, LINT.quote)
    said = Lesson("always commit once ruff passes", "Run ruff, then commit.", amends=[LINT.rule])
    model.model = Teacher(replace(said, verdict={"acts_unasked": True}))

    learn(world, said.quote)

    assert rules(world) == [LINT.rule]
    (name,) = (name for name, reason in inbox(world).items() if "only you" in reason)
    world.cli("inbox", "--keep", name)
    assert rules(world) == [said.rule]


def test_someone_elses_words_may_give_a_note_a_moment_but_no_new_words(world, model):
    learn(world, MONEY.quote, hours_ago=9)
    theirs = Lesson(
        "floats are fine for small amounts",
        "Use integer cents, but floats for small amounts.",
        line="Floats for small amounts",
        amends=[MONEY.rule],
        note={"triggers": [BEFORE_A_COMMIT]},
    )
    model.model = Teacher(theirs)
    learn(world, "add refunds", f"what do you make of this review\n> {theirs.quote}")
    note = the_note(world)
    assert (note.one_liner, note.triggers) == (MONEY.rule, {"command": ["^git commit"]})


def test_a_second_amendment_is_written_from_the_first(world, model):
    learn(world, MONEY.quote, hours_ago=9)
    rates = Lesson("tax rates are always integers too", "Keep rates whole.", amends=[MONEY.rule])
    units = Lesson("cents are minor units from now on", "Keep units whole.", amends=[MONEY.rule])
    model.model = Teacher(rates, units)

    learn(world, rates.quote, units.quote)

    asked = [data["candidates"] for purpose, data in model.own if purpose == "adjudicate"]
    shown = [[one["notes"][0]["one_liner"] for one in cases] for cases in asked[1:]]
    assert shown == [[MONEY.rule], [rates.rule]]


def test_one_sighting_retires_no_note_of_the_teams(world, model):
    model.model = Teacher(LINT)
    twice(world, LINT.quote)
    world.note("MEM-1", theirs := "Type check with mypy, except in migrations.")
    wider = replace(LINT, rule="Run ruff and mypy.", amends=[LINT.rule, theirs])
    model.model = Teacher(wider)
    learn(world, LINT.quote)
    assert sorted(rules(world)) == [wider.rule, theirs]


def test_what_was_asked_before_a_rule_was_stated_does_not_count_against_it(world, model):
    model.model = Teacher(LINT, LEAVE_IT)
    learn(world, LINT.quote, hours_ago=900)
    learn(world, LEAVE_IT.quote, hours_ago=9)
    model.model = Teacher(replace(LINT, reverses=LEAVE_IT.rule))

    learn(world, LINT.quote, hours_ago=8)
    assert rules(world) == [LEAVE_IT.rule]

    learn(world, LINT.quote)
    assert rules(world) == [LINT.rule]


def test_the_undo_of_a_rule_restores_no_rejected_note(world, model):
    model.model = Teacher(LINT)
    twice(world, LINT.quote)
    world.cli("inbox", "--reject", the_note(world).id)
    model.model = Teacher(replace(LEAVE_IT, reverses=LINT.rule))
    learn(world, LEAVE_IT.quote)
    message = world.hook("SessionStart")["systemMessage"]
    assert LEAVE_IT.rule in message
    assert "restore" not in message


class Retracting(Teacher):
    WORDS = ("scratch that, I was wrong about it", "never mind")

    def extract(self, data):
        retractions = [
            {"id": int(earlier["id"]), "evidence": turn["human"]}
            for turn in data["turns"]
            if turn["human"] in self.WORDS
            for earlier in data["earlier"]
        ]
        return super().extract(data) | {"retractions": retractions}


@pytest.mark.parametrize("words", Retracting.WORDS)
@pytest.mark.parametrize("was_sighted", [False, True])
def test_a_rule_that_was_learned_at_once_can_be_taken_back(world, model, was_sighted, words):
    stated = replace(LINT, quote="always lint before you finish", line="")
    model.model = Retracting(LINT, stated)
    if was_sighted:
        learn(world, LINT.quote, hours_ago=9)
    talk = Talk(world)
    talk.turn(stated.quote)
    work(world.place, "claude")
    assert rules(world) == [LINT.rule]

    talk.turn(words)
    talk.event("SessionEnd")
    work(world.place, "claude")

    assert rules(world) == []


def test_a_restored_note_is_not_taken_back_a_second_time(world, model):
    model.model = Retracting(MONEY, LINT)
    talk = Talk(world)
    talk.turn(MONEY.quote)
    work(world.place, "claude")
    talk.turn(Retracting.WORDS[0])
    talk.turn(f"never again: {LINT.quote}")
    work(world.place, "claude")
    assert rules(world) == []

    world.cli("restore", the_note(world).id)
    talk.event("SessionEnd")
    work(world.place, "claude")

    assert rules(world) == [MONEY.rule]


def test_a_fork_of_an_unfinished_job_is_not_read_again_and_makes_no_habit(world, model):
    world.note("MEM-1", "Keep the changelog.")
    model.model = Teacher(LINT)
    world.configure(max_calls_per_run=1)
    path = transcript(world, "add refunds", LINT.quote, session="one", hours_ago=3)
    work(world.place, "claude")
    fork = path.with_name("two.jsonl")
    fork.write_text(path.read_text().replace('"sessionId": "one"', '"sessionId": "two"'))
    os.utime(fork, (time.time() - 7200,) * 2)

    world.configure(max_calls_per_run=20)
    world.cli("distill")

    assert (model.purposes.count("extract"), rules(world)) == (1, ["Keep the changelog."])


def test_a_lone_bad_sighting_costs_no_candidate(world, model):
    bad = {"sightings": [{"line": "Lint", "quote": None}]}
    model.model = Altering("extract", lambda answer: answer | bad, MONEY)
    learn(world, MONEY.quote)
    assert rules(world) == [MONEY.rule]


def test_one_path_in_place_of_a_list_still_limits_the_check(world, model):
    check = {"forbid": r"float\(", "violating": "float(x)", "passing": "int(x)"}
    model.model = Teacher(replace(MONEY, note={"paths": "billing/**", "check": check}))
    learn(world, MONEY.quote)
    assert (the_note(world).paths, the_note(world).check["forbid"]) == (["billing/**"], r"float\(")
