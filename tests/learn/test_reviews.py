"""Review comments come through the real `gh`, and what reviewers keep asking for waits."""

import os
import re
import shutil
import signal
import time
from dataclasses import replace

import pytest

from lingxi_hooks.learn.reviews.source import own_words
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import habits
from lingxi_hooks.state.reviews import ReviewProgress
from lingxi_hooks.state.sightings import Lesson as OpenLesson
from lingxi_hooks.state.sightings import Lessons, Sighting
from lingxi_hooks.worker import work
from tests.backup.machines import another_machine
from tests.learn.test_judgment import learn, rules
from tests.learn.test_kills import all_that_is_known
from tests.support.agent import Agent
from tests.support.api import Status
from tests.support.clients import missing
from tests.support.github import RATE_LIMIT, URL, GitHub
from tests.support.teacher import ASKS_FOR_TESTS, Lesson, Teacher
from tests.support.transcripts import transcript

TESTS = replace(ASKS_FOR_TESTS, quote="please cover this with a test")
MINE = replace(ASKS_FOR_TESTS, quote="does this need tests?", note={})
STATED = replace(MINE, quote="from now on every change gets a test", line="")
LOGGING = Lesson("use the logger here, not print", "Log, and never print.", line="Use the logger")
TRIGGER = {"kind": "command", "pattern": "^git commit", "fires_on": "git commit", "quiet_on": "ls"}
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def github(world, model):
    if not shutil.which("gh"):
        missing("gh is not installed")
    model.model = Teacher(TESTS, MINE, STATED, LOGGING)
    world.git("remote", "add", "origin", f"{URL}.git")
    with GitHub() as github:
        world.env |= github.env
        yield github


def distill(world, *flags, **options):
    return world.cli("distill", "--reviews", *flags, **options)


def on(github, pull_requests, lesson=TESTS, login="lead", **when):
    return [github.comment(n, f"Hm, {lesson.quote}.", login, **when) for n in pull_requests]


def inbox(world):
    return world.cli("inbox", "--json").json


def sent(model):
    asked = (data["comments"] for purpose, data in model.own if purpose == "reviews")
    return [comment["pull_request"] for comments in asked for comment in comments]


def test_a_comment_on_three_pull_requests_becomes_one_waiting_note_and_a_bots_none(
    world, model, github
):
    world.configure(autonomy="publish")
    comments = on(github, [1, 2]) + on(github, [3], login="dev")
    on(github, [1, 2, 3], LOGGING, "checker[bot]")
    github.most_per_page = 2

    result = distill(world)

    assert "acme/shop go to the backend `openai`" in result.err
    assert "Left out 3 comments by bots." in result.out
    assert "3 comments on 3 pull requests, 2 model calls." in result.out
    (item,) = inbox(world)
    assert (item["one_liner"], item["state"], item["evidence"]) == (TESTS.rule, "waiting", [])
    sources = [(one["user"]["login"], one["html_url"]) for one in comments]
    assert [(quote["author"], quote["link"]) for quote in item["quotes"]] == sources
    for shown in (world.cli("inbox").out, world.cli("show", item["id"]).out):
        assert re.search("ame up:? +on 3 pull requests", shown)
        assert all(f'{author}  {link}  "{TESTS.quote}"' in shown for author, link in sources)
    assert (world.notes(), len(world.notes("--all"))) == ([], 1)
    assert TESTS.rule not in Agent(world).start()
    assert not any(word in str(model.own) for word in ("lead", "diff hunk", LOGGING.quote))

    world.cli("inbox", "--keep", item["id"])
    assert rules(world) == [TESTS.rule]


@pytest.mark.parametrize("login", ["reader", "stranger", None])
def test_a_member_without_write_access_is_no_evidence(world, model, github, login):
    on(github, [1, 2, 3], login=login)
    report = distill(world, "--json").json
    assert (report["left_out"]["no_write_access"], model.own, inbox(world)) == (3, [], [])
    assert len([path for path, _ in github.requests if "permission" in path]) <= 1


def test_one_pull_request_makes_no_habit_and_an_edit_is_no_second_sighting(world, model, github):
    first, _ = on(github, [1, 1])
    distill(world)
    github.edit(first, f"Edited: {TESTS.quote}")
    distill(world)
    assert (inbox(world), model.purposes) == ([], ["reviews"])

    on(github, [2], at=time.time() + 1)
    distill(world)
    on(github, [3], at=time.time() + 2)
    distill(world)
    (item,) = inbox(world)
    assert item["asked"] == {"times": 4, "conversations": 3}
    assert model.purposes.count("adjudicate") == 1


def test_a_rejected_note_is_not_proposed_again(world, github):
    on(github, [1, 2])
    distill(world)
    world.cli("inbox", "--reject", inbox(world)[0]["id"])
    on(github, [3, 4])
    distill(world)
    assert (inbox(world), len(world.notes("--all"))) == ([], 1)


def test_many_pull_requests_share_their_calls_and_a_cap_loses_none(world, model, github):
    on(github, range(1, 201))
    world.configure(max_calls_per_run=1)
    result = distill(world)
    assert "max_calls_per_run" in result.out
    assert len([path for path, _ in github.requests if path.endswith("comments")]) == 1
    while distill(world, "--json").json["calls"]:
        pass
    assert sent(model) == list(range(1, 201))
    assert model.purposes == ["reviews", "adjudicate", "reviews", "group", "reviews", "group"]
    assert len(inbox(world)) == 1


def test_the_daily_cap_is_that_of_conversations(world, model, github):
    world.configure(max_calls_per_day=1)
    learn(world, MINE.quote)
    on(github, [1, 2])
    assert "daily cap of 1" in distill(world).out
    assert sent(model) == []


def test_comments_of_one_second_are_paged_by_their_links(world, model, github):
    on(github, range(1, 8), at=time.time() - 60)
    github.most_per_page = 2
    distill(world)
    assert sent(model) == list(range(1, 8))
    assert "4" in [query.get("page") for _, query in github.requests]


def test_a_comment_that_is_deleted_between_two_pages_hides_no_other(world, model, github):
    first, *_ = on(github, range(1, 7))
    github.most_per_page = 3

    def delete(path, query):
        if "permission" in path:
            github.comments.remove(first)

    github.interfere = delete
    distill(world)
    assert sent(model) == list(range(1, 7))


def test_old_comments_are_read_only_by_a_backfill(world, model, github):
    on(github, [1, 2], days_ago=900)
    on(github, [3])
    assert "--backfill" in distill(world).out
    assert sent(model) == [3]
    for flags in (["--backfill"], ["--backfill"], []):
        distill(world, *flags)
    assert (sent(model), len(inbox(world))) == ([3, 1, 2], 1)


@pytest.mark.parametrize(
    ("limit", "when"),
    [
        (RATE_LIMIT, "Try again after "),
        ((429, {"message": "Slow down"}, {"Retry-After": "90"}), "in 90 seconds"),
        ((403, {"message": "You have exceeded a secondary rate limit"}, {}), "in a few minutes"),
    ],
)
@pytest.mark.parametrize("requests", [3, 4])
def test_a_rate_limit_is_named_and_loses_nothing(world, model, github, limit, when, requests):
    on(github, [1, 2])
    on(github, [3, 4], login="dev")
    github.most_per_page = 2
    github.interfere = lambda *request: limit if len(github.requests) > requests else None

    result = distill(world, "--json", code=1)
    assert "rate limit is reached" in result.json["failures"][0]
    assert when in result.err
    assert sent(model) == [1, 2]

    github.interfere = lambda *request: None
    distill(world)
    assert sent(model) == [1, 2, 3, 4]
    assert [item["asked"]["times"] for item in inbox(world)] == [4]


@pytest.mark.parametrize(
    ("where", "answer", "message"),
    [
        ("graphql", RATE_LIMIT, "rate limit is reached"),
        ("graphql", (502, {"message": "Bad Gateway"}, {}), "`gh` failed"),
        ("comments", (500, {"message": "Down\x1b]0;x\x07"}, {}), "GitHub answered 500"),
        ("comments", (401, {"message": "Bad credentials"}, {}), "gh auth login"),
        ("comments", (200, {"no": "list"}, {}), "could not be read"),
        ("permission", (403, {"message": "Must have push access"}, {}), "with write access"),
    ],
)
def test_a_refusal_is_explained_and_loses_nothing(world, github, where, answer, message):
    on(github, [1, 2])
    github.interfere = lambda path, query: answer if path.endswith(where) else None
    error = distill(world, code=1).err
    assert message in error
    assert "\x1b" not in error
    github.interfere = lambda *request: None
    distill(world)
    assert len(inbox(world)) == 1


def test_what_is_missing_is_named(world, model, github):
    assert "gh auth login" in distill(world, env={"GH_TOKEN": ""}, code=1).err
    assert "login has expired" in distill(world, env={"GH_TOKEN": "old"}, code=1).err
    (world.bin / "git").symlink_to(shutil.which("git"))
    assert "`gh`, which is not on PATH" in distill(world, env={"PATH": str(world.bin)}, code=1).err
    world.git("remote", "set-url", "origin", world.folder / "elsewhere.git")
    assert "no GitHub remote" in distill(world, code=1).err
    world.git("remote", "remove", "origin")
    assert "no GitHub remote" in distill(world, code=1).err
    assert "Run it alone" in distill(world, "--examples", code=1).err
    assert "paused" in distill(world, env={"LINGXI_DISABLE": "1"}, code=1).err
    world.configure(backend="none")
    assert "`none`" in distill(world, code=1).err
    assert model.own == []


def failing_at(teacher, purpose, reply):
    return lambda asked, data: reply if asked == purpose else teacher(asked, data)


@pytest.mark.parametrize("reply", [Status(401), "no JSON"])
@pytest.mark.parametrize("purpose", ["reviews", "group", "adjudicate"])
def test_a_failed_call_is_the_only_one_made_again(world, model, github, purpose, reply):
    world.note("MEM-OTHER", "Keep lines short.")
    on(github, [1, 2, 3])
    teacher, model.model = model.model, failing_at(model.model, purpose, reply)
    assert "Nothing is lost" in distill(world, code=1).err
    model.model = teacher
    distill(world)
    assert sorted(model.purposes) == sorted(["reviews", "group", "adjudicate", purpose])
    assert [item["asked"]["times"] for item in inbox(world)] == [3]


def test_a_comment_that_the_model_never_takes_does_not_hold_up_the_others(world, model, github):
    bad = github.comment(1, "words that the model refuses")
    on(github, [2, 3])
    teacher = model.model
    model.model = lambda purpose, data: "no" if "refuses" in str(data) else teacher(purpose, data)
    for _ in range(4):
        distill(world, code=1)
    assert f"Passed over {bad['html_url']}" in distill(world).out
    assert len(inbox(world)) == 1


@pytest.mark.parametrize("purpose", ["group", "adjudicate"])
def test_findings_that_the_model_never_takes_are_kept_as_a_lesson(world, model, github, purpose):
    world.note("MEM-OTHER", "Keep lines short.")
    on(github, [1, 2])
    teacher, model.model = model.model, failing_at(model.model, purpose, "no")
    assert [distill(world, code=None).code for _ in range(3)] == [1, 1, 0]
    model.model = teacher
    on(github, [3])
    distill(world)
    assert [item["asked"]["times"] for item in inbox(world)] == [3]


def was_killed(world, renames):
    """Every file is written by a rename, so dying before each in turn covers every step."""
    left, rename = iter(range(renames)), os.replace

    def rename_or_die(*paths):
        if next(left, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
        rename(*paths)

    if not (child := os.fork()):
        os.replace = rename_or_die
        try:
            distill(world)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_step_loses_and_doubles_nothing(world, model, github):
    world.configure(max_calls_per_day=10_000)
    on(github, [1])
    distill(world)
    on(github, [2, 3])
    on(github, [3], LOGGING)
    shutil.copytree(world.state, start := world.folder / "start")
    distill(world)
    expected = all_that_is_known(world), inbox(world)[0]["reason"]

    for step in range(100):
        shutil.rmtree(world.state)
        shutil.copytree(start, world.state)
        model.own.clear()
        killed = was_killed(world, step)
        distill(world)
        assert (all_that_is_known(world), inbox(world)[0]["reason"]) == expected, step
        assert len(model.own) <= 4, "only the answer in hand is paid for again"
        if not killed:
            break
    assert 10 < step < 99


def test_a_dry_run_prints_the_request_and_changes_nothing(world, model, github):
    on(github, [1, 2])
    (request,) = distill(world, "--dry-run", "--json").json
    assert request["text"] in distill(world, "--dry-run").out
    assert (model.own, (world.state / "reviews.json").exists()) == ([], False)
    distill(world)
    assert request["text"] == model.own_bodies[0]["messages"][-1]["content"]
    assert distill(world, "--dry-run").out == "Nothing would be sent.\n"


def test_the_worker_and_a_plain_distill_never_ask_github(world, model, github):
    on(github, [1, 2])
    world.configure(max_calls_per_run=1)
    distill(world)
    github.requests.clear()
    world.configure(max_calls_per_run=12)
    work(world.place, "claude")
    world.cli("distill")
    assert (github.requests, model.purposes) == ([], ["reviews"])


@pytest.mark.parametrize(
    "theirs",
    [
        "> quoted words",
        "> quoted\nwords that go on lazily",
        "- > quoted in a list",
        "```suggestion\nx = 1\n```",
        "````suggestion\n```\nx = 1\n```\n````",
        "~~~diff\n-a\n+b\n~~~",
        "    indented code",
        "@@ -1,2 +1,2 @@ def f():\n context\n-old\n+new",
        "<!-- hidden\n\nwords -->",
        "<blockquote>\n\nquoted words\n\n</blockquote>",
        "<details>\n\na pasted log\n\n</details>",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_quotations_suggestions_and_hunks_are_not_the_reviewers_words(theirs, line_end):
    body = f"Use `<details>` here.\n\n{theirs}\n\nAnd<!-- x --> test it.".replace("\n", line_end)
    assert own_words(body) == "Use `<details>` here.\n\nAnd test it."


def test_a_quote_must_be_in_the_comment_that_is_named(world, model, github):
    for number in (1, 2):
        github.comment(number, f"> {TESTS.quote}\n\nI see no need for that")
    on(github, [3])
    named = [{"number": n, "quote": TESTS.quote} for n in (0, 1, 2, 3, 3, 4)]
    model.model = lambda *request: {"lessons": [{"line": TESTS.line, "comments": named}]}
    distill(world)
    (lesson,) = Lessons.read(world.place).lessons.values()
    assert [one.conversation for one in lesson.sightings] == ["pull request 3"]


def test_secrets_and_control_characters_get_nowhere(world, model, github):
    for number in (1, 2):
        github.comment(number, f"\u202e\x9b{TESTS.quote}\nWhy here: and drop {SECRET}")
    model.model = Teacher(replace(TESTS, quote=f"{TESTS.quote}\nWhy here: and drop"))
    shown = distill(world, "--dry-run").out + distill(world).out + world.cli("inbox").out
    assert shown.count("\n  Why here:") == 1
    for text in (shown, str(model.own), world.stored_text()):
        assert "and drop" in text
        assert not any(bad in text for bad in (SECRET, "\u202e", "\x9b"))


def the_note(world, rule):
    (note,) = (note for note in Store(world.place).notes.values() if note.one_liner == rule)
    return note


@pytest.mark.parametrize("bearing", ["restates", "amends", "reverses"])
def test_reviewers_change_no_active_note(world, model, github, bearing):
    learn(world, STATED.quote, hours_ago=24 * 9)
    before = the_note(world, STATED.rule)
    target = (STATED.rule,) if bearing == "amends" else STATED.rule
    note = TESTS.note | {"triggers": [TRIGGER]}
    theirs = replace(TESTS, rule="Every fix ships with two tests.", note=note, **{bearing: target})
    model.model = Teacher(theirs)
    for number in (1, 2, 3):
        on(github, [number])
        distill(world)

    after = the_note(world, STATED.rule)
    assert (after.content(), after.state) == (before.content(), before.state)
    assert after.overlay.replace(sightings=[]) == before.overlay.replace(sightings=[])
    assert rules(world) == [STATED.rule]
    if bearing == "restates":
        assert "in 1 conversation and on 3 pull requests" in world.cli("show", after.id).out
    else:
        (item,) = (item for item in inbox(world) if item["state"] == "waiting")
        assert (item["supersedes"], item["asked"]["times"]) == ([before.id], 3)
        world.cli("inbox", "--keep", item["id"])
        assert rules(world) == [theirs.rule]


def in_the_background(world, *turns, **options):
    transcript(world, *turns, **options)
    work(world.place, "claude")


@pytest.mark.parametrize("is_review_first", [True, False])
def test_a_habit_that_needs_a_reviewer_to_be_one_waits(world, model, github, is_review_first):
    on(github, [1])
    steps = [lambda: distill(world), lambda: in_the_background(world, MINE.quote)]
    for step in steps if is_review_first else reversed(steps):
        step()
    (item,) = inbox(world)
    assert (item["state"], item["evidence"], world.notes()) == ("waiting", [MINE.quote], [])
    assert [quote.get("author") for quote in item["quotes"]] == ["lead", None]

    in_the_background(world, MINE.quote, hours_ago=1)
    note = the_note(world, MINE.rule)
    assert (note.active, note.check, note.paths, note.gist) == (True, {}, [], "")


@pytest.mark.parametrize("pull_requests", [[1], [1, 2]])
def test_the_users_own_rule_takes_nothing_from_reviewers(world, model, github, pull_requests):
    note = TESTS.note | {"triggers": [TRIGGER], "counter_signals": ["not in billing"]}
    model.model = Teacher(replace(TESTS, note=note), STATED)
    on(github, pull_requests)
    distill(world)
    model.own.clear()

    in_the_background(world, STATED.quote)

    note = the_note(world, STATED.rule)
    assert (note.active, note.evidence) == (True, [STATED.quote])
    assert (note.check, note.triggers, note.paths, note.counter_signals) == ({}, {}, [], [])
    assert "adjudicate" in model.purposes
    assert TESTS.quote not in str(model.own)


def test_one_sighting_of_the_users_does_not_activate_the_reviewers_note(world, github):
    on(github, [1, 2, 3])
    distill(world)
    in_the_background(world, MINE.quote)
    (item,) = inbox(world)
    assert (item["state"], item["asked"]["times"]) == ("waiting", 4)


def test_a_lesson_turned_down_for_reviewers_holds_up_no_habit_of_the_users(world, model, github):
    model.model = Teacher(replace(TESTS, score=0), replace(MINE, line="Cover it by a test"))
    on(github, [1, 2, 3, 4])
    distill(world)
    for hours in (9, 8):
        learn(world, MINE.quote, hours_ago=hours)
    assert rules(world) == [MINE.rule]
    assert model.own[-1][1]["candidates"][0]["evidence"] == [MINE.quote]


def test_a_note_that_was_out_of_sight_shows_once_reviewers_keep_asking(world, model, github):
    model.model = Teacher(TESTS, replace(STATED, confidence=0.5))
    learn(world, STATED.quote)
    assert inbox(world) == []
    on(github, [1, 2])
    distill(world)
    assert [item["state"] for item in inbox(world)] == ["waiting"]


def test_reviewers_lessons_do_not_crowd_out_the_users(world):
    theirs = OpenLesson(sightings=[Sighting(at=2, author="lead")])
    lessons = dict.fromkeys(map(str, range(400)), theirs)
    Lessons(lessons=lessons | {"mine": OpenLesson(sightings=[Sighting(at=1)])}).save(world.place)
    own, reviewers = Lessons.read(world.place).by_source()
    assert (own, len(reviewers)) == (["mine"], 300)


AS_AGENT = {"CLAUDECODE": "1"}


def waiting_note(world, github):
    on(github, [1, 2])
    distill(world)
    (item,) = (item for item in inbox(world) if item["state"] == "waiting")
    return item["id"]


def test_no_command_of_an_agents_adopts_the_reviewers_note(world, github):
    name = waiting_note(world, github)
    env = AS_AGENT | {"EDITOR": "sed -i s/Every/Each/"}
    for command in (["move", name, "project"], ["edit", name], ["inbox", "--keep", name]):
        assert "Only the user" in world.cli(*command, env=env, code=1).err
    assert "waits in the inbox" in world.cli("remember", TESTS.rule, env=env).out
    world.write(TESTS.payload(action="merge_into_existing", target=name), env=env)
    assert rules(world) == []

    world.cli("forget", name)
    assert "Only the user" in world.cli("restore", name, env=env, code=1).err
    world.cli("remember", TESTS.rule, env=env)
    assert rules(world) == []

    Agent(world).hears(f"bring {name} back")
    world.cli("restore", name, env=env)
    assert rules(world) == [TESTS.rule]


def test_remembering_a_rejected_rule_brings_back_nothing_of_the_reviewers(world, github):
    world.cli("inbox", "--reject", waiting_note(world, github))
    world.cli("remember", TESTS.rule)
    (note,) = Store(world.place).active()
    assert (note.one_liner, note.check, note.paths) == (TESTS.rule, {}, [])


def test_contradicting_the_reviewers_retires_no_note_that_they_would_replace(world, model, github):
    learn(world, STATED.quote, hours_ago=24 * 9)
    theirs = replace(TESTS, rule="Every fix ships with two tests.", note={}, amends=(STATED.rule,))
    against = Lesson("never ask for a second test", "Write no second test.", reverses=theirs.rule)
    model.model = Teacher(theirs, against)
    waiting_note(world, github)
    in_the_background(world, against.quote)
    assert sorted(rules(world)) == [STATED.rule, against.rule]


def test_the_users_habit_is_not_written_from_a_line_that_sums_up_reviewers(world, model, github):
    waiting_note(world, github)
    teacher = model.model
    groups = {"groups": [{"new": [1], "notes": [1], "bearing": "amends", "line": "Their words"}]}
    model.model = failing_at(teacher, "group", groups)
    for hours in (9, 8):
        learn(world, MINE.quote, hours_ago=hours)
    assert rules(world) == [MINE.rule]
    assert model.own[-1][1]["candidates"][0]["choice"] == MINE.line


def test_init_does_not_offer_the_reviewers_note_as_the_users_habit(world, model, github):
    model.model = Teacher(replace(MINE, score=0))
    for hours in (9, 8):
        learn(world, MINE.quote, hours_ago=hours)
    model.model = Teacher(TESTS, MINE)
    waiting_note(world, github)
    assert habits.undecided(Store(world.place)) == []


def test_many_comments_push_out_no_sighting_of_the_users(world, model, github):
    learn(world, STATED.quote, hours_ago=24 * 9)
    on(github, range(1, 121))
    distill(world)
    sightings = the_note(world, STATED.rule).overlay.sightings
    assert (sightings[0].quotes, len(sightings)) == ([STATED.quote], 100)


def test_one_word_can_ask_for_something_and_a_reply_is_shown_as_one(world, model, github):
    first = github.comment(1, "Changelog?")
    github.comment(1, "Added an entry", "dev")["in_reply_to_id"] = first["id"]
    github.comment(2, "changelog?")["in_reply_to_id"] = 7
    github.comment(2, "Thanks! 🎉")
    named = [{"number": number, "quote": "changelog?"} for number in (1, 3)]
    teacher = Teacher(Lesson("changelog?", "Keep the changelog.", line="Log changes"))
    answer = {"lessons": [{"line": "Log changes", "comments": named}]}
    model.model = failing_at(teacher, "reviews", answer)
    distill(world)
    assert [one.get("replies_to") for one in model.own[0][1]["comments"]] == [None, 1, 0]
    assert [item["asked"]["times"] for item in inbox(world)] == [2]


def test_a_comment_that_is_read_again_counts_once(world, model, github):
    waiting_note(world, github)
    (world.state / "reviews.json").unlink()
    model.model = Teacher(replace(TESTS, quote="cover this with a test"))
    distill(world)
    assert [item["asked"]["times"] for item in inbox(world)] == [2]


def test_a_backup_carries_the_waiting_note_and_how_far_reviews_were_read(world, github, tools):
    waiting_note(world, github)
    world.cli("backup", file := world.folder / "backup.zip")
    new = another_machine(world, world.folder / "new", tools)
    new.cli("restore", file)
    assert inbox(new) == inbox(world)
    assert ReviewProgress.read(new.place) == ReviewProgress.read(world.place)
    assert len(ReviewProgress.read(new.place).seen) == 2


def test_markup_stays_text_in_the_portrait_of_a_kept_note(world, model, github):
    marked = replace(TESTS, quote="test <img src=x> too", rule="Test <img src=y> too.")
    model.model = Teacher(marked)
    on(github, [1, 2], marked)
    distill(world)
    assert marked.quote in world.cli("inbox").out
    world.cli("inbox", "--keep", inbox(world)[0]["id"])
    world.cli("portrait", "--output", page := world.folder / "portrait.html")
    assert "&lt;img src=y&gt;" in page.read_text()
    assert "<img src=" not in page.read_text()
