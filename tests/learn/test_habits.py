"""What the user keeps asking for becomes a rule, and a repeat makes the rule better."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.learn.run import Run
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Lesson as OpenLesson
from lingxi_hooks.state.sightings import Lessons, Sighting, in_order
from tests.learn.test_judgment import learn, rules
from tests.learn.test_upkeep import inbox
from tests.support.agent import Agent
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, WANTS_TESTS, Lesson, Teacher
from tests.support.transcripts import transcript

RULE = ASKS_FOR_TESTS.rule
LINT = Lesson("the linter is unhappy again", "Run ruff before you finish.", line="Run the linter")
PASTED = '<pasted_content id="1">F401 unused import</pasted_content id="1">'


@pytest.fixture(autouse=True)
def teacher(model):
    model.model = Teacher(ASKS_FOR_TESTS, WANTS_TESTS, LINT, MONEY)


def the_note(world):
    (note,) = Store(world.place).notes.values()
    return note


def twice(world, *turns):
    for hours in (9, 8):
        learn(world, *turns, hours_ago=hours)


def test_a_question_in_two_conversations_on_two_hosts_becomes_a_rule(world, model):
    learn(world, "add refunds", ASKS_FOR_TESTS.quote, hours_ago=9)
    assert (world.notes("--all"), Agent(world).start()) == ([], "")

    learn(world, "add coupons", WANTS_TESTS.quote, host="codex")

    (note,) = world.notes()
    assert note["evidence"] == [ASKS_FOR_TESTS.quote, WANTS_TESTS.quote]
    assert (note["one_liner"], note["scope"], note["confidence"]) == (RULE, "local", 0.95)
    assert model.purposes == ["extract", "extract", "group", "adjudicate"]
    assert Lessons.read(world.place).lessons == {}
    agent = Agent(world, "s2")
    agent.writes("src/coupons.py")
    assert RULE in agent.is_held("git commit -m coupons")


def test_to_ask_again_in_the_same_conversation_makes_no_habit(world):
    learn(world, LINT.quote, ASKS_FOR_TESTS.quote, session="one")
    learn(world, LINT.quote, ASKS_FOR_TESTS.quote, WANTS_TESTS.quote, session="one")
    assert world.notes("--all") == []
    assert len(Lessons.read(world.place).lessons) == 2


def test_extraction_is_asked_the_same_whatever_is_stored(world, model):
    world.note("MEM-1", MONEY.rule)
    for _ in range(3):
        learn(world, "add refunds", ASKS_FOR_TESTS.quote)
    first, *others = (data for purpose, data in model.own if purpose == "extract")
    assert others == [first, first]


def test_a_sighting_that_the_human_did_not_type_is_dropped(world, model):
    model.model = Teacher(LINT, reckless=True)
    twice(world, "add refunds", ("assistant", LINT.quote), ("tool", LINT.quote), "and coupons")
    assert (model.purposes, world.notes("--all")) == (["extract", "extract"], [])


def test_a_stated_rule_takes_in_the_earlier_sightings(world, model):
    stated = replace(LINT, quote="always lint before you finish", line="")
    model.model = Teacher(LINT, stated)
    learn(world, LINT.quote, hours_ago=9)
    learn(world, stated.quote)
    assert [one.quotes for one in the_note(world).overlay.sightings] == [
        [LINT.quote],
        [stated.quote],
    ]


class SeesPastes(Teacher):
    def extract(self, data):
        pastes = [turn for turn in data["turns"] if "assistant_after" in turn]
        sightings = [{"line": LINT.line, "quote": turn["human"]} for turn in pastes]
        answer = super().extract(data)
        return answer | {"sightings": answer["sightings"] + sightings}


@pytest.mark.parametrize("has_words", [True, False])
def test_a_pasted_failure_counts_but_is_neither_sent_nor_evidence(world, model, has_words):
    model.model = SeesPastes(LINT)
    pasting = ("add refunds", PASTED, ("assistant", "That is a lint error."))
    learn(world, *pasting, hours_ago=9)

    learn(world, *([LINT.quote] if has_words else pasting))

    assert "F401" not in str(model.own) + world.stored_text()
    assert the_note(world).evidence == ([LINT.quote] if has_words else [])
    assert rules(world) == ([LINT.rule] if has_words else [])
    assert has_words or "what you pasted" in inbox(world)[the_note(world).id]


PUSH_CHECK = {"require_command": "^git push", "violating": "ls", "passing": "git push"}


@pytest.mark.parametrize("autonomy", ["local", "publish"])
@pytest.mark.parametrize(
    "how", [{"verdict": {"acts_unasked": True}}, {"note": {"check": PUSH_CHECK}}], ids=str
)
def test_a_step_that_users_keep_for_themselves_waits_for_their_word(world, model, how, autonomy):
    push = Lesson("now push the branch", "Push after every change.", line="Push", **how)
    model.model = Teacher(push)
    world.configure(autonomy=autonomy)
    twice(world, push.quote + " upstream")
    twice(world, push.quote + " upstream")

    assert (world.notes(), model.purposes.count("adjudicate")) == ([], 1)
    ((name, reason),) = inbox(world).items()
    assert "only you can allow" in reason
    world.cli("inbox", "--keep", name)
    assert rules(world) == [push.rule]


def test_an_active_note_is_not_reworded_into_such_a_step(world, model):
    twice(world, LINT.quote)
    pushing = replace(LINT, rule="Run ruff, then push.", amends=[LINT.rule])
    model.model = Teacher(replace(pushing, verdict={"acts_unasked": True}))
    learn(world, LINT.quote)
    assert rules(world) == [LINT.rule]


def test_a_rejected_habit_stays_rejected_and_costs_no_adjudication(world, model):
    twice(world, LINT.quote)
    world.cli("inbox", "--reject", the_note(world).id)
    twice(world, LINT.quote)
    assert (world.notes(), model.purposes.count("adjudicate")) == ([], 1)


def test_a_habit_that_was_turned_down_is_tried_again_at_twice_the_conversations(world, model):
    model.model = Teacher(replace(LINT, score=1))
    asked = []
    for _ in range(8):
        learn(world, LINT.quote)
        asked.append(model.purposes.count("adjudicate"))
    assert asked == [0, 1, 1, 2, 2, 2, 2, 3]


def test_one_sighting_reverses_no_rule_and_a_habit_does(world, model):
    world.note("MEM-1", "Leave linting to the server.")
    model.model = Teacher(replace(LINT, reverses="Leave linting to the server."))
    learn(world, LINT.quote, hours_ago=9)
    assert rules(world) == ["Leave linting to the server."]
    learn(world, LINT.quote)
    assert rules(world) == [LINT.rule]


def test_to_ask_in_advance_is_recorded_but_is_no_failure_of_the_note(world, model):
    twice(world, LINT.quote)
    model.model = Teacher(replace(LINT, is_correction=False))
    learn(world, LINT.quote)
    overlay = the_note(world).overlay
    assert (len(overlay.sightings), overlay.missed, overlay.ignored) == (3, [], [])
    assert model.purposes.count("adjudicate") == 1


class Overlooking(Teacher):
    """Its grouping sees no note."""

    def group(self, data):
        return super().group(data | {"notes": {}})


def repeats_in_status(world):
    return sum(week["repeated"] for week in world.cli("status", "--json").json["weeks"])


def test_a_repeat_that_only_admission_recognises_is_counted(world, model):
    model.model = Overlooking(MONEY)
    learn(world, "add totals", MONEY.quote, hours_ago=9)
    examples = the_note(world).examples
    learn(world, "let people tip the courier", MONEY.quote, session="unaware", hours_ago=0)
    assert world.brief(MONEY.examples[0], session="told")
    learn(world, MONEY.examples[0], MONEY.quote, session="told", hours_ago=0)

    note = the_note(world)
    assert (note.overlay.missed, note.overlay.ignored) == (["unaware"], ["told"])
    assert (note.examples, note.overlay.sharpened) == (examples, [])
    assert repeats_in_status(world) == 2


@pytest.mark.parametrize("later", [Overlooking, Teacher])
def test_a_repeat_that_was_kept_as_a_lesson_is_counted_when_it_joins_the_note(world, model, later):
    world.cli("remember", LINT.rule)
    model.model = Overlooking(LINT)
    learn(world, LINT.quote, session="first", hours_ago=0)
    assert repeats_in_status(world) == 0
    model.model = later(LINT)
    learn(world, LINT.quote, session="second", hours_ago=0)
    assert the_note(world).overlay.missed == ["first", "second"]
    assert repeats_in_status(world) == 2


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_a_lesson_from_before_the_note_is_no_repeat(world, model, is_by_hand):
    learn(world, LINT.quote, session="before", hours_ago=9)
    if is_by_hand:
        world.note("MEM-1", LINT.rule)
    else:
        world.cli("remember", LINT.rule)
    learn(world, LINT.quote, session="after", hours_ago=0)
    overlay = the_note(world).overlay
    assert (len(overlay.sightings), overlay.missed) == (2, ["after"])


BEFORE_A_COMMIT = {"kind": "command", "pattern": "^git commit", "fires_on": "git commit -m a"}


def test_a_repeat_sharpens_the_note_and_the_user_is_asked_only_when_that_has_not_helped(
    world, model
):
    model.model = Teacher(replace(LINT, note={"paths": ["src/**"]}))
    twice(world, LINT.quote)
    name = the_note(world).id
    note = {"paths": ["src/**"], "triggers": [BEFORE_A_COMMIT]}
    sharper = replace(LINT, rule="Run ruff before every commit.", restates=LINT.rule, note=note)
    model.model = Teacher(sharper)
    asks = []
    for session in "abc":
        assert name in Agent(world, session).writes("src/a.py")
        learn(world, LINT.quote, session=session)
        asks.append("ineffective" in inbox(world)[name])

    assert asks == [False, False, True]
    assert sharper.rule in Agent(world, "later").is_held("git commit -m a")
    assert f"was: {LINT.rule}" in world.cli("history", name).out
    assert model.purposes.count("adjudicate") == 3


def test_a_further_step_joins_the_note_however_often_that_was_sharpened(world, model):
    twice(world, LINT.quote)
    twice(world, LINT.quote)
    wider = Lesson("lint and types are red", "Run ruff and mypy.", line="Types", amends=[LINT.rule])
    model.model = Teacher(wider)
    learn(world, wider.quote)
    assert rules(world) == [wider.rule]


def test_once_it_had_to_be_repeated_a_note_no_longer_waits_for_its_added_lines(world, model):
    added = {"kind": "added", "pattern": "^import", "fires_on": "import os"}
    model.model = Teacher(replace(LINT, note={"paths": ["src/**"], "triggers": [added]}))
    twice(world, LINT.quote)
    assert LINT.rule not in Agent(world, "a").writes("src/a.py")
    learn(world, LINT.quote, hours_ago=-0.01)
    assert LINT.rule in Agent(world, "b").writes("src/a.py")


def test_a_repeat_gives_the_teams_note_a_moment_and_leaves_its_file_and_words(world, model):
    world.note("MEM-1", "Keep the linter happy.")
    world.commit()
    note = {"triggers": [BEFORE_A_COMMIT]}
    model.model = Teacher(replace(LINT, restates="Keep the linter happy.", note=note))

    learn(world, LINT.quote)

    assert "Keep the linter happy." in Agent(world).is_held("git commit -m a")
    assert world.git("status", "--porcelain") == ""


def test_while_a_conversation_goes_on_its_sightings_wait_and_cost_no_further_call(world, model):
    learn(world, ASKS_FOR_TESTS.quote)
    path = transcript(world, "add coupons", WANTS_TESTS.quote, hours_ago=0, session="s1")
    world.hook("SessionStart", transcript_path=str(path))

    Run(Store(world.place)).distill([path])
    assert model.purposes == ["extract", "extract"]

    world.hook("SessionEnd", transcript_path=str(path))
    world.cli("distill")
    assert (rules(world), model.purposes.count("extract")) == ([RULE], 2)


def test_a_year_of_sightings_stays_bounded_and_so_does_the_request(world, model):
    def lesson(number):
        context = {"human": "h" * 1500, "assistant": "a" * 1400, "did_after": ["x" * 120] * 12}
        times = range(400 if number == 3000 else 1)
        seen = [Sighting(conversation=f"c{n}", at=number + n, **context) for n in times]
        return OpenLesson(line=f"Mind the thing number {number}", sightings=seen)

    world.place.prepare()
    lessons = {str(number): lesson(number) for number in range(3650)}
    lessons["3360"].line = LINT.line
    Lessons(lessons=lessons).save(world.place)

    learn(world, LINT.quote)

    assert (world.state / "sightings.json").stat().st_size < 1_500_000
    assert len(dict(model.own)["group"]["earlier"]) <= 80
    assert rules(world) == [LINT.rule], "an old lesson is found by its words"


sightings = st.builds(
    Sighting,
    conversation=st.sampled_from("ab"),
    at=st.integers(0, 3),
    quotes=st.lists(st.sampled_from("xy"), max_size=1),
)


@given(st.lists(sightings), st.lists(sightings))
def test_sightings_join_in_any_order_and_any_number_of_times(first, second):
    joined = in_order(first, second)
    assert joined == in_order(second, first) == in_order(joined, second)
    assert all(one in joined for one in first + second)
