"""When the worker is woken, and what a woken pass reads."""

import threading
import time
from unittest import mock

import pytest

from lingxi_hooks import config, posix
from lingxi_hooks.deliver.waking import BATCH_TURNS
from lingxi_hooks.hosts.launcher import hook_script, write_launchers
from lingxi_hooks.learn import schedule
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.worker import work
from tests.support.teacher import MONEY, UNRELATED, UTC
from tests.support.transcripts import transcript
from tests.support.world import context_of, until

RULE = f"No, {MONEY.quote}"


@pytest.fixture(autouse=True)
def _just_swept(world, model):
    """A model was called a moment ago, so nothing here comes from the interval."""
    world.configure(interval_minutes=30)
    set_activity(world, ran_at=time.time(), called_at=time.time())


def set_activity(world, **fields):
    with Activity.changing(world.place) as activity:
        vars(activity).update(fields)


class Talk:
    """A conversation that goes on. With `really`, its hooks are processes, and start workers."""

    def __init__(self, world, host="claude", session="s1", really=False):
        self.world, self.host, self.session, self.really = world, host, session, really
        self.turns = []
        self._write()

    def _write(self):
        options = {"host": self.host, "session": self.session, "hours_ago": 0}
        self.path = transcript(self.world, *self.turns, **options)

    def event(self, name, **fields):
        fields |= {"session": self.session, "transcript_path": str(self.path)}
        if self.really:
            return self.world.fire(self.world.payload(name, **fields), self.host)
        return self.world.hook(name, self.host, **fields)

    def prompt(self, text, **fields):
        output = self.event("UserPromptSubmit", prompt=text, **fields)
        self.turns += [text, ("assistant", "Done.")]
        self._write()
        return output

    def turn(self, text):
        self.prompt(text)
        return self.event("Stop")


def due(world, **options):
    place = world.place
    return schedule.due(place, config.load(place), Progress.read(place), **options)


def rules(world):
    return {note["one_liner"] for note in world.notes()}


def test_a_turn_that_states_a_rule_wakes_the_worker_when_it_ends(world, host):
    talk = Talk(world, host)
    talk.turn(UNRELATED)
    talk.prompt(RULE)
    assert (world.worker_starts.call_count, due(world)) == (0, [])

    talk.event("Stop")

    assert world.worker_starts.call_count == 1
    work(world.place, host)
    assert rules(world) == {MONEY.rule}
    talk.turn("now add a footer")
    assert (world.worker_starts.call_count, due(world)) == (1, [])


@pytest.mark.parametrize("registrations", [[()], [(), ("plugin",)]])
def test_a_turn_that_the_hook_continues_wakes_at_its_later_stop(world, registrations):
    world.note("MEM-1", "Run the tests.", timing="post", check={"require_command": "^pytest"})
    talk = Talk(world)
    talk.prompt(RULE)
    talk.event("PostToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": "x"})

    outputs = [talk.event("Stop", arguments=arguments) for arguments in registrations]
    assert (outputs[0]["decision"], world.worker_starts.call_count) == ("block", 0)

    talk.event("Stop", stop_hook_active=True)
    assert world.worker_starts.call_count == 1


def test_an_interrupted_turn_is_picked_up_by_the_next_prompt_but_not_by_one_within_it(world):
    talk = Talk(world)
    talk.prompt(RULE, prompt_id="first")
    talk.prompt("and the footer", prompt_id="first")
    assert not world.worker_starts.called

    talk.prompt(UNRELATED, prompt_id="second")

    assert (world.worker_starts.call_count, due(world, sweep=False)) == (1, [talk.path])


def test_a_conversation_that_goes_on_is_read_in_batches_from_where_it_stopped(world, model):
    talk = Talk(world)
    for number in range(2 * BATCH_TURNS + 1):
        talk.turn(f"explain module {number}")
        if Activity.read(world.place).woken_at:
            work(world.place, "claude")

    extracted = [data["turns"] for purpose, data in model.own if purpose == "extract"]
    assert [len(turns) for turns in extracted] == [BATCH_TURNS, BATCH_TURNS]
    assert world.worker_starts.call_count == 2


def test_a_cleared_conversation_is_read_then_and_there(world, host):
    talk = Talk(world, host, really=True)
    talk.turn(f"hm so {MONEY.quote}")
    assert not Activity.read(world.place).started_at, "nothing in it sounded like a rule"

    talk.event("SessionEnd", reason="clear")
    world.settle()

    assert rules(world) == {MONEY.rule}


@pytest.mark.parametrize("other_host", ["claude", "codex"])
def test_a_parallel_conversation_and_a_subagent_get_the_rule_at_once(world, host, other_host):
    talk, other = Talk(world, host), Talk(world, other_host, "s2")
    other.event("SessionStart")
    other.turn("add a footer")

    talk.turn(RULE)
    work(world.place, host)

    assert MONEY.rule in context_of(other.event("SubagentStart", agent_id="a1"))
    assert MONEY.rule in context_of(other.prompt(UNRELATED))
    assert MONEY.rule not in context_of(other.prompt("add a header"))


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_any_start_prompt_or_stop_wakes_the_sweep_once_it_is_due(world, event):
    transcript(world, MONEY.quote)
    talk = Talk(world)
    talk.event(event, prompt=UNRELATED)
    assert not world.worker_starts.called

    set_activity(world, ran_at=time.time() - 31 * 60)
    talk.event(event, prompt=UNRELATED)

    assert world.worker_starts.call_count == 1
    work(world.place, "claude")
    assert rules(world) == {MONEY.rule}


def test_a_stop_goes_by_the_interval_that_the_user_set(world):
    world.configure(interval_minutes=120)
    set_activity(world, ran_at=time.time() - 3600)
    Talk(world).turn(UNRELATED)
    assert not world.worker_starts.called


def test_a_woken_pass_searches_no_folder_and_leaves_the_upkeep_to_the_sweep(world, model):
    world.note("MEM-1", "Keep the changelog current.")
    transcript(world, UTC.quote)
    Talk(world).turn(RULE)

    with mock.patch("lingxi_hooks.hosts.transcripts.find", side_effect=AssertionError):
        work(world.place, "claude")

    assert {"enrich", "compare"}.isdisjoint(model.purposes)
    assert (MONEY.rule in rules(world), UTC.rule in rules(world)) == (True, False)
    set_activity(world, ran_at=0)
    work(world.place, "claude")
    assert ("enrich" in model.purposes, UTC.rule in rules(world)) == (True, True)


@pytest.mark.parametrize("over", ["ended", "idle"])
def test_an_open_conversation_is_due_once_it_is_over_though_it_has_not_grown(world, over):
    talk = Talk(world)
    talk.turn(RULE)
    work(world.place, "claude")
    progress = Progress.read(world.place)
    progress.sessions["s1"].state = "open"
    progress.save(world.place)
    assert due(world) == []

    if over == "ended":
        talk.event("SessionEnd")
    else:
        world.configure(idle_minutes=0)

    assert due(world, sweep=over == "idle") == [talk.path]


def test_a_job_whose_transcript_was_deleted_ends_as_skipped(world):
    world.configure(backend="none")
    talk = Talk(world)
    talk.turn(RULE)
    work(world.place, "claude")
    assert world.cli("status", "--json").json["queue"]["waiting"] == 1

    talk.path.unlink()
    work(world.place, "claude")

    assert Progress.read(world.place).sessions["s1"].state == "skipped"
    assert "its transcript was deleted" in world.cli("log").out


def test_a_job_whose_transcript_was_archived_is_still_done(world):
    world.configure(backend="none")
    talk = Talk(world, "codex")
    talk.turn(RULE)
    talk.event("SessionEnd")
    work(world.place, "codex")
    (archive := world.home / ".codex/archived_sessions").mkdir()
    talk.path.rename(archive / talk.path.name)
    work(world.place, "codex")

    world.configure(backend="openai")
    world.cli("distill")

    assert rules(world) == {MONEY.rule}


@pytest.mark.parametrize("session", ["s1", "s2"])
def test_a_wake_that_comes_while_the_worker_runs_is_not_lost(world, model, session):
    teacher, released = model.model, threading.Event()
    model.model = lambda *asked: released.wait(60) and teacher(*asked)
    talk = Talk(world, really=True)
    talk.turn(RULE)
    until(lambda: model.own)

    (talk if session == "s1" else Talk(world, session=session, really=True)).turn(UTC.quote)
    assert Activity.read(world.place).unfinished == 1, "there is still one worker"
    released.set()
    world.settle()

    assert rules(world) == {MONEY.rule, UTC.rule}
    assert not Activity.read(world.place).wants_a_worker


def test_a_wake_that_found_a_command_holding_the_lock_is_taken_up_by_the_next_hook(world):
    talk = Talk(world)
    with posix.Flock(world.place.lock("worker"), wait=0):
        talk.turn(RULE)
    assert not world.worker_starts.called

    talk.prompt(UNRELATED)

    assert world.worker_starts.called


@pytest.mark.parametrize("fault", ["it raises", "it cannot start"])
def test_a_broken_worker_is_started_twice_and_then_rests_and_the_user_is_told_once(world, fault):
    talk, outputs = Talk(world, really=True), []
    if fault == "it raises":
        (world.state / "processed-sessions.json").write_text("{")
    else:  # the hook does without this library, and the worker does not
        broken = world.file(world.folder / "broken/site-packages/filelock.py", "raise ImportError")
        write_launchers(world.place.home)
        launcher = hook_script(world.place.home)
        first = f'sys.path.insert(0, "{broken.parent}"); sys.path +='
        launcher.write_text(launcher.read_text().replace("sys.path +=", first))

    for _ in range(3):
        outputs.append(talk.prompt(RULE))
        world.settle()
        outputs.append(talk.event("Stop"))
        world.settle()

    assert Activity.read(world.place).unfinished == 2
    (message,) = [output["systemMessage"] for output in outputs if "systemMessage" in output]
    assert "keeps crashing" in message

    write_launchers(world.place.home)
    (world.state / "processed-sessions.json").unlink(missing_ok=True)
    set_activity(world, started_at=time.time() - 3600)
    talk.event("Stop")
    world.settle()
    assert (rules(world), Activity.read(world.place).unfinished) == ({MONEY.rule}, 0)


@pytest.mark.parametrize("prompt", ["No, use pnpm", "No. Use pnpm.", "Stop, we count in cents"])
def test_a_correction_that_opens_with_no_wakes_the_worker(world, prompt):
    talk = Talk(world)
    talk.turn("add a footer")
    before = world.worker_starts.call_count
    talk.turn(prompt)
    assert world.worker_starts.call_count == before + 1


def test_a_long_plan_wakes_it_only_by_the_words_around_it(world):
    plan = "Implement this:\n" + "- The cache never expires.\n" * 80 + "That is all."
    talk = Talk(world)
    talk.turn(plan)
    assert not world.worker_starts.called
    talk.turn(f"{plan}\nAnd from now on, ask first.")
    assert world.worker_starts.called
