"""/remember: nothing is lost when the agent fails, and nothing is stored twice when it does not."""

import pytest

from lingxi_hooks.worker import work
from tests.support.teacher import MONEY, UTC
from tests.support.transcripts import transcript

AGENT = {"env": {"CLAUDECODE": "1"}}
KEY = "sk-ant-" + "a1B2" * 8


def stored(world):
    return [(note["one_liner"], note["scope"]) for note in world.notes("--all")]


def test_when_the_agent_fails_the_raw_text_is_stored_without_a_model(world):
    world.configure(backend="none")
    world.brief(f"/remember {MONEY.quote}")

    world.fire(world.payload("SessionStart", session="s2"))
    world.settle()

    assert stored(world) == [(MONEY.quote, "local")]


@pytest.mark.parametrize("worker_first", [False, True])
def test_when_the_agent_succeeds_it_is_stored_once(world, model, worker_first):
    world.brief(f"/lingxi:remember {MONEY.quote}")
    if worker_first:
        work(world.place, "claude")
    world.write(MONEY.payload(), **AGENT)
    transcript(world, f"/remember {MONEY.quote}", session="s1")

    work(world.place, "claude")

    assert stored(world) == [(MONEY.rule, "project")]
    assert "extract" not in model.purposes


def test_a_request_that_points_back_waits_until_the_conversation_explains_it(world, model):
    lesson = type(MONEY)("the lesson from that bug", UTC.rule, UTC.examples, score=0)
    model.model.lessons[lesson.quote] = lesson
    world.brief(f"/remember {lesson.quote}")
    work(world.place, "claude")
    assert stored(world) == [(lesson.quote, "inbox")]

    transcript(
        world, ("assistant", "It was local time."), f"/remember {lesson.quote}", session="s1"
    )
    work(world.place, "claude")

    assert stored(world) == [(UTC.rule, "local")], "and low scores do not drop what was asked for"


@pytest.mark.parametrize(
    ("prompt", "evidence"),
    [
        ("fix the build", MONEY.quote),
        ("ok", "ok"),
        ("fix the build", "the"),
        (f'<pasted_content id="1">{MONEY.quote}</pasted_content id="1"> why?', MONEY.quote),
        (f"<task-notification>{MONEY.quote}", MONEY.quote),
    ],
)
def test_an_agent_cannot_approve_itself(world, prompt, evidence):
    world.brief(prompt)
    (old,) = world.write(UTC.payload())

    (reply,) = world.write(
        MONEY.payload(evidence=evidence, action="supersede", target=old["id"]), **AGENT
    )

    assert reply["action"] == "waiting"
    assert [note["one_liner"] for note in world.notes()] == [UTC.rule]


def test_words_that_were_no_request_to_remember_leave_the_tree_alone(world):
    world.brief(MONEY.quote)
    world.write(MONEY.payload(scope="project"), **AGENT)

    assert stored(world) == [(MONEY.rule, "local")]
    assert world.git("status", "--porcelain") == ""


def test_an_answer_to_a_question_is_evidence(world):
    response = {"answers": {"Which type?": "cents"}}
    world.hook("PostToolUse", tool_name="AskUserQuestion", tool_response=response)
    assert (
        world.write(MONEY.payload(evidence="cents", source="choice"), **AGENT)[0]["action"]
        == "created"
    )


def test_secrets_reach_no_model_queue_log_or_note(world, model):
    said = f"{MONEY.quote}. use {KEY} and postgres://app:hunter2-fake@db.example.com/x"
    world.brief(said)
    world.brief(f"/remember deploy with {KEY}")
    world.cli("remember", f"the staging key is {KEY}", **AGENT)
    world.write(UTC.payload(rationale=said))
    transcript(world, ("assistant", said), said)
    assert KEY not in world.stored_text()

    work(world.place, "claude")

    assert MONEY.rule in world.stored_text()
    assert not any(secret in world.stored_text() + str(model.own) for secret in (KEY, "hunter2"))


@pytest.mark.parametrize("prompt", ["Remember that bug? fix the login page", "fix the login page"])
def test_an_ordinary_prompt_backs_only_a_local_note(world, prompt):
    world.brief(prompt)
    world.write(
        MONEY.payload(evidence="login page", scope="personal"),
        UTC.payload(evidence="login page"),
        **AGENT,
    )
    assert {scope for _, scope in stored(world)} == {"local"}


def test_a_partial_quote_does_not_replace_a_remembered_rule(world):
    world.cli("remember", f"{MONEY.quote} and never edit migrations")
    world.write(MONEY.payload())
    assert len(world.notes()) == 2


def test_a_reversal_in_one_repository_leaves_a_personal_note_alone_elsewhere(world):
    (old,) = world.write(UTC.payload(scope="personal"))
    world.write(MONEY.payload(action="supersede", target=old["id"]))
    assert [[note["one_liner"] for note in world.notes(cwd=cwd)] for cwd in (None, world.bin)] == [
        [MONEY.rule],
        [UTC.rule],
    ]
