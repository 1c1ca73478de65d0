"""Init reads past conversations once the user agrees, and leads with their habits."""

import threading
from datetime import date, timedelta

import pytest

from lingxi_hooks.learn.run import Run
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.store import Store
from tests.cli.test_server import call
from tests.support.api import Status
from tests.support.console import Console
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, WANTS_TESTS, Lesson, Teacher
from tests.support.transcripts import transcript

LINT = Lesson("the linter is unhappy again", "Run ruff before you finish.", line="Run the linter")
TESTS = ASKS_FOR_TESTS
AGENT = {"CLAUDECODE": "1"}
READ, HABIT, QUESTION = "Read them now?", "Make it a rule?", "get wrong here"


@pytest.fixture(autouse=True)
def teacher(model, world, monkeypatch):
    monkeypatch.chdir(world.repo)
    model.model = Teacher(TESTS, WANTS_TESTS, LINT, MONEY)
    return model.model


@pytest.fixture
def history(world):
    """Tests were asked for four times in three conversations, and the linter twice, later."""
    world.file("src/shop.py", "")
    world.commit()
    transcript(world, "add refunds", TESTS.quote, hours_ago=24 * 60)
    transcript(world, "add coupons", TESTS.quote, WANTS_TESTS.quote, hours_ago=24 * 50)
    transcript(world, "add taxes", WANTS_TESTS.quote, hours_ago=24 * 40, host="codex")
    transcript(world, "add carts", LINT.quote, hours_ago=24 * 30)
    transcript(world, "add orders", LINT.quote, hours_ago=24 * 20)


def states(world):
    return {note["one_liner"]: note["state"] for note in world.notes("--all")}


def habits(world):
    return {one["one_liner"]: one for one in world.cli("init", "--json").json["habits"]}


def test_a_yes_reads_the_past_and_the_most_asked_habit_comes_first(world, model, history):
    with Console(world, "init") as console:
        console.wait_for(READ)
        assert "5 conversations: 5 to 15 model calls" in console.screen
        assert not model.own
        console.answer(READ, "y")
        console.answer(HABIT, "yes")
        console.answer(HABIT, "what?")
        console.answer(HABIT, "n")
        screen = console.leave_at(QUESTION)

    assert "5/5" in screen
    assert f"You asked for this at least 4 times, in 3 conversations:\n  {TESTS.rule}" in screen
    assert f'{date.today() - timedelta(days=60)}  "{TESTS.quote}"' in screen
    assert states(world) == {TESTS.rule: "live", LINT.rule: "archived"}
    assert world.cli("inbox", "--json").json == []
    assert world.git("status", "--porcelain") == ""


def test_a_skipped_habit_comes_again_and_an_answer_outlasts_ctrl_c(world, history):
    world.cli("init", "--read")
    with Console(world, "init") as console:
        console.answer(HABIT, "y")
        console.leave_at(HABIT)
    with Console(world, "init") as console:
        console.answer(HABIT, "")
        console.leave_at(QUESTION)
    assert list(habits(world)) == [LINT.rule]


def test_enter_is_no_yes(world, model, history):
    with Console(world, "init") as console:
        console.answer(READ, "")
        assert "Nothing was sent" in console.leave_at(QUESTION)
    assert (model.own, Run(Store(world.place)).due()) == ([], [])


@pytest.mark.parametrize("flags", [[], ["--yes"], ["--json"]])
def test_without_a_terminal_nothing_is_sent_whatever_is_piped_in(world, model, history, flags):
    result = world.cli("init", *flags, stdin="y\n" * 9)
    assert not model.own
    if flags == ["--json"]:
        past = result.json["past"]
        assert (past["conversations"], past["fewest_calls"], past["most_calls"]) == (5, 5, 15)
    else:
        assert "lingxi init --read" in result.err


def test_150_conversations_are_read_at_once_and_leave_the_days_calls(world, model):
    for number in range(150):
        lesson = TESTS if number % 5 else LINT
        transcript(world, f"add feature {number}", lesson.quote, hours_ago=200 + number)

    result = world.cli("init", "--read")

    assert "on top of the daily cap" in result.err
    assert "Read 150 conversations" in result.err
    assert result.out.index("in 100 conversations or more") < result.out.index("in 30 conv")
    transcript(world, MONEY.quote)
    world.cli("distill")
    assert MONEY.rule in states(world)


@pytest.mark.parametrize(
    "command", [["init", "--read"], ["distill", "--backfill", "--yes"], ["distill"]]
)
def test_what_was_said_before_a_note_existed_is_no_repeat_of_it(world, history, command):
    world.configure(lookback_days=90)
    world.cli(*command)
    status = world.cli("status", "--json").json
    assert status["repeated_corrections"] == []


def test_a_cap_that_the_user_set_holds_and_the_next_run_goes_on(world, model, history):
    world.configure(max_calls_per_day=4)
    told = world.cli("init", "--read").err
    assert len(model.own) == 4
    assert "daily cap of 4 calls" in told
    assert "3 left. Nothing is lost" in told

    world.configure(max_calls_per_day=100)
    world.cli("init", "--read")
    assert model.purposes.count("extract") == 5
    assert habits(world)[TESTS.rule]["asked"] == {"times": 4, "conversations": 3}


def test_ctrl_c_stops_the_reading_and_shows_what_was_found(world, model, teacher, history):
    is_asked, may_answer = threading.Event(), threading.Event()

    def slow(purpose, data):
        if "add taxes" in str(data):
            is_asked.set()
            may_answer.wait(60)
        return teacher(purpose, data)

    model.model = slow
    with Console(world, "init") as console:
        console.answer(READ, "y")
        console.wait_for("2/5")
        assert is_asked.wait(60)
        console.interrupt()
        screen = console.leave_at(HABIT)
    may_answer.set()

    assert "Stopped. Read 2 conversations" in screen
    assert LINT.rule in screen
    assert len(Run(Store(world.place)).due()) == 1, "the worker only ends the one that was begun"
    world.cli("init", "--read")
    assert habits(world)[TESTS.rule]["asked"]["times"] == 4


def test_a_pause_stops_the_reading_in_the_background(world, model, teacher, history):
    def pausing(purpose, data):
        world.start("lingxi pause", b"").communicate()
        return teacher(purpose, data)

    model.model = pausing
    world.brief("/lingxi-init")
    world.brief("read")
    assert "paused" in call("init_read")["error"]
    assert model.purposes.count("extract") == 1


def test_the_reading_waits_for_the_worker_and_says_so(world, model, history):
    world.place.prepare()
    with Console(world, "init") as console:
        with locked(world.place.lock("worker")):
            console.answer(READ, "y")
            console.wait_for("learning in the background")
            assert not model.own
        assert "Read 5 conversations" in console.leave_at(HABIT)


def test_a_refused_sign_in_costs_one_call_and_can_be_mended_at_once(world, model, teacher, history):
    model.model = lambda purpose, data: Status(401)
    read = world.cli("init", "--read", "--json").json["read"]
    assert (read["calls"], read["left"]) == (1, 5)
    assert "could not sign in" in read["problems"][0]

    model.model = teacher
    assert world.cli("init", "--read", "--json").json["read"]["left"] == 0


@pytest.mark.parametrize(("backend", "why"), [("none", "is `none`"), ("auto", "is not on PATH")])
def test_without_a_backend_init_says_why_and_goes_on(world, history, backend, why):
    world.configure(backend=backend)
    world.file("CLAUDE.md", "- Never edit a merged migration\n")
    assert why in world.cli("init", "--read", "--yes").err
    assert len(world.notes()) == 1


def test_without_past_conversations_init_says_so(world):
    assert "no past conversation" in world.cli("init", "--read").err


def test_nothing_is_read_during_a_pause(world, model, history):
    world.cli("pause")
    assert "paused" in world.cli("init", "--read").err
    assert not model.own


@pytest.mark.parametrize(
    "said",
    [
        [],
        ["read"],
        ["/lingxi-init"],
        ["/lingxi-init", "no"],
        ["/lingxi-init", "yes"],
        ["/lingxi-init", "do not read"],
        ["/lingxi-init", "no", "yes"],
        ["/lingxi-init", "read", "wait, stop"],
    ],
)
def test_an_agent_cannot_agree_to_the_reading(world, model, history, said):
    for prompt in said:
        world.brief(prompt)
    world.brief("read", session="elsewhere")

    assert "Only the user" in call("init_read")["error"]
    assert "Only the user" in world.cli("init", "--read", "--json", env=AGENT, code=1).err
    assert "Only the user" in world.cli("init", "--read", env=AGENT, code=1).err
    assert not model.own


@pytest.mark.parametrize("word", ["Read.", "`read`"])
def test_the_skill_reads_on_the_users_word_and_decides_only_after_another(world, history, word):
    (idea,) = world.write(MONEY.payload(), env=AGENT)
    world.brief("/lingxi-init")
    world.brief(word)

    found = call("init_read")

    tests, lint = found["habits"]
    assert (found["past"]["conversations"], found["past"]["is_reading"]) == (0, False)
    assert (tests["one_liner"], len(tests["quotes"])) == (TESTS.rule, 2)
    assert "Only the user" in call("inbox_decide", id=tests["id"], decision="keep")["error"]

    world.brief("the first yes, the second no")
    for name, decision in ((tests["id"], "publish"), (idea["id"], "keep")):
        assert "Only the user" in call("inbox_decide", id=name, decision=decision)["error"]
    call("inbox_decide", id=tests["id"], decision="keep")
    world.cli("inbox", "--reject", lint["id"], env=AGENT)
    assert states(world) == {TESTS.rule: "live", LINT.rule: "archived", MONEY.rule: "waiting"}
    assert call("init_drafts")["habits"] == []


@pytest.mark.parametrize(("reply", "is_answer"), [("yes", True), ("skip", False)])
def test_a_first_yes_answers_a_habit_and_skip_does_not(world, history, reply, is_answer):
    world.cli("init", "--read")
    world.brief("/lingxi-init")
    world.brief(reply)
    call("inbox_decide", id=habits(world)[TESTS.rule]["id"], decision="keep")
    assert (TESTS.rule not in habits(world)) == is_answer


def test_the_key_that_keeps_all_drafts_does_not_skip_all_habits(world, history):
    world.cli("init", "--read")
    with Console(world, "init") as console:
        console.answer(HABIT, "a")
        console.answer(HABIT, "q")
        assert LINT.rule not in console.leave_at(QUESTION)
    assert len(habits(world)) == 2
