"""The one line for the user."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import lingxi_hooks
from lingxi_hooks.hosts.launcher import hook_script, write_launchers
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.worker import work
from tests.support.api import Status
from tests.support.teacher import MONEY, NOSE, PYTEST, UNRELATED, UTC
from tests.support.transcripts import transcript

SPEAKING = ["SessionStart", "UserPromptSubmit", "Stop"]
CODEX_EXEC = Path(__file__).parents[1] / "hosts/samples/codex/rollout-exec-fork.jsonl"
UNREAD = {
    "claude -p": ("claude", {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, {}),
    "codex exec": ("codex", {}, {"transcript_path": str(CODEX_EXEC)}),
    "codex exec --ephemeral": ("codex", {}, {"transcript_path": None}),
    "a subagent": ("claude", {}, {"agent_id": "a1"}),
}
"""Events whose message nobody reads: the host, its variables, and the event's fields."""


def line(world, event="UserPromptSubmit", host="claude", **options):
    return world.hook(event, host, prompt=UNRELATED, **options).get("systemMessage", "")


def learn(world, *lessons, hours_ago=2):
    transcript(world, *(lesson.quote for lesson in lessons), hours_ago=hours_ago)
    work(world.place, "claude")


def undo(world, message):
    for command in re.search(r"undo: `(.*?)`", message)[1].split(" && "):
        world.cli(*shlex.split(command)[1:])


@pytest.mark.parametrize("event", SPEAKING)
def test_the_next_hook_says_once_what_was_learned_and_its_undoing_works(world, model, host, event):
    learn(world, MONEY)
    (note,) = world.notes()

    message = line(world, event, host)

    assert message == (
        f'lingxi: learned "{MONEY.rule}" (undo: `lingxi forget {note["id"]}`); '
        "review it with `lingxi inbox`"
    )
    work(world.place, host)
    assert [line(world, later, host) for later in SPEAKING] == ["", "", ""]
    undo(world, message)
    assert world.notes() == []


def test_undoing_a_reversal_brings_the_old_rule_back(world, model):
    learn(world, NOSE, hours_ago=3)
    line(world)
    learn(world, PYTEST)

    undo(world, line(world))

    assert [note["one_liner"] for note in world.notes()] == [NOSE.rule]


def test_several_rules_share_the_line(world, model):
    learn(world, MONEY, UTC)
    assert line(world).endswith("; 1 more in `lingxi log`; 2 to review with `lingxi inbox`")


def test_a_reworded_note_is_not_offered_to_be_forgotten(world):
    world.note("MEM-1", MONEY.rule)
    with Activity.changing(world.place) as activity:
        activity.add_rewording("MEM-1")

    assert line(world) == (
        f'lingxi: reworded a rule to "{MONEY.rule}" '
        "(before: `lingxi history MEM-1`, undo: `lingxi edit MEM-1`)"
    )


def test_a_rule_that_waits_for_review_is_told_of_at_once(world, model):
    world.configure(autonomy="review")
    learn(world, MONEY)
    assert [line(world), line(world)] == ["lingxi: 1 to review with `lingxi inbox`", ""]


def test_what_else_comes_into_the_inbox_waits_for_a_start(world):
    with Activity.changing(world.place) as activity:
        activity.announce(["MEM-1"], just_learned=[])
    assert (line(world), line(world, "Stop")) == ("", "")
    assert "1 to review" in line(world, "SessionStart")


@pytest.mark.parametrize("reader", UNREAD)
def test_news_is_kept_where_nobody_would_read_it(world, model, reader):
    host, env, fields = UNREAD[reader]
    learn(world, MONEY)

    assert [line(world, event, host, env=env, **fields) for event in SPEAKING] == ["", "", ""]
    assert MONEY.rule in line(world)


def test_the_line_holds_no_control_character(world):
    world.note("MEM-1", "Use \x1b[31mred\x07 and\u202e more. " + "Long. " * 50)
    with Activity.changing(world.place) as activity:
        activity.add_news(["MEM-1"])
        activity.failure = activity.outage = "one\ntwo \x1b]0;title\x07"

    message = line(world)

    assert message.isprintable()
    assert ("red and more" in message, "one two" in message, len(message) < 300) == (True,) * 3


def lift_the_back_off(world):
    spending = Spending.read(world.place)
    for wait in spending.back_off.values():
        wait.until = 0
    spending.save(world.place)


@pytest.mark.parametrize(("status", "cause"), [(401, "could not sign in"), (429, "usage limit")])
def test_a_refusal_is_told_once_for_each_spell(world, model, status, cause):
    teacher = model.model
    for lesson in (MONEY, UTC):
        model.model = lambda *asked: Status(status)
        learn(world, lesson)
        assert cause in line(world, "Stop")
        for _ in range(2):
            work(world.place, "claude")
            lift_the_back_off(world)
            assert line(world) == ""

        model.model = teacher
        world.cli("distill")
        assert "failing" not in line(world)


def test_a_failure_that_was_mended_meanwhile_is_not_told(world, model):
    teacher, model.model = model.model, lambda *asked: Status(401)
    learn(world, MONEY)
    model.model = teacher
    lift_the_back_off(world)
    work(world.place, "claude")
    assert "failing" not in line(world)


def test_a_server_that_fails_is_told_of_only_when_it_fails_again(world, model):
    model.model = lambda *asked: Status(404)
    learn(world, MONEY)
    work(world.place, "claude")
    assert line(world) == ""

    lift_the_back_off(world)
    work(world.place, "claude")

    assert "learning is failing" in line(world)


def test_a_job_is_told_of_only_when_it_has_failed_for_good(world, model):
    model.model = lambda *asked: "no"
    transcript(world, MONEY.quote)
    lines = []
    for _ in range(4):
        work(world.place, "claude")
        lines.append(line(world))
    assert ["prose" in text for text in lines] == [False, False, True, False]


def test_a_config_that_stops_learning_is_told(world, model):
    world.configure(autonomy="reveiw")
    learn(world, MONEY)
    assert "config is corrected" in line(world)


@pytest.mark.parametrize("choice", [{"backend": "none"}, {"max_calls_per_day": 0}])
def test_the_users_own_choice_is_no_failure(world, model, choice):
    world.configure(**choice)
    for _ in range(4):
        learn(world, MONEY)
    assert [line(world, event) for event in SPEAKING] == ["", "", ""]


def install_and_delete(world, monkeypatch, what):
    with monkeypatch.context() as patch:
        if what == "python":
            patch.setattr(sys, "executable", str(world.folder / "old venv/python"))
        else:
            patch.setattr(lingxi_hooks, "__file__", str(world.folder / "old/pkg/__init__.py"))
        write_launchers(world.place.home)


@pytest.mark.parametrize("what", ["python", "package"])
@pytest.mark.parametrize("event", SPEAKING)
def test_a_runtime_that_is_gone_is_told_once_until_it_is_installed(world, monkeypatch, what, event):
    for _ in range(2):
        install_and_delete(world, monkeypatch, what)
        hooks = [world.spawn(world.payload(event)) for _ in range(3)]
        (output,) = filter(None, [hook.communicate()[0] for hook in hooks])
        assert "./install.sh" in json.loads(output)["systemMessage"]
    bare = world.start(shlex.quote(str(hook_script(world.place.home))), world.payload(event))
    assert (bare.communicate(), bare.returncode) == ((b"", b""), 0)


def test_word_of_a_gone_runtime_is_kept_where_nobody_would_read_it(world, monkeypatch):
    install_and_delete(world, monkeypatch, "python")
    for host, env, fields in UNREAD.values():
        assert world.fire(world.payload("Stop", **fields), host, env=env) == {}
    assert world.fire(world.payload("SessionEnd")) == {}
    assert world.fire(world.payload("UserPromptSubmit"), "claude", "second-look") == {}

    assert world.fire(world.payload("UserPromptSubmit", prompt='"agent_id": "x"'))


def test_a_machine_without_lingxi_stays_silent(world):
    (world.home / ".lingxi/bin").mkdir(parents=True)
    assert world.fire(world.payload("SessionStart")) == {}
