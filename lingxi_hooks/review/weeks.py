"""What lingxi did in each of the last weeks, and what the user still had to repeat."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from lingxi_hooks.learn import repeats
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review.asking import day_of
from lingxi_hooks.state.logs import Delivery
from lingxi_hooks.state.tally import Tally

_DAYS_KEPT = 100
_PROMPTS_AND_ACTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")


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


def last_weeks(store: Store, number: int = 4) -> list[Week]:
    """The present one first."""
    days = _days(store.place, Tally.for_display(store.place))
    for note in store.notes.values():
        for day in filter(None, map(day_of, repeats.times(note))):
            days[day.isoformat()]["repeated"] += 1
    today = date.today()
    monday = today - timedelta(days=today.weekday())
    return [_week(monday - timedelta(weeks=back), days) for back in range(number)]


def keep_tally(place: Place) -> None:
    """Save the counts before the log drops their lines. To do so again changes nothing."""
    tally = Tally.recover(place)
    days = _days(place, tally)
    kept = {day: dict(days[day]) for day in sorted(days)[-_DAYS_KEPT:]}
    if kept != tally.days:
        tally.replace(days=kept).save(place)


def _week(monday: date, days: dict[str, Counter[str]]) -> Week:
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


def _days(place: Place, tally: Tally) -> defaultdict[str, Counter[str]]:
    """The log may have lost the start of a day, and the tally may lack its end."""
    days: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for delivery in Delivery.read(place):
        if day := day_of(delivery.at):
            days[day.isoformat()].update(_counted(delivery))
    for name, counts in tally.days.items():
        days[name] |= Counter(counts)
    return days


def _counted(delivery: Delivery) -> Iterator[str]:
    if delivery.effect in ("held", "blocked"):
        yield delivery.effect
    elif delivery.effect == "owed":
        yield from ("owed" for _ in delivery.given)
    elif not delivery.effect and delivery.event in _PROMPTS_AND_ACTS:
        yield from ("reminded" for _ in delivery.given)
