"""The registered hook commands of this checkout against the last release's, in the same run.

python -m benchmarks.release [--runs N] [SIZE ...]

Each figure is this checkout's median time over the release's, so below 1 is faster.
"""

import argparse
import compileall
import json
import os
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import fill, scratch_world, table
from benchmarks.speed import RUNS, edit_event, prompt_event, seconds
from tests.support.world import SOURCE, World
from tests.upgrade.installation import RELEASE, Installation, unpack_release

Event = Callable[[World, int], dict[str, Any]]

EVENTS: dict[str, Event] = {
    "SessionStart": lambda world, run: world.payload(
        "SessionStart", session=f"n{run}", source="startup"
    ),
    "Prompt": prompt_event,
    "PreToolUse": edit_event,
    "PostToolUse": partial(edit_event, event="PostToolUse"),
    "Stop": lambda world, run: world.payload("Stop", session=f"t{run // 5}"),
}
WARM_UPS = 2
_PAYLOAD_KEYS = ("one_liner", "title", "content_type", "when_to_load", "paths", "examples")


def payloads(size: int) -> list[dict[str, Any]]:
    """The notes that `fill` makes, as `lingxi write` takes them."""
    with scratch_world() as world:
        fill(world, size)
        notes = sorted(world.notes("--all"), key=lambda note: note["id"])
    return [
        {key: note[key] for key in _PAYLOAD_KEYS}
        | {"scene": note["title"], "choice": note["one_liner"], "source": "remember"}
        for note in notes
    ]


def install(world: World, source: Path, size: int, written: list[dict[str, Any]]) -> Installation:
    """Each side writes its own store, with its own commands."""
    lingxi = Installation(world, source)
    world.configure(backend="none", interval_minutes=24 * 60)
    if written:
        lingxi.run("write", "--payloads", "-", stdin=json.dumps(written))
    else:
        fill(world, size)
    lingxi.run("install")
    # The first start wakes the worker, after which none is due for a day.
    lingxi.fire("claude", "SessionStart", session="first", source="startup")
    lingxi.settle()
    return lingxi


def ratio(ours: Installation, theirs: Installation, event: Event, runs: int) -> float:
    times: dict[Installation, list[float]] = {ours: [], theirs: []}
    for run in range(WARM_UPS + runs):
        # Going second has an effect of its own, so each does half of the time.
        for lingxi in (theirs, ours) if run % 2 else (ours, theirs):
            world = lingxi.world
            payload = event(world, run)
            command = lingxi.registered("claude", payload["hook_event_name"])[0]
            times[lingxi].append(seconds(world, ["/bin/sh", "-c", command], json.dumps(payload)))
            assert not world.processes(), "a worker was started"
    new, old = (statistics.median(times[lingxi][WARM_UPS:]) for lingxi in (ours, theirs))
    return new / old


def compare(sources: list[Path], size: int, by_command: bool, runs: int) -> list[object]:
    written = payloads(size) if by_command else []
    with scratch_world() as one, scratch_world() as other:
        ours, theirs = (
            install(world, source, size, written)
            for world, source in zip((one, other), sources, strict=True)
        )
        os.sync()
        figures = [ratio(ours, theirs, event, runs) for event in EVENTS.values()]
        # A hook that fails is silent, and fast.
        statuses = [lingxi.run("status", "--json").json for lingxi in (ours, theirs)]
        assert not any(status["errors"] for status in statuses), statuses
        assert all(status["hooks"]["claude"] for status in statuses), statuses
        assert statuses[0]["notes"] == statuses[1]["notes"], statuses
    return [f"{size:,}", "`lingxi write`" if by_command else "hand", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[100], metavar="SIZE")
    parser.add_argument("--runs", type=int, default=RUNS)
    options = parser.parse_args()
    with TemporaryDirectory(prefix="lingxi-release-") as folder:
        # A copy, so that both packages lie on one file system, at one depth.
        checkout = Path(folder, "checkout")
        for name in ("lingxi_hooks", "skills"):
            shutil.copytree(
                SOURCE / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        sources = [checkout, unpack_release(Path(folder, "release"))]
        compileall.compile_dir(folder, quiet=1)
        lines = [
            compare(sources, size, by_command, options.runs)
            for size in options.sizes
            for by_command in (False, True)
        ]
    print(f"This checkout's median time over that of release {RELEASE}:\n")
    table(["Notes", "Written by", *EVENTS], lines)


if __name__ == "__main__":
    main()
