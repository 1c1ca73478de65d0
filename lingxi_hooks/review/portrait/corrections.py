"""Which corrections came again, and when. What an agent would have done unreminded is not known."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from lingxi_hooks.learn import repeats
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import weeks
from lingxi_hooks.review.asking import Asking, Quote, day_of
from lingxi_hooks.review.portrait.entries import Entry
from lingxi_hooks.review.weeks import Week
from lingxi_hooks.state.sightings import users_own

WEEKS = 8
_LABELS = {
    "repeated": "Repeats",
    "reminded": "Reminders",
    "held": "Held calls",
    "owed": "Owed steps",
    "blocked": "Blocked calls",
}


class Row(NamedTuple):
    kind: str
    label: str
    counts: list[int | None]
    """By week, oldest first. None stands for a 0 from before the first day with counts."""

    @property
    def total(self) -> int:
        return sum(filter(None, self.counts))


@dataclass
class Course:
    """How it went with a rule that the user corrected an agent on."""

    entry: Entry
    taught: list[date]
    repeats: list[date]
    rows: list[Row]

    @property
    def undated(self) -> int:
        return self.entry.repeated - len(self.repeats)

    @property
    def last_said(self) -> date | None:
        return max(self.repeats or self.taught, default=None)

    @property
    def last_words(self) -> list[Quote]:
        """Those of that day's correction. The user may have asked in advance since."""
        own = users_own(self.entry.note.overlay.sightings)
        then = [one for one in own if one.is_correction and day_of(one.at) == self.last_said]
        asking = Asking.from_sightings(then, evidence=[]) if then else self.entry.asking
        return asking.first_and_last()[-1:]


class Corrections:
    def __init__(self, store: Store, entries: list[Entry]) -> None:
        counts = weeks.Counts(store)
        total = counts.last_weeks(WEEKS)
        self.mondays = [date.fromisoformat(week.start) for week in reversed(total)]
        first_day = counts.first_day
        self._has_counts = ["" < first_day <= str(day + timedelta(days=6)) for day in self.mondays]
        self.counted_since = "" if self._has_counts[0] else first_day
        """The first day with counts, unless all the weeks have some."""
        self.totals = {row.kind: row for row in self._rows(total)}
        """Over all notes, as `lingxi status` has them."""

        notes = store.notes.values()
        dated = [day for note in notes for day in _repeats(note)]
        self.last_repeat = max(dated, default=None)
        counted = sum(len(note.overlay.repeated_in) for note in notes)
        self.undated = counted - len(dated)

        by_note = counts.last_weeks_by_note(WEEKS)
        courses = [
            self._course(entry, by_note[entry.note.id])
            for entry in entries
            if entry.note.active and (entry.repeated or _taught(entry.note))
        ]
        self.courses = sorted(courses, key=_by_repeats, reverse=True)
        self.never_repeated = len([course for course in courses if not course.entry.repeated])
        in_courses = sum(row.total for one in courses for row in one.rows if row.kind == "repeated")
        self.without_a_course = self.totals["repeated"].total - in_courses

    def _course(self, entry: Entry, own_weeks: list[Week]) -> Course:
        taught = _taught(entry.note)
        rows = [
            self._row("taught", "Taught", self._by_week(taught)),
            self._row("asked", "Asked ahead", self._by_week(_asked_ahead(entry.note))),
            *self._rows(own_weeks),
        ]
        shown = [row for row in rows if row.total or row.kind == "repeated"]
        return Course(entry, taught, _repeats(entry.note), shown)

    def _by_week(self, days: list[date]) -> list[int]:
        counts = Counter(map(weeks.monday_of, days))
        return [counts[monday] for monday in self.mondays]

    def _rows(self, latest_first: list[Week]) -> list[Row]:
        oldest_first = latest_first[::-1]
        return [
            self._row(kind, label, [getattr(week, kind) for week in oldest_first])
            for kind, label in _LABELS.items()
        ]

    def _row(self, kind: str, label: str, counts: list[int]) -> Row:
        pairs = zip(counts, self._has_counts, strict=True)
        return Row(kind, label, [count if count or is_known else None for count, is_known in pairs])


def _by_repeats(course: Course) -> tuple[bool, date]:
    """A rule that came again lately matters more than one that came often, long ago."""
    return bool(course.entry.repeated), course.last_said or date.min


def _repeats(note: Note) -> list[date]:
    return list(filter(None, map(day_of, repeats.times(note))))


def _taught(note: Note) -> list[date]:
    """The user's corrections that were no repeats: the first in each conversation."""
    first: dict[str, float] = {}
    for sighting in users_own(note.overlay.sightings):
        if sighting.is_correction:
            first.setdefault(sighting.conversation, sighting.at)
    repeated = repeats.times(note)
    return list(filter(None, (day_of(at) for at in first.values() if at not in repeated)))


def _asked_ahead(note: Note) -> list[date]:
    """One for each conversation in which the user asked for it, and did not have to correct."""
    own = users_own(note.overlay.sightings)
    corrected = {sighting.conversation for sighting in own if sighting.is_correction}
    times = {one.conversation: one.at for one in own if one.conversation not in corrected}
    return list(filter(None, map(day_of, times.values())))
