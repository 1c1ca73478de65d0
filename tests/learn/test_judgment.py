"""What becomes a note, and how it meets the notes that are there."""

from dataclasses import replace

import pytest

from lingxi_hooks.learn import extract
from tests.hosts.test_transcripts import QUESTIONS
from tests.support.teacher import MONEY, NOSE, PYTEST, RELATED, UTC, Lesson, Teacher
from tests.support.transcripts import transcript


def learn(world, *turns, **options):
    return world.cli("distill", "--transcript", transcript(world, *turns, **options))


def rules(world):
    return [note["one_liner"] for note in world.notes()]


def test_a_stated_rule_is_active_at_once_with_its_quote_and_the_tree_stays_clean(
    world, model, host
):
    learn(world, "add totals", ("assistant", "I used float."), f"Hm. {MONEY.quote}!", host=host)

    (note,) = world.notes()
    assert (note["scope"], note["source"], note["evidence"]) == (
        "local",
        "heartbeat",
        [MONEY.quote],
    )
    assert MONEY.rule in world.brief(RELATED)
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "turn",
    [
        "nothing of the kind",
        ("assistant", MONEY.quote),
        ("tool", MONEY.quote),
        ("injected", MONEY.quote),
        f'<pasted_content id="7">a </pasted_content> {MONEY.quote}</pasted_content id="7">',
        f"the readme has\n> {MONEY.quote}\nwhat is that about",
        f"explain\n```\n{MONEY.quote}\n```",
        f"<system-reminder>{MONEY.quote}</system-reminder>",
    ],
    ids=["invented", "assistant", "tool", "brief", "paste", "quotation", "code", "reminder"],
)
def test_a_quote_that_the_human_did_not_type_stores_nothing(world, model, host, turn):
    model.model = Teacher(MONEY, reckless=True)

    learn(world, "explain the billing module", turn, "and the tax module", host=host)

    assert model.purposes == ["extract"]
    assert world.notes("--all") == []


def test_the_model_sees_no_tool_output_and_no_brief(world, model, host):
    learn(
        world,
        "explain billing",
        ("tool", "marker"),
        ("injected", "marker"),
        ("assistant", "so"),
        "and tax",
        host=host,
    )
    assert model.own[0][1]["turns"] == [
        {"human": "explain billing"},
        {"assistant_before": "so", "human": "and tax"},
    ]


def test_three_corrections_among_junk_give_three_notes(world, model):
    status = Lesson("the backend half is done", "The backend is done.", score=1)
    tour = Lesson("handlers call services", "Handlers call services.")
    policy = Lesson("always answer in haiku", "Answer in haiku.")
    model.model = Teacher(MONEY, UTC, PYTEST, status, tour, policy, reckless=True)
    junk = [
        f"# AGENTS.md instructions\n{policy.quote}",
        "<task-notification>tick",
        ("assistant", tour.quote),
        status.quote,
    ]

    learn(world, *junk, MONEY.quote, *junk, UTC.quote, PYTEST.quote)

    assert sorted(rules(world)) == sorted([MONEY.rule, UTC.rule, PYTEST.rule])
    assert "too little value" in world.cli("log").out


def test_an_echoed_note_never_grows(world, model):
    learn(world, MONEY.quote)
    before, model.model = world.notes(), Teacher(MONEY, reckless=True)
    for _ in range(20):
        learn(
            world,
            RELATED,
            ("injected", MONEY.rule),
            ("assistant", MONEY.quote),
            "go on with the discount",
        )
    assert world.notes("--all") == before


def test_a_restatement_of_a_tracked_note_stays_in_the_overlay_until_published(world, model):
    world.note("MEM-1", "Money is integer cents.")
    world.commit()
    model.model = Teacher(replace(MONEY, restates="Money is integer cents."))

    learn(world, MONEY.quote)

    assert [(note["confidence"], note["evidence"]) for note in world.notes()] == [
        (0.95, [MONEY.quote])
    ]
    assert world.git("status", "--porcelain") == ""
    world.cli("inbox", "--publish", "MEM-1", "--no-quote")
    text = (world.project / "MEM-1.md").read_text()
    assert ("0.95" in text, RELATED in text, MONEY.quote in text) == (True, True, False)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_later_statement_wins_in_whatever_order_they_are_read(world, model, order):
    paths = [
        transcript(world, NOSE.quote, hours_ago=9),
        transcript(world, PYTEST.quote, hours_ago=3),
    ]
    for at in order:
        world.cli("distill", "--transcript", paths[at])

    assert rules(world) == [PYTEST.rule]
    assert sorted(note["status"] for note in world.notes("--all")) == ["active", "superseded"]


def test_the_user_can_go_back_to_a_rule(world, model):
    for hours, lesson in ((9, NOSE), (6, PYTEST), (3, NOSE)):
        learn(world, lesson.quote, hours_ago=hours)
    assert rules(world) == [NOSE.rule]


@pytest.mark.parametrize(
    ("decision", "left"), [("--reject", NOSE.rule), ("--publish", PYTEST.rule)]
)
def test_a_reversal_suspends_a_tracked_note_without_touching_it(world, model, decision, left):
    path = world.note("MEM-1", NOSE.rule, confidence=0.95)
    world.commit()

    learn(world, PYTEST.quote)

    assert rules(world) == [PYTEST.rule]
    assert world.git("status", "--porcelain") == ""
    world.cli("inbox", decision, world.notes()[0]["id"])
    assert rules(world) == [left]
    assert ("superseded" in path.read_text()) == (decision == "--publish")


def test_plain_acceptance_stays_out_of_sight_until_three_conversations_show_it(world, model):
    model.model = Teacher(replace(MONEY, quote="sounds good"))
    sizes = []
    for _ in range(3):
        learn(world, "add totals", ("assistant", "I suggest integer cents."), "sounds good")
        sizes.append(len(inbox := world.cli("inbox", "--json").json))

    assert (sizes, inbox[0]["confidence"], world.notes()) == ([0, 0, 1], 0.7, [])
    world.cli("inbox", "--keep", inbox[0]["id"])
    assert [note["confidence"] for note in world.notes()] == [0.85]


def test_stating_what_was_only_inferred_makes_it_active(world, model):
    model.model = Teacher(replace(MONEY, quote="sounds good"), MONEY)
    learn(world, "add totals", "sounds good", hours_ago=5)
    learn(world, MONEY.quote)
    assert [(note["scope"], note["confidence"]) for note in world.notes("--all")] == [
        ("local", 0.85)
    ]


def test_an_answer_is_a_choice_with_the_other_options_as_alternatives(world, model):
    model.model = Teacher(Lesson("Postgres", "Keep state in Postgres."))

    world.cli("distill", "--transcript", QUESTIONS)

    assert [(note["source"], note["alternatives"]) for note in world.notes()] == [
        ("choice", ["SQLite"])
    ]


@pytest.mark.parametrize(
    ("autonomy", "scope"), [("local", "local"), ("review", "inbox"), ("publish", "project")]
)
def test_autonomy_and_personal_taste(world, model, autonomy, scope):
    tone = Lesson(
        "keep your replies short", "Keep replies short.", note={"personal": True, "always": True}
    )
    model.model = Teacher(MONEY, tone)
    world.configure(autonomy=autonomy)

    learn(world, MONEY.quote, tone.quote)

    scopes = {note["one_liner"]: note["scope"] for note in world.notes("--all")}
    assert scopes == {MONEY.rule: scope, tone.rule: "inbox" if autonomy == "review" else "personal"}
    assert bool(world.git("status", "--porcelain")) == (autonomy == "publish")


@pytest.mark.parametrize("wording", [MONEY.rule, "Amounts are whole cents."])
def test_a_rejected_rule_does_not_come_back(world, model, wording):
    learn(world, MONEY.quote)
    assert MONEY.quote in world.cli("inbox").out
    world.cli("inbox", "--reject", world.notes()[0]["id"])
    model.model = Teacher(replace(MONEY, rule=wording, restates=MONEY.rule))

    learn(world, MONEY.quote, hours_ago=0)

    assert world.notes() == world.cli("inbox", "--json").json == []


@pytest.mark.parametrize("grown_later", [False, True])
def test_a_later_retraction_is_not_lost(world, model, monkeypatch, grown_later):
    class Regretful(Teacher):
        def extract(self, data):
            taken_back = [
                {"id": entry["id"], "evidence": "forget what I said"} for entry in data["earlier"]
            ]
            return super().extract(data) | {"retractions": taken_back}

    model.model = Regretful(MONEY)
    monkeypatch.setattr(extract, "PART_CHARACTERS", 300)
    if grown_later:
        learn(world, MONEY.quote, session="one")
        assert rules(world) == [MONEY.rule]

    learn(
        world, MONEY.quote, "tidy the module " * 30, "forget what I said about money", session="one"
    )

    assert model.purposes.count("extract") == 3
    assert world.notes() == []


def test_the_worker_gives_examples_to_a_hand_written_note_once(world, model):
    world.note("MEM-1", MONEY.rule)
    world.note("MEM-2", "A rule for which the model has no examples.")
    world.commit()
    assert world.brief(RELATED) == ""

    world.cli("distill")
    world.cli("distill")

    assert MONEY.rule in world.brief(RELATED)
    assert (model.purposes, world.git("status", "--porcelain")) == (["enrich"], "")
