"""A year of three conversations a day, in this process, with a clock that the files follow."""

import json
import os
import random
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from unittest import mock

from benchmarks.common import fill, prompts_of, scratch_world, table
from benchmarks.conversation import Conversation, Json, install
from benchmarks.history.registered import arguments_of
from benchmarks.soak import agent
from benchmarks.soak.promises import Promises
from lingxi_hooks.hook.main import respond
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.damage import LOGS
from lingxi_hooks.state.logs import LOG_BYTES
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.worker import work
from tests.support.api import Api
from tests.support.teacher import Lesson, Teacher
from tests.support.world import World

_PROMPTS = [row["prompt"] for row in prompts_of("payments-api")]
_DAY = 86400
_SHOWN_DAYS = (90, 180, 270, 365)
_PARTS = {
    "Logs": ("*.jsonl", "*.jsonl.1"),
    "Notes and index": ("local/*", "inbox/*", "overlay/*", "usage/*", "index/*"),
    "Progress": (Progress.NAME,),
    "Sightings": (Lessons.NAME,),
    "Records": ("ledgers/*",),
    "The rest": ("*",),
}
_LEVEL_PARTS = ("Sightings", "Records", "The rest")
_MOST_GROWTH = 1.15


class Year:
    def __init__(self, world: World, teacher: Teacher) -> None:
        self.world, self.promises = world, Promises(teacher)
        self.chance, self.hosts = random.Random(0), cycle(HOSTS)
        self.start = self.now = time.time() + _DAY
        self.faults: list[str] = []
        self._recent: list[Lesson] = []
        self._transcripts: dict[int, list[Path]] = {}

    def live(self, day: int) -> None:
        """Each conversation has a request that is new. Each week has a rule and a habit."""
        self.now = self.start + day * _DAY
        yesterdays, self._recent = self._recent, [self.promises.new_request() for _ in range(3)]
        said = [[lesson] for lesson in self._recent]
        if day % 7 == 0:
            said[0] += [self.promises.new_rule(), yesterdays[0]]
        if habits := self.promises.habits:
            said[1].append(self.chance.choice(habits))
        self._transcripts[day] = [self._converse(lessons) for lessons in said]
        for path in self._transcripts.pop(day - 30, ()):
            if ".claude" in path.parts:  # it deletes its transcripts after a month
                path.unlink()
        self._age_the_files()
        work(self.world.place, "claude")

    def _converse(self, lessons: list[Lesson]) -> Path:
        conversation = Conversation(self.world, next(self.hosts), self._hook)
        conversation.start()
        prompts = self.chance.sample(_PROMPTS, 10 - len(lessons))
        for work_on_it in (agent.release, agent.change_the_ledger):
            conversation.prompt(prompts.pop())
            unmet = [expected for expected, is_met in work_on_it(conversation) if not is_met]
            self.faults += [f"Not so in {conversation.host}: {expected}" for expected in unmet]
        for prompt in prompts + [lesson.quote for lesson in lessons]:
            conversation.prompt(prompt)
            conversation.command("pytest -q")
            conversation.stop()
        for lesson in lessons:
            self.promises.was_said(lesson, conversation.id)
        conversation.end()
        os.utime(conversation.transcript, (self.now, self.now))
        return conversation.transcript

    def _hook(self, command: str, payload: Json) -> Json:
        self.now += 5
        return respond(json.dumps(payload).encode(), arguments_of(command))

    def _age_the_files(self) -> None:
        """Those that lingxi removes by their age. What was just written has the true time."""
        for pattern in ("ledgers/*", "queue/*/*", "index/*"):
            for path in self.world.state.glob(pattern):
                if path.stat().st_mtime < self.start:
                    os.utime(path, (self.now, self.now))

    def sizes(self) -> dict[str, int]:
        sizes = dict.fromkeys(_PARTS, 0)
        for path in filter(Path.is_file, self.world.state.rglob("*")):
            part = next(name for name, globs in _PARTS.items() if any(map(path.match, globs)))
            sizes[part] += path.stat().st_size
        return sizes

    def inspect(self, half: dict[str, int], whole: dict[str, int]) -> Iterator[str]:
        """Given the sizes after half of the year, and after all of it."""
        for part in _LEVEL_PARTS:
            if whole[part] > _MOST_GROWTH * half[part]:
                yield f"{part}: grew from {half[part]:,} to {whole[part]:,} bytes."
        for kind in LOGS:
            for path in self.world.state.glob(f"{kind.NAME}*"):
                if path.stat().st_size > _MOST_GROWTH * LOG_BYTES:
                    yield f"{path.name} has outgrown its cap."
        # The oldest lessons have made room, as they should.
        kept = {lesson.line for lesson in Lessons.read(self.world.place).lessons.values()}
        for lesson in self.promises.requests[:-300]:
            if len(self.promises.said[lesson.quote]) == 1 and lesson.line not in kept:
                del self.promises.said[lesson.quote]
        yield from self.promises.broken(Store(self.world.place))
        yield from filter(None, self.world.errors().splitlines())


def run() -> list[str]:
    """Prints the state's size, and returns the faults."""
    with scratch_world() as world, Api(teacher := Teacher()) as api:
        fill(world, 50, ["payments-api"])
        agent.add_notes(world)
        world.configure(backend="openai", base_url=api.url)
        install(world)
        year, sizes, lines = Year(world, teacher), {}, []
        with (
            mock.patch("time.time", lambda: year.now),
            mock.patch("lingxi_hooks.deliver.waking.start_worker", lambda *arguments: None),
        ):
            for day in range(1, 366):
                year.live(day)
                api.own, api.own_bodies = [], []
                if day in _SHOWN_DAYS:
                    sizes[day] = year.sizes()
                    kilobytes = [f"{size / 1000:,.0f}" for size in sizes[day].values()]
                    lines.append([day, len(Store(world.place).notes), *kilobytes])
            faults = [*year.faults, *year.inspect(sizes[180], sizes[365])]
    table(["Day", "Notes", *(f"{part}, KB" for part in _PARTS)], lines)
    return faults
