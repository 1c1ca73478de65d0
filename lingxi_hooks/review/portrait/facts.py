"""What the portrait shows."""

import os
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.state.usage import Usage
from lingxi_hooks.text import epoch, printable

_WEEKS, _DAYS, _LEADERS = 26, 30, 5


@dataclass
class Card:
    note: Note
    delivered: int
    guard_hits: int

    @property
    def category(self) -> str:
        return (self.note.category or "general").replace("-", " ").capitalize()

    @property
    def repeats(self) -> int:
        return len(self.note.overlay.missed + self.note.overlay.ignored)


def clean(text: object) -> str:
    return scrub(printable(str(text)))


def gather(store: Store, *, personal: bool) -> dict[str, Any]:
    notes = [note for note in store.active() if personal or note.scope != "personal"]
    cards = []
    for note in notes:
        usage = Usage.recover(store.place, note.id)
        cards.append(Card(note, usage.delivered, usage.guard_hits))
    groups = defaultdict(list)
    for card in sorted(
        cards, key=lambda card: (-card.note.confidence, -card.delivered, card.note.id)
    ):
        groups[card.category].append(card)
    return {
        "name": os.path.basename(store.place.root),
        "today": date.today(),
        "cards": cards,
        "groups": sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])),
        "scopes": sorted({note.scope for note in notes}),
        "leaders": {name: _leaders(cards, name) for name in ("delivered", "guard_hits", "repeats")},
        "learned": _learned(notes),
        "spend": _spend(store.place),
    }


def _leaders(cards: list[Card], name: str) -> list[tuple[Card, int]]:
    counted = [(card, getattr(card, name)) for card in cards if getattr(card, name)]
    return sorted(counted, key=lambda pair: -pair[1])[:_LEADERS]


def _learned(notes: list[Note]) -> list[tuple[date, int]]:
    """Per week, how many rules had been written by its end. A note knows only its last change."""
    weeks = Counter(
        max(int((time.time() - epoch(note.updated_at)) // (7 * 86400)), 0) for note in notes
    )
    return [
        (
            date.today() - timedelta(weeks=ago),
            sum(count for age, count in weeks.items() if age >= ago),
        )
        for ago in range(_WEEKS - 1, -1, -1)
    ]


def _spend(place: Place) -> list[tuple[date, int]]:
    """Tokens per day."""
    days, tokens = Spending.for_display(place).days, []
    for ago in range(_DAYS - 1, -1, -1):
        day = date.today() - timedelta(days=ago)
        accounts = days.get(day.isoformat(), {}).values()
        tokens.append((day, sum(spent.input_tokens + spent.output_tokens for spent in accounts)))
    return tokens
