"""Four hosts, writers, the worker and git at once, with kills, full disks and clock jumps."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.common import fill, prompts_of, table
from benchmarks.conversation import Conversation, Json, install
from benchmarks.soak import agent
from benchmarks.soak.promises import Promises
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.damage import damaged_files
from lingxi_hooks.state.logs import Failure
from tests.support.api import Api
from tests.support.teacher import Lesson, Teacher
from tests.support.world import SOURCE, World, system_tools, until

_PROMPTS = [row["prompt"] for row in prompts_of("payments-api")]
_HOUR, _YEAR = 3600, 365 * 86400
_TRANSCRIPTS = (".claude/projects", ".codex/sessions", ".copilot/session-state", ".gemini/tmp")
_FULL_DISK = ("No space left on device", "database or disk is full")
_HIDES_A_FAILURE = " 2>/dev/null || true"
_CHECKED = "Holds and owed edits that were checked"
_TRIALS = (_CHECKED, "Checkouts", "Kills", "Full disks", "Clock jumps")
_DONE_OR_KILLED = (0, -signal.SIGKILL)
_MOST_OPEN_REQUESTS = 100
"""Well under the number of lessons that lingxi keeps."""


class Storm:
    def __init__(self, world: World, api: Api, seed: int) -> None:
        self.world, self.api = world, api
        self.promises = Promises(api.model, seed)
        self.chance = random.Random(seed)
        self.counts: Counter[str] = Counter(dict.fromkeys(_TRIALS, 0))
        self.faults: list[str] = []
        self._open_requests: list[Lesson] = []
        self._requests = threading.Lock()
        self._disk = threading.Lock()
        """Held while it is full, and by git, which is not on trial."""
        self._upsets: list[threading.Event] = []
        """For each full disk and each jump ahead, its end."""

    def rage(self, seconds: float) -> None:
        end = time.monotonic() + seconds

        def repeat(step: Callable[[], None], pause: float) -> None:
            while time.monotonic() < end:
                time.sleep(self.chance.uniform(0, 2 * pause))
                step()

        steps = [(partial(self.converse, host), 2) for host in HOSTS]
        steps += [(self.write, 2), (self.write, 2), (self.distill, 10), (self.check_out, 2)]
        steps += [(self.kill, 3), (self.fill_the_disk, 15), (self.jump_the_clock, 15)]
        with ThreadPoolExecutor(len(steps)) as pool:
            for running in [pool.submit(repeat, *step) for step in steps]:
                running.result()

    def hook(self, command: str, payload: Json) -> Json:
        done = self._run(["sh", "-c", command.removesuffix(_HIDES_A_FAILURE)], json.dumps(payload))
        self.counts["Hooks"] += 1
        with suppress(ValueError):
            if done.returncode == 0 and not done.stderr:
                return dict(json.loads(done.stdout or "{}"))
        self.faults.append(f"A hook failed: {payload['hook_event_name']}: {done}")
        return {}

    def converse(self, host: str) -> None:
        conversation = Conversation(self.world, host, self.hook)
        conversation.start()
        for work in (agent.release, agent.change_the_ledger):
            over = [upset for upset in self._upsets if upset.is_set()]
            conversation.prompt(self.chance.choice(_PROMPTS))
            unmet = [expected for expected, is_met in work(conversation) if not is_met]
            if self._upsets == over:
                self.counts[_CHECKED] += 1
                self.faults += [f"Not so in {host}: {expected}" for expected in unmet]
        lessons = [self._request(), self._request()]
        if self.chance.random() < 0.5:
            lessons.insert(self.chance.randrange(3), self.promises.new_rule())
        for lesson in lessons:
            conversation.prompt(lesson.quote)
            self.promises.was_said(lesson, conversation.id)
            conversation.stop()
        with self._requests:
            self._open_requests += [one for one in lessons if self._comes_up_again(one)]
        if self.chance.random() < 0.8:  # else its host has crashed
            conversation.end()
        self.counts["Conversations"] += 1

    def _request(self) -> Lesson:
        with self._requests:
            waiting = len(self._open_requests)
            if waiting >= _MOST_OPEN_REQUESTS or (waiting and self.chance.random() < 0.5):
                return self._open_requests.pop(self.chance.randrange(waiting))
        return self.promises.new_request()

    def _comes_up_again(self, lesson: Lesson) -> bool:
        is_a_habit = len(self.promises.said[lesson.quote]) > 1
        return bool(lesson.line) and (not is_a_habit or self.chance.random() < 0.2)

    def write(self) -> None:
        rule = f"Keep the {self.promises.word()} folder sorted."
        scope = self.chance.choice(["project", "local", "personal"])
        if self._command("remember", rule, "--scope", scope):
            self.promises.acknowledged.append(rule)

    def distill(self) -> None:
        self._command("distill")

    def _command(self, *arguments: str) -> bool:
        done = self._run(["lingxi", *arguments])
        if done.returncode not in _DONE_OR_KILLED:
            self.counts["Commands that were refused with a reason"] += 1
            is_busy = "Another lingxi process" in done.stderr
            if "Traceback" in done.stderr or not (is_busy or _is_about_the_disk(done.stderr)):
                self.faults.append(f"A command failed: {done}")
        return done.returncode == 0

    def check_out(self) -> None:
        """The rules that were written to `project` are committed, and so leave with the branch."""
        with self._disk:
            self._run(["git", "add", ".lingxi/memory/project"])
            self._run(["git", "commit", "-m", "Add rules"])
            is_on_main = self.world.git("branch", "--show-current") == "main\n"
            if self._run(["git", "checkout", "side" if is_on_main else "main"]).returncode == 0:
                self.counts["Checkouts"] += 1

    def kill(self) -> None:
        """A command or a worker of this world. Half are spared, or on a slow machine none ends."""
        running = filter(_may_be_killed, self.world.processes())
        victims = [pid for pid in running if random.Random(pid).random() < 0.5]
        with suppress(ProcessLookupError):
            if victims:
                os.kill(self.chance.choice(victims), signal.SIGKILL)
                self.counts["Kills"] += 1

    def fill_the_disk(self) -> None:
        ballast = self.world.folder / "ballast"
        with self._disk, self._upset():
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            time.sleep(self.chance.uniform(0.1, 3))
            ballast.unlink()
        self.counts["Full disks"] += 1

    def jump_the_clock(self) -> None:
        """A conversation starts, and the worker makes a pass, a year ahead or behind."""
        seconds, host = self.chance.choice([-_YEAR, _YEAR]), self.chance.choice(list(HOSTS))
        command = shlex.join(self._shifted(seconds, "hook", host))
        Conversation(self.world, host, lambda _, payload: self.hook(command, payload)).start()
        with self._upset() if seconds > 0 else nullcontext():
            done = self._run(self._shifted(seconds, "worker", host))
        if done.returncode not in _DONE_OR_KILLED and not _is_about_the_disk(done.stderr):
            self.faults.append(f"A worker failed: {done}")
        self.counts["Clock jumps"] += 1

    @contextmanager
    def _upset(self) -> Iterator[None]:
        """Meanwhile a conversation's record cannot be written, or expires, so a hold may lapse."""
        self._upsets.append(end := threading.Event())
        yield
        end.set()

    def calm_down(self) -> None:
        """The hours pass, each with the worker's sweep, until it calls the model no more."""
        self.world.settle()
        self.counts["Model calls during the storm"] = len(self.api.own)
        for hour in range(1, 500):
            done = self._run(self._shifted(hour * _HOUR, "worker", "claude"))
            if done.returncode:
                self.faults.append(f"A worker failed: {done}")
            purposes, self.api.own = self.api.purposes, []
            if hour > 1 and set(purposes) <= {"enrich", "compare"}:
                return

    def inspect(self) -> Iterator[str]:
        store = Store(self.world.place)
        yield from self.promises.broken(store)
        yield from store.problems
        yield from damaged_files(store.place)
        for failure in Failure.read(store.place):
            if not _is_about_the_disk(failure.error):
                yield f"Logged by {failure.where}: {failure.error}\n{failure.trace}"
        for habit, host in zip(self.promises.habits, HOSTS, strict=False):
            command = habit.note["triggers"][0]["fires_on"]
            if habit.rule not in Conversation(self.world, host, self.hook).command(command):
                yield f"The trigger of a habit holds nothing in {host}: {habit.rule}"
        if not (self.promises.acknowledged and self.promises.spoken and self.promises.habits):
            yield "The storm was too short to try rules and habits."
        yield from self.untried()
        with suppress(AssertionError):
            until(lambda: not self.world.processes())
        yield from (f"Process {pid} remains." for pid in self.world.processes())

    def untried(self) -> list[str]:
        return [f"The storm was too short. {name}: 0" for name in _TRIALS if not self.counts[name]]

    def _shifted(self, seconds: int, kind: str, host: str) -> list[str]:
        module = ["env", "-C", str(SOURCE), sys.executable, "-m", "benchmarks.soak.shifted"]
        return [*module, str(seconds), kind, str(self.world.repo), host]

    def _run(self, command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
        world = self.world
        return subprocess.run(
            command, input=text, cwd=world.repo, env=world.env, capture_output=True, text=True
        )


def _is_about_the_disk(error: str) -> bool:
    return any(words in error for words in _FULL_DISK)


def _may_be_killed(pid: int) -> bool:
    try:
        words = set(Path(f"/proc/{pid}/cmdline").read_text().split("\0"))
    except OSError:
        return False
    return bool(words & {"remember", "distill", "worker", "lingxi_hooks.worker"})


def _furnish(world: World, url: str, elsewhere: Path) -> None:
    for number, name in enumerate(_TRANSCRIPTS):  # off the disk, so that no host loses a turn
        (folder := elsewhere / str(number)).mkdir()
        (world.home / name).parent.mkdir()
        (world.home / name).symlink_to(folder)
    fill(world, 100)
    agent.add_notes(world)
    world.configure(backend="openai", base_url=url, max_calls_per_day=10**6)
    install(world)
    world.commit()
    world.git("checkout", "-q", "-b", "side")
    world.git("rm", "-q", *(world.project / f"MEM-{number}.md" for number in range(30)))
    world.commit()


def run(disk: Path, seconds: float, seed: int) -> list[str]:
    """Prints what happened, and returns the faults."""
    with TemporaryDirectory() as elsewhere, Api(Teacher()) as api:
        world = World(disk / "world", system_tools(Path(elsewhere, "tools")))
        with mock.patch.dict(os.environ, world.env, clear=True):
            _furnish(world, api.url, Path(elsewhere))
            storm = Storm(world, api, seed)
            storm.rage(seconds)
            storm.calm_down()
            faults = [*storm.inspect(), *storm.faults]
    promises = storm.promises
    counts = dict(sorted(storm.counts.items())) | {
        "Acknowledged rules": len(promises.acknowledged),
        "Spoken rules": len(promises.spoken),
        "Sightings": len(promises.sightings),
        "Habits": len(promises.habits),
    }
    table(["Storm", "Count"], [list(pair) for pair in counts.items()])
    return faults
