"""Capture's load: the memory that a huge transcript takes, and SessionStart beside many old ones.

python -m benchmarks.transcripts
"""

import sys
from typing import Any

from benchmarks.common import fill, scratch_world, table
from benchmarks.speed import megabytes, ratio
from tests.support.api import Api
from tests.support.teacher import MONEY, Teacher
from tests.support.transcripts import transcript


def huge_transcript(host: str) -> list[object]:
    with scratch_world() as world, Api(Teacher(MONEY)) as api:
        world.configure(backend="openai", base_url=api.url)
        work = [
            ("assistant", "Reading the next file. " * 20),
            ("tool", "a line of output\n" * 3000),
        ] * 20
        turns = [turn for number in range(185) for turn in (f"explain module {number}", *work)]
        path = transcript(world, *turns, MONEY.quote, host=host)
        peak = megabytes(
            world, [sys.executable, "-m", "lingxi_hooks", "distill", "--transcript", str(path)]
        )
        assert len(world.notes()) == 1
        return [
            f"Distilling a {path.stat().st_size / 1e6:.0f} MB transcript of {host}",
            f"{peak:.0f} MB at the peak",
        ]


def session_start() -> list[object]:
    with scratch_world() as world:
        fill(world, 100)
        world.configure(backend="none", interval_minutes=0)
        world.cli("install")
        for number in range(5000):
            transcript(
                world,
                f"explain module {number}",
                host=("claude", "codex")[number % 2],
                hours_ago=1 + number,
            )

        def start(run: int) -> dict[str, Any]:
            world.settle()  # so that every start detaches a worker
            return world.payload("SessionStart", session=f"s{run}", source="startup")

        times = ratio(world, start, 21)
        return [
            "SessionStart with 5,000 old transcripts, detaching the worker",
            f"{times:.1f} times a bare start",
        ]


if __name__ == "__main__":
    table(
        ["Case", "Result"], [huge_transcript("claude"), huge_transcript("codex"), session_start()]
    )
