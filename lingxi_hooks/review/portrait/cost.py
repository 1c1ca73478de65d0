"""What the models have cost, in all of the user's repositories."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from lingxi_hooks.place import Place
from lingxi_hooks.state.spending import Spending, Spent

DAYS = 30


@dataclass
class Cost:
    days: dict[date, Spent]
    """Those of the last `DAYS` that had a call, the latest first."""
    accounts: dict[str, Spent]
    """The same days, by kind of work."""
    total: Spent
    on_record: Spent
    """With all earlier days that are kept."""

    @classmethod
    def of(cls, place: Place) -> "Cost":
        recorded = Spending.for_display(place).days
        window = (date.today() - timedelta(days=ago) for ago in range(DAYS))
        days = {day: recorded[str(day)] for day in window if recorded.get(str(day))}
        names = sorted({name for accounts in days.values() for name in accounts})
        accounts = {name: _sum(day.get(name, Spent()) for day in days.values()) for name in names}
        return cls(
            days={day: _sum(spent.values()) for day, spent in days.items()},
            accounts=accounts,
            total=_sum(accounts.values()),
            on_record=_sum(spent for day in recorded.values() for spent in day.values()),
        )


def _sum(amounts: Iterable[Spent]) -> Spent:
    total = Spent()
    for spent in amounts:
        total.calls += spent.calls
        total.input_tokens += spent.input_tokens
        total.output_tokens += spent.output_tokens
    return total
