"""One pass over the queue, in the background or in the foreground."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lingxi_hooks import config, hosts
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.learn import arrivals, enrich, extract, schedule, select
from lingxi_hooks.learn.distill import Job
from lingxi_hooks.learn.proposal import Outcome
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.model import Model, backend_for
from lingxi_hooks.llm.protocol import ModelError, Request
from lingxi_hooks.llm.providers import Providers
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.logs import Distilled, Failure
from lingxi_hooks.state.opening import is_paused
from lingxi_hooks.state.progress import MOST_ATTEMPTS, Entry, Progress, key_of, size_and_time
from lingxi_hooks.state.queue import Checkpoint

_FEWEST_FOR_A_DIALOGUE = 25
"""A transcript with fewer records may be a session that was opened and closed."""


@dataclass
class Report:
    conversations: int = 0
    outcomes: list[Outcome] = field(default_factory=list)
    enriched: int = 0
    remarks: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


class Run:
    """The caller holds the worker's lock. Raises DamagedError rather than pay for all again."""

    def __init__(self, store: Store, *, insist: bool = False) -> None:
        self.store = store
        self.place = store.place
        self.config = config.load(self.place)
        self.progress = Progress.read(self.place)
        caps = self.config.max_calls_per_run, self.config.max_calls_per_day
        self.budget = Budget(self.place, "capture", *caps, insist=insist)
        self.report = Report()
        self.withheld: dict[Path, str] = {}
        """The conversations that have to wait, each with why."""
        self._providers = Providers(self.place, self.config)
        self._insists = insist
        """The user has named the transcripts."""
        self._seen = self.progress.seen_turns()
        for unfinished in Checkpoint.read_all(self.place).values():
            self._seen.update(unfinished.read_turns)
        self._exhausted: set[str] = set()
        """The hosts whose backend can do no more in this run."""

    def start_from(self, host: Host) -> None:
        """The hooks of a host with no backend may lack the variables that another's client needs.

        So a pass that they wake calls only a backend that the user has chosen.
        """
        if not host.backend:
            self.budget.started_from = host.title
            if self.config.backend == "auto":
                self._exhausted |= {other.name for other in hosts.every() if other.backend}

    def due(self, *, backfill: bool = False, sweep: bool = True) -> list[Path]:
        return schedule.due(self.place, self.config, self.progress, backfill=backfill, sweep=sweep)

    def enqueue(self, paths: list[Path]) -> None:
        for path in paths:
            entry = self.progress.entry(path)
            if entry.state != "waiting":
                entry.state, entry.why, entry.attempts = "waiting", "", 0
            entry.host = entry.host or transcripts.host_of(path)
        schedule.skip_the_deleted(self.place, self.progress)
        self.progress.save(self.place)

    def can_read(self, host: str) -> bool:
        return host not in self._exhausted and not is_paused(self.place)

    def distill(self, paths: Iterable[Path]) -> None:
        """Those that failed last time go last, so that none can keep the others waiting."""
        for path in sorted(paths, key=self.progress.failed_at):
            entry = self.progress.entry(path)
            if self.can_read(entry.host):
                with self.budget.working_on(key_of(path), has_failed_before=entry.failed_at > 0):
                    self._try(path, entry)
        self.progress.save(self.place)

    def _try(self, path: Path, entry: Entry) -> None:
        calls = self.budget.calls
        try:
            self._distill(path, entry)
            entry.failed_at = 0
        except ModelError as error:
            self._failed(error, entry.host)
            if self.budget.calls > calls and error.kind != "budget":
                entry.failed_at = time.time()
            if error.blames_the_request:
                self._attempted(entry, error)
        except (LingxiError, OSError) as error:
            self._failed(error, entry.host)
            self._attempted(entry, error)
        except ImportError:  # the runtime is broken, which must not count against a conversation
            raise
        except Exception as error:  # a fault of ours, which this conversation alone may set off
            failure = Failure.of("capture", error)
            failure.error = scrub(failure.error)
            failure.log(self.place)
            named = LingxiError(f"{path.name} could not be read: {failure.error}")
            self._failed(named, entry.host)
            self._attempted(entry, named)

    def improve_notes(self, host: str = "", batches: int = 1) -> None:
        """Give examples to notes that have none, and compare new ones with their neighbours."""
        arrivals.begin(self.store, self.progress)
        if host in self._exhausted or self.report.failures:
            return
        try:
            for _ in range(batches):
                if enrich.wanting(self.store):
                    self.report.enriched += enrich.run(self._model(host), self.store)
                if arrivals.wanting(self.store, self.progress):
                    arrivals.run(self._model(host), self.store, self.progress)
        except ModelError as error:
            self._failed(error, host)

    def requests(self, paths: Iterable[Path]) -> Iterator[list[Request]]:
        """Per conversation, the extraction requests that it would take. Nothing is sent."""
        for path in paths:
            conversation = transcripts.read(path)
            if reason := select.reason_to_skip(conversation, self.place, self.config):
                self.report.remarks.append(f"Skipped {path.name}: {reason}.")
            elif reason := select.reason_to_wait(conversation, self.config):
                self._withhold(path, reason)
            elif turns := self._unread(conversation):
                self._seen.update(turn.id for turn in turns)
                self._withholds(path, conversation)
                job = Job(self.store, conversation, self._providers)
                earlier = list(job.earlier().values())
                yield [extract.request(part, earlier) for part in job.unsent(turns)]

    def requests_to_improve_notes(self) -> Iterator[Request]:
        if enrich.wanting(self.store):
            yield enrich.request(self.store)
        if arrivals.wanting(self.store, self.progress):
            yield arrivals.request(self.store, self.progress)

    def _unread(self, conversation: Conversation) -> list[Turn]:
        notes = list(self.store.notes.values())
        return select.unread(
            conversation, self.place, self.config, self._seen, notes, is_named=self._insists
        )

    def _distill(self, path: Path, entry: Entry) -> None:
        entry.stamp = size_and_time(path)
        conversation = transcripts.read(path)
        entry.host = conversation.host
        if reason := select.reason_to_skip(conversation, self.place, self.config):
            self._skip(entry, "skipped", reason)
        elif reason := select.reason_to_wait(conversation, self.config):
            self._withhold(path, reason)
            entry.state, entry.why = "waiting", reason
        elif conversation.recognised:
            self._run_job(conversation, entry)
        else:
            state = "unrecognised" if conversation.records >= _FEWEST_FOR_A_DIALOGUE else "skipped"
            titles = " or ".join(host.title for host in hosts.every())
            self._skip(entry, state, f"no dialogue of {titles} was recognised in it")

    def _run_job(self, conversation: Conversation, entry: Entry) -> None:
        job, turns = Job(self.store, conversation, self._providers), self._unread(conversation)
        if turns or job.read_turns:
            if self._withholds(path := Path(entry.path), conversation):
                entry.state, entry.why = "waiting", self.withheld[path]
                return
            asker = self._model(conversation.host)
            goes_on = not self._insists and schedule.goes_on(
                self.place, self.config, conversation.id, path
            )
            try:
                self.report.outcomes += job.run(asker, turns, self.config.autonomy, goes_on=goes_on)
            finally:  # a fork has the same turns
                self._seen.update(job.read_turns)
            self.report.conversations += 1
            entry.seen = list(dict.fromkeys(entry.seen + job.read_turns))
            done = Distilled(
                conversation=conversation.id, outcome="done", turns=len(job.read_turns)
            )
            done.log(self.place)
            with Activity.changing(self.place) as activity:
                activity.failure = ""
        entry.state, entry.why, entry.attempts = "open" if job.is_open else "done", "", 0
        if job.read_turns:
            self.progress.save(self.place)
            if not job.is_open:
                job.close()

    def _withholds(self, path: Path, conversation: Conversation) -> bool:
        if reason := self._providers.reason_to_wait(conversation):
            self._withhold(path, reason)
        return bool(reason)

    def _withhold(self, path: Path, reason: str) -> None:
        self.withheld[path] = reason
        self.report.remarks.append(f"A conversation waits: {reason}.")

    def _model(self, host: str) -> Model:
        return Model(backend_for(self.config, host), self.budget)

    def _skip(self, entry: Entry, state: str, reason: str) -> None:
        entry.state, entry.why = state, reason
        self.report.remarks.append(f"Skipped {Path(entry.path).name}: {reason}.")

    def _attempted(self, entry: Entry, error: Exception) -> None:
        entry.attempts, entry.why = entry.attempts + 1, str(error)
        if entry.attempts >= MOST_ATTEMPTS:
            entry.state = "failed"
        self.progress.save(self.place)

    def _failed(self, error: Exception, host: str) -> None:
        if isinstance(error, ModelError) and error.stops_all:
            self._exhausted |= {host} if self.config.backend == "auto" else {"", *hosts.HOSTS}
            if error.kind == "budget":
                self.report.remarks.append(str(error))
                return
        self.report.failures.append(str(error))
        Distilled(outcome="failed", reason=str(error)).log(self.place)
        with Activity.changing(self.place) as activity:
            activity.failure = str(error)
