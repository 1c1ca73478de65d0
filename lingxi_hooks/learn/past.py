"""Reading a repository's past conversations at once, after the user has agreed to the cost."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lingxi_hooks.config import Config
from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.learn.run import Run
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.model import why_no_backend
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.opening import is_paused

_FURTHER_CALLS = 2
"""To group what a conversation yields, and to adjudicate it."""
_CHARACTERS_PER_TOKEN = 4
_WAIT_SECONDS = 900
"""On the first day, the worker may be in a long pass over the last week."""


@dataclass
class Estimate:
    paths: list[Path] = field(default_factory=list)
    fewest_calls: int = 0
    tokens: int = 0
    """Those that extraction reads."""
    left_out: list[str] = field(default_factory=list)
    """Why some have to wait."""

    @property
    def most_calls(self) -> int:
        return self.fewest_calls + _FURTHER_CALLS * len(self.paths)

    @classmethod
    def of(cls, store: Store, paths: list[Path]) -> "Estimate":
        """For those of the transcripts that have something to read. Nothing is sent."""
        run, estimate = Run(store), cls()
        for path in paths:
            with suppress(OSError, LingxiError):  # it has gone, or cannot be read
                for requests in run.requests([path]):
                    if path in run.withheld:
                        continue
                    characters = sum(len(one.system) + len(one.text) for one in requests)
                    estimate.paths.append(path)
                    estimate.fewest_calls += len(requests)
                    estimate.tokens += characters // _CHARACTERS_PER_TOKEN
        for reason, number in Counter(run.withheld.values()).items():
            estimate.left_out.append(f"for {number} of them, {reason}.")
        return estimate


@dataclass
class Offer:
    estimate: Estimate
    obstacles: list[str]
    """Why some conversations, or all, cannot be read now."""


@dataclass
class Reading:
    conversations: int = 0
    calls: int = 0
    left: int = 0
    problems: list[str] = field(default_factory=list)
    was_interrupted: bool = False


def offer(store: Store) -> Offer:
    if is_paused(store.place):
        return Offer(
            Estimate(), ["lingxi is paused. Run `lingxi resume`, or unset LINGXI_DISABLE."]
        )
    try:
        run = Run(store)
    except DamagedError as error:
        return Offer(Estimate(), [str(error)])
    hosts = {path: transcripts.host_of(path) for path in run.due(backfill=True)}
    obstacles = {host: why_no_backend(run.config, host) for host in sorted(set(hosts.values()))}
    paths = [path for path, host in hosts.items() if not obstacles[host]]
    estimate = Estimate.of(store, paths)
    return Offer(estimate, [*dict.fromkeys(filter(None, obstacles.values())), *estimate.left_out])


def daily_cap(config: Config) -> int | None:
    """The default is for work that nobody has asked for. One that somebody has set holds."""
    return config.max_calls_per_day if "max_calls_per_day" in config.model_fields_set else None


def read(store: Store, agreed: Estimate, advance: Callable[[], None]) -> Reading:
    """Newest first. What it does not get to is not queued, so a stop is a stop."""
    reading = Reading(left=len(agreed.paths))
    store.place.prepare()
    try:
        with locked(store.place.lock("worker"), wait=_WAIT_SECONDS):
            store.refresh()
            run = Run(store)
            run.budget = _budget(run, agreed)
            try:
                _read_each(run, agreed.paths, reading, advance)
            finally:
                reading.calls = run.budget.calls
                reading.problems = list(dict.fromkeys(run.report.failures + run.report.remarks))
    except KeyboardInterrupt:
        reading.was_interrupted = True
    except LingxiError as error:
        reading.problems.append(str(error))
    return reading


def _budget(run: Run, agreed: Estimate) -> Budget:
    """The user is here, and may just have mended the cause of a back-off."""
    cap = daily_cap(run.config)
    if cap is None:  # on an account of its own, so that today's corrections are still learned
        return Budget(run.place, "init", agreed.most_calls, per_day=10**9, insist=True)
    return Budget(run.place, "capture", agreed.most_calls, cap, insist=True)


def _read_each(run: Run, paths: list[Path], reading: Reading, advance: Callable[[], None]) -> None:
    for path in paths:
        if not run.can_read(transcripts.host_of(path)):
            continue
        if run.budget.calls >= run.budget.per_run:
            run.report.remarks.append(f"The {run.budget.per_run} calls of the estimate are spent.")
            return
        run.enqueue([path])
        run.distill([path])
        if run.progress.entry(path).state not in ("waiting", "failed"):
            reading.conversations += 1
            reading.left -= 1
        advance()
