"""What lingxi did in each of the last weeks, and what the user still had to repeat."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from lingxi_hooks.learn import repeats
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review.asking import day_of
from lingxi_hooks.state.logs import BLOCKED, Delivery
from lingxi_hooks.state.tally import Tally

_DAYS_KEPT, _NOTES_PER_DAY = 100, 200
_PROMPTS_AND_ACTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")

_Counts = defaultdict[str, Counter[str]]


@dataclass(frozen=True)
class Week:
    start: str
    """Its Monday."""
    reminded: int
    """Rules that were given beside a prompt or an act."""
    held: int
    """Calls that a trigger stopped once."""
    owed: int
    """Steps that an agent was stopped for, as it handed over its work or finished."""
    blocked: int
    """Calls that a check denied."""
    repeated: int
    """Corrections that the user made although their note existed, each once per conversation."""

    @property
    def is_empty(self) -> bool:
        return not (self.reminded or self.held or self.owed or self.blocked or self.repeated)


class Counts:
    """The log, the tally and the notes' repeats, read once."""

    def __init__(self, store: Store) -> None:
        self._days, by_day = _counts(store.place, Tally.for_display(store.place))
        self.first_day = min(self._days, default="")
        """The first with counts, if any. What agents were given before is not known by day."""
        self._by_note = {note_id: _no_counts() for note_id in store.notes}
        for day, notes in by_day.items():
            for note_id in notes.keys() & self._by_note.keys():
                self._by_note[note_id][day] = notes[note_id]
        for note in store.notes.values():
            for repeated_on in filter(None, map(day_of, repeats.times(note))):
                self._days[repeated_on.isoformat()]["repeated"] += 1
                self._by_note[note.id][repeated_on.isoformat()]["repeated"] += 1

    def last_weeks(self, number: int = 4) -> list[Week]:
        """The present one first."""
        return _weeks(self._days, number)

    def last_weeks_by_note(self, number: int) -> dict[str, list[Week]]:
        """The same for each note. A call that two notes held counts for both."""
        return {note_id: _weeks(days, number) for note_id, days in self._by_note.items()}


def keep_tally(place: Place) -> None:
    """Save the counts before the log drops their lines. To do so again changes nothing."""
    tally = Tally.recover(place)
    days, by_day = _counts(place, tally)
    kept = sorted(days)[-_DAYS_KEPT:]
    new = tally.replace(
        days={day: dict(days[day]) for day in kept},
        notes={day: _busiest(by_day[day]) for day in kept if by_day[day]},
    )
    if new != tally:
        new.save(place)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def _no_counts() -> _Counts:
    return defaultdict(Counter)


def _busiest(notes: _Counts) -> dict[str, dict[str, int]]:
    names = sorted(notes, key=lambda name: (-notes[name].total(), name))
    return {name: dict(notes[name]) for name in names[:_NOTES_PER_DAY]}


def _weeks(days: _Counts, number: int) -> list[Week]:
    monday = monday_of(date.today())
    return [_week(monday - timedelta(weeks=back), days) for back in range(number)]


def _week(monday: date, days: _Counts) -> Week:
    total: Counter[str] = Counter()
    for offset in range(7):
        total.update(days.get((monday + timedelta(days=offset)).isoformat(), {}))
    return Week(
        start=monday.isoformat(),
        reminded=total["reminded"],
        held=total["held"],
        owed=total["owed"],
        blocked=total["blocked"],
        repeated=total["repeated"],
    )


def _counts(place: Place, tally: Tally) -> tuple[_Counts, defaultdict[str, _Counts]]:
    """By day; and by day and note.

    The log may have lost the start of a day, and the tally may lack its end.
    """
    days = _no_counts()
    by_day: defaultdict[str, _Counts] = defaultdict(_no_counts)
    for delivery in Delivery.read(place):
        if not (day := day_of(delivery.at)):
            continue
        kind, note_ids = _counted(delivery)
        times = 1 if kind in ("held", "blocked") else len(note_ids)
        days[day.isoformat()].update([kind] * times)
        for note_id in note_ids:
            by_day[day.isoformat()][note_id][kind] += 1
    for name, counts in tally.days.items():
        days[name] |= Counter(counts)
    for name, notes in tally.notes.items():
        for note_id, counts in notes.items():
            by_day[name][note_id] |= Counter(counts)
    return days, by_day


def _counted(delivery: Delivery) -> tuple[str, list[str]]:
    """What it counts as, and for which notes."""
    note_ids = [given.id for given in delivery.given]
    if delivery.effect == "blocked":  # the log also names the checks that would only have warned
        return "blocked", [given.id for given in delivery.given if given.reason.startswith(BLOCKED)]
    if delivery.effect in ("held", "owed"):
        return delivery.effect, note_ids
    if not delivery.effect and delivery.event in _PROMPTS_AND_ACTS:
        return "reminded", note_ids
    return "", []
