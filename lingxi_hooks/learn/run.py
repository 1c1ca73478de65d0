"""One pass over the queue, in the background or in the foreground."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lingxi_hooks import config, hosts
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.learn import arrivals, enrich, extract, select
from lingxi_hooks.learn.distill import Job
from lingxi_hooks.learn.proposal import Outcome
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.model import Model, backend_for
from lingxi_hooks.llm.protocol import ModelError, Request
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import remember_run
from lingxi_hooks.state.progress import MOST_ATTEMPTS, Entry, Progress, State, stamp_of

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
    """The caller holds the worker's lock."""

    def __init__(self, place: Place, *, insist: bool = False) -> None:
        self.place = place
        self.config = config.load(place)
        self.store = Store(place)
        self.progress = Progress(place)
        caps = self.config.max_calls_per_run, self.config.max_calls_per_day
        self.budget = Budget(place.home, "capture", *caps, insist=insist)
        self.report = Report()
        self._blocked: set[str] = set()
        """The hosts whose backend can do no more in this run."""

    def due(self, *, backfill: bool = False, ended_by: float = math.inf) -> list[Path]:
        return select.due(
            self.place, self.config, self.progress, backfill=backfill, ended_by=ended_by
        )

    def enqueue(self, paths: list[Path]) -> None:
        for path in paths:
            entry = self.progress.entry(path)
            if entry.state != "waiting":
                entry.state, entry.why, entry.attempts = "waiting", "", 0
            entry.host = entry.host or transcripts.host_of(path)
        self.progress.save()

    def distill(self, paths: Iterable[Path]) -> None:
        for path in paths:
            entry = self.progress.entry(path)
            if entry.host in self._blocked or self.place.paused:
                continue
            try:
                self._distill(path, entry)
            except ModelError as error:
                self._failed(error, entry.host)
                if error.blames_the_request:
                    self._attempted(entry, error)
            except (LingxiError, FileNotFoundError) as error:
                self._failed(error, entry.host)
                self._attempted(entry, error)
        self.progress.save()

    def tend(self, host: str = "", batches: int = 1) -> None:
        """Give examples to notes that have none, and compare those that arrived with their neighbours."""
        arrivals.begin(self.store)
        try:
            for chore in (enrich, arrivals) * batches:
                if (
                    host not in self._blocked
                    and not self.report.failures
                    and chore.wanting(self.store)
                ):
                    done = chore.run(self._model(host), self.store)
                    self.report.enriched += done if chore is enrich else 0
        except ModelError as error:
            self._failed(error, host)

    def requests(self, paths: Iterable[Path]) -> Iterator[list[Request]]:
        """Per conversation, the extraction requests that it would take. Nothing is sent or changed."""
        for path in paths:
            conversation = transcripts.read(path)
            if reason := select.reason_to_skip(conversation, self.place, self.config):
                self.report.remarks.append(f"Skipped {path.name}: {reason}.")
            elif turns := self._unread(conversation):
                self.progress.seen.update(turn.id for turn in turns)
                job = Job(self.store, conversation.id)
                yield [extract.request(part, job.earlier()) for part in job.unsent(turns)]

    def _unread(self, conversation: Conversation) -> list[Turn]:
        notes = list(self.store.notes.values())
        return select.unread(conversation, self.place, self.config, self.progress.seen, notes)

    def _distill(self, path: Path, entry: Entry) -> None:
        entry.stamp = stamp_of(path)
        conversation = transcripts.read(path)
        entry.host = conversation.host
        if reason := select.reason_to_skip(conversation, self.place, self.config):
            return self._skip(entry, "skipped", reason)
        if not conversation.recognised:
            state: State = (
                "unrecognised" if conversation.records >= _FEWEST_FOR_A_DIALOGUE else "skipped"
            )
            titles = " or ".join(host.title for host in hosts.every())
            return self._skip(entry, state, f"no dialogue of {titles} was recognised in it")
        job, turns = Job(self.store, conversation.id), self._unread(conversation)
        if turns or job.state.read:
            self.report.outcomes += job.run(
                self._model(conversation.host), turns, self.config.autonomy
            )
            self.report.conversations += 1
            self.progress.mark_seen(entry, job.state.read)
            self.place.log(
                "distill-journal",
                conversation=conversation.id,
                outcome="done",
                turns=len(job.state.read),
            )
            remember_run(self.place, failure="")
        entry.state, entry.why, entry.attempts = "done", "", 0
        if job.state.read:
            self.progress.save()
            job.close()
        return None

    def _model(self, host: str) -> Model:
        return Model(backend_for(self.config, host), self.budget)

    def _skip(self, entry: Entry, state: State, reason: str) -> None:
        entry.state, entry.why = state, reason
        self.report.remarks.append(f"Skipped {Path(entry.path).name}: {reason}.")

    def _attempted(self, entry: Entry, error: Exception) -> None:
        entry.attempts, entry.why = entry.attempts + 1, str(error)
        if entry.attempts >= MOST_ATTEMPTS:
            entry.state = "failed"
        self.progress.save()

    def _failed(self, error: Exception, host: str) -> None:
        if isinstance(error, ModelError) and not error.blames_the_request:
            self._blocked |= {host} if self.config.backend == "auto" else {"", *hosts.HOSTS}
            if error.kind == "budget":
                self.report.remarks.append(str(error))
                return
        self.report.failures.append(str(error))
        self.place.log("distill-journal", outcome="failed", reason=str(error))
        remember_run(self.place, failure=str(error), failed_at=time.time())
