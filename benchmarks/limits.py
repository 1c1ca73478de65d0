"""Each limit, just below and past it, and growth at ten times the usual size.

All runs are under a cap of 1 GB and 300 s.

python -m benchmarks.limits
"""

import json
import sys
import time

from benchmarks.common import fill, scratch_world, table
from benchmarks.speed import bare_python, megabytes, seconds
from lingxi_hooks.hosts.launcher import hook_command
from lingxi_hooks.memory.scan import MOST_NOTES
from tests.support.api import Api
from tests.support.teacher import MONEY, RELATED, Teacher
from tests.support.transcripts import transcript
from tests.support.world import World

LINGXI = f'"{sys.executable}" -m lingxi_hooks'


def capped(world: World, case: str, command: str, expected: str, data: str = "") -> list[object]:
    bare = min(seconds(world, [bare_python(world), "-c", "pass"]) for _ in range(9))
    output, start = world.folder / "output", time.perf_counter()
    peak = megabytes(
        world, ["sh", "-c", f"ulimit -v 1000000 -t 300; ({command}) >'{output}' 2>&1"], data
    )
    times = (time.perf_counter() - start) / bare
    assert expected in output.read_text() + world.errors(), (case, output.read_text()[-500:])
    return [case, f"{times:,.0f}", f"{peak:.0f}"]


def notes() -> list[list[object]]:
    lines = []
    for case, size, expected in (
        ("25 KB", 25_000, "1 note"),
        ("250 KB", 250_000, "1 note"),
        ("50 MB, refused", 50_000_000, "limit"),
    ):
        with scratch_world() as world:
            world.note(
                "MEM-1", MONEY.rule, ["add a discount field to one more order"] * (size // 41)
            )
            lines.append(capped(world, f"Indexing a note of {case}", f"{LINGXI} list", expected))
    return lines


def prompts() -> list[list[object]]:
    lines = []
    with scratch_world() as world:
        world.note("MEM-1", MONEY.rule, MONEY.examples)
        world.cli("install")
        for case, size, expected in (
            ("1.5 MB", 1.5e6, "MEM-1"),
            ("15 MB", 15e6, "MEM-1"),
            ("17 MB, refused", 17e6, "larger than"),
        ):
            prompt = RELATED + "\nworker heartbeat" * int(size / 18)
            event = json.dumps(world.payload("UserPromptSubmit", session=case, prompt=prompt))
            lines.append(
                capped(world, f"A prompt of {case}", hook_command("claude"), expected, event)
            )
    return lines


def transcripts() -> list[list[object]]:
    lines = []
    for size in (20, 200):
        with scratch_world() as world, Api(Teacher(MONEY)) as api:
            world.configure(backend="openai", base_url=api.url)
            path = transcript(world, *[("tool", "output\n" * 6200)] * (20 * size), MONEY.quote)
            command = f"{LINGXI} distill --transcript '{path}'"
            lines.append(capped(world, f"A transcript of {size} MB", command, MONEY.rule))
    return lines


def stores() -> list[list[object]]:
    lines = []
    for size, expected in (
        (200, "200 notes"),
        (2000, "2,000 notes"),
        (MOST_NOTES, "0 notes"),
        (MOST_NOTES + 1, "more than"),
    ):
        with scratch_world() as world:
            fill(world, size)
            case = f"Indexing {size:,} notes"
            if size > MOST_NOTES:
                case += ", refused"
            lines.append(capped(world, case, f"{LINGXI} list", expected))
    return lines


if __name__ == "__main__":
    table(["Case", "Times a bare start", "Peak MB"], notes() + prompts() + transcripts() + stores())
