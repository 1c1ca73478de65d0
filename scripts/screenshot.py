"""Make docs/portrait.png from sample data. A folder gets more views.

python -m scripts.screenshot [FOLDER]
"""

import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.common import add_note, notes_of, scratch_world
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.state.usage import Usage
from lingxi_hooks.text import timestamp
from tests.support.browser import opened
from tests.support.teacher import MONEY
from tests.support.world import SOURCE, World

_SHOWN_FIRST = [
    (MONEY.rule, MONEY.quote, ["float", "Decimal"]),
    (
        "Run background jobs from a table in Postgres.",
        "nobody wants to get paged for a redis box",
        ["Redis", "RabbitMQ"],
    ),
    (
        "Test the data layer on a real database.",
        "a mock passed the query that deadlocked us",
        ["a mocked driver"],
    ),
]
_CATEGORIES = {
    "constraint": "technology",
    "decision": "technology",
    "organization": "workflow",
    "preference": "code-style",
}


def sample(world: World) -> None:
    chance, notes = random.Random(3), notes_of("payments-api")[1:]
    for rule, quote, alternatives in _SHOWN_FIRST:
        world.write(
            MONEY.payload(
                one_liner=rule,
                choice=rule,
                evidence=quote,
                alternatives=alternatives,
                category="technology",
                confidence=0.95,
            )
        )
    for note in notes:
        written = timestamp(time.time() - chance.uniform(0, 175) * 86400)
        add_note(
            world,
            note,
            category=_CATEGORIES.get(note["content_type"], note["content_type"]),
            updated_at=written,
        )
    for note in world.notes():
        counts = {
            "delivered": int(chance.expovariate(0.12)),
            "guard_hits": chance.choice([0] * 7 + [chance.randint(1, 9)]),
        }
        Usage(**counts).save(world.place, note["id"])
    for note, times in zip(notes[4:7], (2, 1, 1), strict=True):
        Overlay(missed=list("ab"[:times])).save(world.place, note["id"])
    days = [date.today() - timedelta(days=ago) for ago in range(30)]
    spent = {
        str(day): {"capture": {"input_tokens": chance.randint(4000, 24_000), "output_tokens": 0}}
        for day in days
        if day.weekday() < 5
    }
    Spending.from_json({"days": spent}).save(world.place)


if __name__ == "__main__":
    with scratch_world() as world:
        sample(world)
        page_file = world.folder / "portrait.html"
        world.cli("portrait", "-o", page_file)
        views = {SOURCE / "docs/portrait.png": (1280, 1000, "light")}
        for folder in map(Path, sys.argv[1:]):
            views |= {
                folder / "dark.png": (1280, 1300, "dark"),
                folder / "phone.png": (390, 2000, "light"),
            }
        for target, view in views.items():
            with opened(page_file, *view) as page:
                page.screenshot(path=target)
