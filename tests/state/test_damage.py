"""Damage is reported, never read as empty, and never fatal."""

import json
import shlex
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from lingxi_hooks import worker
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.review import weeks
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state import damage
from lingxi_hooks.state.label import FORMAT
from lingxi_hooks.state.logs import Logged
from lingxi_hooks.state.reviews import ReviewProgress
from lingxi_hooks.state.sightings import Lesson, Lessons
from lingxi_hooks.state.stored import StateFile
from tests.support.teacher import MONEY, RELATED, UTC
from tests.support.transcripts import transcript


@pytest.fixture
def lived_in(world, model):
    """With a file of every kind."""
    world.cli("install")
    world.write(MONEY.payload())
    world.hook("SessionStart")
    world.brief(RELATED)
    Lessons(lessons={"a": Lesson(line="Add tests")}).save(world.place)
    ReviewProgress(seen=["1"]).save(world.place)
    weeks.keep_tally(world.place)
    world.cli("inbox")
    transcript(world, UTC.quote)
    world.configure(max_calls_per_run=1)
    world.cli("distill")
    world.brief("/remember to water the plants")
    Questions(world.place).open(question="Which queue?")


def kinds_of(base):
    found = {kind for child in base.__subclasses__() for kind in (child, *kinds_of(child))}
    return {kind for kind in found if kind.NAME and kind.__module__.startswith("lingxi_hooks")}


def test_doctor_knows_every_kind():
    assert (kinds_of(StateFile), kinds_of(Logged)) == (set(damage.FILES), set(damage.LOGS))


@pytest.mark.parametrize("harm", ["cut off", "wrong types"])
@pytest.mark.parametrize("kind", damage.FILES, ids=lambda kind: kind.__name__)
def test_a_damaged_file_is_named_and_kept_and_the_notes_still_arrive(world, lived_in, kind, harm):
    key = kind.keys(world.place)[0]
    path = Path(kind.location(world.place, key))
    text = path.read_text()[:-3]
    if harm == "wrong types":
        text = json.dumps(dict.fromkeys(kind.read(world.place, key).to_json(defaults=True)))
    path.write_text(text)

    assert str(path) in world.cli("doctor", code=1).out
    world.hook("SessionStart")
    assert MONEY.rule in world.brief(RELATED, session="s2")
    for command in (["distill"], ["answer"], ["remember", MONEY.rule], ["portrait"]):
        world.cli(*command, code=None)

    assert str(path) in world.cli("status").out
    assert text in world.stored_text()


@pytest.mark.parametrize("name", ["processed-sessions.json", "usage.json"])
def test_nothing_is_paid_for_while_progress_or_spending_is_damaged(world, model, name):
    transcript(world, MONEY.quote)
    world.cli("distill")
    (path,) = world.folder.rglob(name)
    path.write_text("{")
    transcript(world, UTC.quote)

    assert name in world.cli("distill", code=1).err
    assert model.purposes == ["extract", "adjudicate"]


def test_a_conversation_whose_record_was_damaged_may_have_been_paused(world, model):
    world.brief(MONEY.quote, env={"LINGXI_DISABLE": "1"})
    (world.state / "ledgers/s1.json").write_text("")
    world.brief(RELATED)

    said = world.cli("distill", "--transcript", transcript(world, MONEY.quote, session="s1")).out

    assert ("damaged" in said, model.own) == (True, [])


def test_keys_that_this_release_does_not_know_are_kept(world, model):
    transcript(world, MONEY.quote)
    world.cli("distill")
    path = world.state / "processed-sessions.json"
    path.write_text(path.read_text().replace('"path"', '"colour": "blue", "path"'))
    transcript(world, UTC.quote)

    world.cli("distill")

    assert world.cli("status", "--json").json["queue"]["done"] == 2
    assert '"colour": "blue"' in path.read_text()


def test_a_damaged_line_of_a_log_is_named_and_the_others_are_read(world):
    world.cli("remember", "Use uv")
    with (world.state / "memory-ops.jsonl").open("a") as file:
        file.write('\n{"at": 1, "op": "cre')
    world.cli("remember", "Use git")

    assert len(world.cli("log", "--json").json) == 2
    assert "memory-ops.jsonl has damaged lines" in world.cli("doctor", code=None).out


def test_a_newer_format_is_left_alone(world):
    world.write(MONEY.payload())
    (world.state / "format.json").write_text(json.dumps({"format": FORMAT + 1}))

    assert "newer lingxi" in world.cli("remember", "Use uv", code=1).err
    assert (world.brief(RELATED), "Use uv" in world.stored_text()) == ("", False)


def test_a_failure_in_a_hook_or_the_worker_is_logged_with_its_traceback(world, monkeypatch):
    world.write(MONEY.payload())
    monkeypatch.chdir(world.repo)
    failure = RuntimeError("password=hunter2-fake")
    with mock.patch("lingxi_hooks.search.rank.candidates", side_effect=failure):
        assert world.brief(RELATED) == ""
    failure = failure.with_traceback(None)
    with mock.patch("lingxi_hooks.learn.schedule.due", side_effect=failure), mock.patch("os.nice"):
        worker.main(str(world.repo), "claude")

    in_hook, in_worker = world.cli("status", "--json").json["errors"]
    assert ('rank.py", line' in in_hook["trace"], 'run.py", line' in in_worker["trace"]) == (
        True,
        True,
    )
    assert "hunter2" not in world.errors()


@pytest.mark.parametrize("read_only", ["checkout", "everything"])
def test_a_read_only_checkout_without_an_index_delivers(world, read_only):
    if subprocess.run(["unshare", "-rm", "true"], env=world.env, capture_output=True).returncode:
        pytest.skip("no mount namespace can be made here")
    world.fire(b"{}")
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples)
    for number in range(250):
        world.note(f"MEM-{number}", f"Service w{number}x keeps its own queue.")
    folder = shlex.quote(str(world.repo if read_only == "checkout" else world.folder))
    script = f"mount --bind {folder} {folder} && mount -o remount,bind,ro {folder} && cd /"

    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", f"{script} && {hook_command('claude')}"],
        input=json.dumps(world.payload("UserPromptSubmit", prompt=RELATED)),
        env=world.env,
        capture_output=True,
        text=True,
    )

    assert MONEY.rule in done.stdout
    assert not world.state.exists()
    assert len(list(world.home.glob(".lingxi/index/*.db"))) == (1 if read_only == "checkout" else 0)
