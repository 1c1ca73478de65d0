"""The same work at the usual size and at ten times it."""

import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial, update_wrapper
from itertools import cycle

from benchmarks.common import REPOSITORIES, fill, notes_of, scratch_world
from benchmarks.conversation import Conversation, Json, install
from benchmarks.limits.measure import Measured, expect, measure
from benchmarks.soak import agent
from benchmarks.soak.promises import Promises
from benchmarks.speed import PROMPTS
from lingxi_hooks import runtime
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.progress import Progress, size_and_time
from lingxi_hooks.state.sightings import Lesson, Lessons, Sighting
from lingxi_hooks.worker import work
from tests.support.api import Api
from tests.support.teacher import MONEY, Teacher
from tests.support.teacher import Lesson as Taught
from tests.support.transcripts import transcript
from tests.support.world import World

Results = Iterator[tuple[str, Measured]]
Case = Callable[[World, Promises, int], Results]
_HOOK_RUNS, _RUNS = 20, 3
_WORK = [("assistant", "Reading the next file. " * 20), ("ran", "cat app/orders.py")]


def compare(case: Case, usual: int) -> list[list[object]]:
    """Medians, where a case gives one name to several results."""
    found: dict[str, dict[int, list[Measured]]] = defaultdict(lambda: defaultdict(list))
    for size in (usual, 10 * usual):
        with scratch_world() as world, Api(teacher := Teacher()) as api:
            caps = {"max_calls_per_run": 10**5, "max_calls_per_day": 10**5}
            world.configure(backend="openai", base_url=api.url, **caps)
            install(world)
            promises = Promises(teacher)
            for name, result in case(world, promises, size):
                expect(result.code == 0, name, result)
                found[name][size].append(result)
            faults = [*promises.broken(Store(world.place)), *world.errors().splitlines()]
            expect(not faults, case.__name__, faults)
    lines: list[list[object]] = []
    for name, by_size in found.items():
        times = [statistics.median(one.times for one in some) for some in by_size.values()]
        peaks = [statistics.median(one.megabytes for one in some) for some in by_size.values()]
        figures = ([f"{size:,}" for size in by_size], map(_rounded, times), map(_rounded, peaks))
        lines.append([name, *map(" / ".join, figures)])
    return lines


def _rounded(figure: float) -> str:
    return f"{figure:.1f}" if figure < 10 else f"{figure:,.0f}"


def _rest_the_worker(world: World) -> None:
    with Activity.changing(world.place) as activity:
        activity.ran_at, activity.work_at = time.time(), 0


def _sweep(world: World) -> Measured:
    with Activity.changing(world.place) as activity:
        activity.ran_at = 0
    return measure(world, [*runtime.command("lingxi_hooks.worker"), str(world.repo), "claude"])


def _say(world: World, promises: Promises, host: str, lesson: Taught) -> None:
    session = promises.word()
    transcript(world, *_WORK, lesson.quote, host=host, session=session)
    promises.was_said(lesson, session)


def notes(world: World, promises: Promises, size: int) -> Results:
    """Each has a trigger or a check, of each kind in turn."""
    fill(world, size)
    paths = [note["paths"] for name in REPOSITORIES for note in notes_of(name)]
    for number in range(size):
        word = promises.word()
        keys = [
            {"triggers": {"command": f"^make {word}"}},
            {"triggers": {"added": f"import {word}", "error": f"cannot find {word}"}},
            {"triggers": {"tool": f"mcp__{word}__*"}},
            {"check": {"forbid": rf"{word}\("}},
            {"check": {"require_command": f"^{word}"}},
            {"check": {"require_edit": [f"{word}/**"]}},
        ][number % 6]
        if number % 6 > 3 and not paths[number % len(paths)]:  # or every edit would owe them all
            keys = {"check": {"target": "command", "forbid": f"^{word}"}}
        ((key, value),) = keys.items()
        path = world.project / f"MEM-{number}.md"
        path.write_text(path.read_text().replace("---\n", f"---\n{key}: {json.dumps(value)}\n", 1))
    agent.add_notes(world)
    yield "Notes: a first index", measure(world, ["lingxi", "list"])
    expect(not Store(world.place).problems, "the notes are read", Store(world.place).problems)
    _rest_the_worker(world)
    results: list[Measured] = []

    def run(command: str, payload: Json) -> Json:
        results.append(measure(world, ["sh", "-c", command], json.dumps(payload), bare_starts=1))
        return dict(json.loads(results[-1].out or "{}"))

    for number, host in zip(range(_HOOK_RUNS), cycle(HOSTS)):
        conversation = Conversation(world, host, run)
        expect(conversation.start(), "a start brings the summary")
        yield "Notes: a start", results[-1]
        conversation.prompt(PROMPTS[number])
        yield "Notes: a prompt", results[-1]
        expect(conversation.command("make release"), "a command is held")
        yield "Notes: a held command", results[-1]
        conversation.edit("ledger/book.py", "total = 0")
        yield "Notes: before an edit", results[-2]
        yield "Notes: after an edit", results[-1]
        expect(conversation.stop(), "an owed edit continues the turn")
        yield "Notes: a stop with an owed edit", results[-1]


def sightings(world: World, promises: Promises, size: int) -> Results:
    """In 300 lessons, the most that are kept. Each has at most 20."""
    fill(world, 50)
    known = Lessons()
    for _ in range(300):
        word = promises.word()
        seen = Sighting(quotes=[f"is {word} done?"], assistant="Done. " * 230, human="Go on. " * 40)
        seen.did_before = [f"pytest tests/test_{word}_{number}.py" for number in range(12)]
        some = [seen.replace(conversation=promises.word(), at=at) for at in range(size // 300)]
        known.lessons[word] = Lesson(line=f"Finish {word}", sightings=some)
    known.save(world.place)
    for _ in range(_RUNS):
        request = promises.new_request()
        for host in ("claude", "codex"):
            _say(world, promises, host, request)
        yield "Sightings: a sweep that learns a habit", _sweep(world)


def conversations(world: World, promises: Promises, size: int) -> Results:
    """They have been read, and one in five is recent enough to have its record."""
    progress = Progress()
    for number, host in zip(range(size), cycle(HOSTS)):
        session = promises.word()
        path = transcript(world, PROMPTS[0], host=host, hours_ago=1 + number, session=session)
        entry = progress.entry(path)
        entry.state, entry.host, entry.stamp = "done", host, size_and_time(path)
        entry.seen = [promises.word() for _ in range(10)]
        if number < size / 5:
            named = {f"MEM-{note}": promises.word() for note in range(40)}
            record = ConversationRecord(transcript=str(path), ended=time.time(), named=named)
            record.save(world.place, session)
    progress.save(world.place)
    fill(world, 50)
    work(world.place, "claude")
    for number in range(_HOOK_RUNS):
        start = json.dumps(world.payload("SessionStart", session=str(number), source="startup"))
        hook = ["sh", "-c", hook_command("claude")]
        result = measure(world, hook, start, bare_starts=1)
        expect("additionalContext" in result.out, "a start brings the summary", result)
        yield "Conversations on disk: a start", result
    for _ in range(_RUNS):
        _say(world, promises, "claude", promises.new_rule())
        yield "Conversations on disk: a sweep that learns a rule", _sweep(world)


def backlog(world: World, promises: Promises, size: int) -> Results:
    """Each has a sighting, and one in ten makes a habit of the one before."""
    fill(world, 50)
    request = promises.new_request()
    for number, host in zip(range(size), cycle(HOSTS)):
        request = request if number % 10 == 9 else promises.new_request()
        _say(world, promises, host, request)
    yield "Unread conversations: a sweep that reads all", _sweep(world)


def _transcript(host: str, world: World, promises: Promises, size: int) -> Results:
    """In megabytes, with a prompt and 20 commands in each."""
    promises.teacher.lessons = {MONEY.quote: MONEY}
    work_on_it = [*_WORK, ("tool", "a line of output\n" * 2720)] * 20
    turns = [turn for number in range(size) for turn in (f"explain module {number}", *work_on_it)]
    path = transcript(world, *turns, MONEY.quote, host=host, session="long")
    promises.was_said(MONEY, "long")
    yield f"A transcript of {host}, in MB", _sweep(world)
    expect(0.95 < path.stat().st_size / size / 1e6 < 1.05, "its size", path.stat().st_size)


def _transcript_of(host: str) -> Case:
    case = update_wrapper(partial(_transcript, host), _transcript)
    case.__name__ = host
    return case


CASES: dict[Case, int] = {
    notes: 100,
    sightings: 600,
    conversations: 500,
    backlog: 30,
    **{_transcript_of(host): 20 for host in HOSTS},
}
"""Each with its usual size."""
