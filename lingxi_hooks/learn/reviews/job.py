"""The review comments that are new, from GitHub to lessons and waiting notes.

The comments of many pull requests share each call. Each answer is saved together with how far the
comments have been read, so a job that stops goes on from there. Only grouping is paid for
again, if the lessons or notes have changed in between.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from pydantic import ValidationError

from lingxi_hooks.config import Config
from lingxi_hooks.errors import DamagedError
from lingxi_hooks.hosts.conversation import Turn
from lingxi_hooks.learn import group
from lingxi_hooks.learn.finding import Case, Finding
from lingxi_hooks.learn.proposal import Outcome
from lingxi_hooks.learn.reviews import extract
from lingxi_hooks.learn.reviews.github import GitHub
from lingxi_hooks.learn.reviews.source import PART_COMMENTS, Part, Reviews
from lingxi_hooks.learn.settling import Settler
from lingxi_hooks.llm.model import Model
from lingxi_hooks.llm.protocol import ModelError, Request
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.progress import MOST_ATTEMPTS
from lingxi_hooks.state.reviews import ReviewProgress
from lingxi_hooks.state.sightings import Lessons

FIRST_DAYS = 180
_SIZES = (PART_COMMENTS, 20, 5, 1, 1)
"""How many comments a request holds after so many failures. One of them may be the cause."""
_SOURCE = "reviews"


class ReviewJob(Settler):
    """To run it, the caller holds the worker's lock. Raises DamagedError rather than pay again."""

    def __init__(self, store: Store, config: Config, github: GitHub, *, backfill: bool) -> None:
        super().__init__(store, _SOURCE, _SOURCE, is_backend_chosen=config.backend != "auto")
        self._config, self._backfill = config, backfill
        self._progress = progress = ReviewProgress.read(store.place)
        try:
            self._findings = list(map(Finding.model_validate, progress.findings))
            self._cases = list(map(Case.model_validate, progress.cases))
        except ValidationError as error:
            path = ReviewProgress.location(store.place)
            raise DamagedError(path, error.errors()[0]["msg"]) from None
        self.outcomes: list[Outcome] = []
        self.remarks: list[str] = []
        self.read: list[Turn] = []
        if progress.repository != github.url:
            progress.repository, progress.backfilled_to = github.url, 0
            progress.began_at = progress.read_to = int(time.time()) - FIRST_DAYS * 86400
            if not backfill:
                self.remarks.append(
                    f"The first reading goes back {FIRST_DAYS} days; --backfill reads the rest."
                )
        self.source = Reviews(github, progress.seen)

    def requests(self) -> Iterator[Request]:
        """The extraction requests that one run could make at most. Nothing is sent or saved."""
        parts = (part for part in self._parts() if part.turns)
        for part in islice(parts, max(self._config.max_calls_per_run, 1)):
            yield extract.request(part.turns)

    def run(self, asker: Model) -> None:
        """Raises ModelError or GitHubError, with all saved that was done by then."""
        self._catch_up()
        self._finish(asker)
        for part in self._parts():
            self._extract(asker, part)
            self._finish(asker)

    def _parts(self) -> Iterator[Part]:
        progress = self._progress
        most = _SIZES[min(progress.failures, len(_SIZES) - 1)]
        if self._backfill:
            return self.source.parts(progress.backfilled_to, progress.began_at, most)
        return self.source.parts(progress.read_to, math.inf, most)

    def _extract(self, asker: Model, part: Part) -> None:
        progress = self._progress
        if part.turns:
            try:
                self._findings = extract.findings(asker, part.turns)
                self.read += part.turns
            except ModelError as error:
                if not self._gives_up(error, len(_SIZES)):
                    raise
                self.remarks.append(f"Passed over {part.turns[0].link} because {error}")
            progress.seen += [turn.id for turn in part.turns]
            progress.failures = 0
        if self._backfill:
            progress.backfilled_to = part.reaches
        else:
            progress.read_to = part.reaches
        self._save()

    def _finish(self, asker: Model) -> None:
        if not (self._findings or self._cases):
            return
        try:
            self.outcomes += self._settle(asker, self._config.autonomy)
            while self._findings:
                self._group(asker)
                self.outcomes += self._settle(asker, self._config.autonomy)
        except ModelError as error:
            if not self._gives_up(error, MOST_ATTEMPTS):
                raise
            self._keep_as_lessons()
            self.remarks.append(f"Some lessons wait until they come up again, because {error}")
        self._progress.failures = 0
        self._save()

    def _gives_up(self, error: ModelError, most: int) -> bool:
        """A step that can never succeed must not hold up all later comments."""
        if not error.blames_the_request:
            return False
        self._progress.failures += 1
        self._save()
        return self._progress.failures >= most

    def _by_lesson(self) -> dict[str, list[Finding]]:
        lessons = defaultdict(list)
        for finding in self._findings:
            lessons[finding.choice].append(finding)
        return lessons

    def _group(self, asker: Model) -> None:
        """One finding stands for all of its lesson."""
        lessons = dict(islice(self._by_lesson().items(), group.BATCH))
        self.store.refresh()
        known, firsts = Lessons.recover(self.store.place), [some[0] for some in lessons.values()]
        self._cases = group.group(asker, self.store, known, firsts)
        for case in self._cases:
            members = [one for first in case.findings for one in lessons[first.choice]]
            case.findings = list({one.link: one for one in members}.values())
            if proposed := self._proposed_already(case):
                case.notes, case.bearing = [proposed.id], "repeats"
        self._findings = [one for one in self._findings if one.choice not in lessons]
        self._save()

    def _proposed_already(self, case: Case) -> Note | None:
        """One replacement for a note waits at a time, and a rejected reversal stays rejected."""
        if case.bearing not in ("amends", "reverses"):
            return None
        for note in self.store.notes.values():
            is_rejected = note.state is State.ARCHIVED and case.bearing == "reverses"
            stands = note.state is State.WAITING or is_rejected
            if stands and note.overlay.rests_on_reviews and case.notes[0] in note.supersedes:
                return note
        return None

    def _keep_as_lessons(self) -> None:
        self._cases += [Case(findings=some, line=line) for line, some in self._by_lesson().items()]
        known = Lessons.recover(self.store.place)
        self.outcomes += self._write(self._dossiers(known), known, self._config.autonomy)
        self._findings, self._cases = [], []

    def _save(self) -> None:
        self._progress.findings = list(map(_plain, self._findings))
        self._progress.cases = [
            scrub_all(case.model_dump(exclude={"findings"}))
            | {"findings": list(map(_plain, case.findings))}
            for case in self._cases
        ]
        self._progress.save(self.store.place)


def _plain(finding: Finding) -> dict[str, object]:
    """A login or a repository's name may look like a secret."""
    plain: dict[str, object] = scrub_all(finding.model_dump())
    return plain | {"author": finding.author, "link": finding.link}
