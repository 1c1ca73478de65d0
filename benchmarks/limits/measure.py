"""A command's processor time and peak memory, under a cap of 1 GB and 300 s."""

import statistics
import subprocess
import sys
from dataclasses import dataclass

from benchmarks.speed import bare_python
from tests.support.world import World

# A small process measures it, since a child starts with its parent's figure for memory.
_MEASURER = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = used.ru_utime + used.ru_stime
print(os.waitstatus_to_exitcode(status), seconds, used.ru_maxrss, file=sys.stderr)
"""


@dataclass
class Measured:
    code: int
    out: str
    err: str
    times: float
    """Its processor time, over that of the bare starts of Python just before and after."""
    megabytes: float


def measure(world: World, command: list[str], data: str = "", *, bare_starts: int = 5) -> Measured:
    bare = [bare_python(world), "-c", "pass"]
    before = [_run(world, bare).times for _ in range(bare_starts)]
    measured = _run(world, command, data)
    world.settle()
    after = [_run(world, bare).times for _ in range(bare_starts)]
    measured.times /= statistics.median(before + after)
    return measured


def _run(world: World, command: list[str], data: str = "") -> Measured:
    """With seconds for `times`."""
    done = subprocess.run(
        [sys.executable, "-IS", "-c", _MEASURER, *command],
        input=data,
        capture_output=True,
        text=True,
        env=world.env,
        cwd=world.repo,
        check=True,
    )
    err, code, seconds, peak = f".\n{done.stderr}".rsplit(maxsplit=3)
    megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
    return Measured(int(code), done.stdout, err[2:], float(seconds), megabytes)


def expect(is_so: object, what: str, seen: object = "") -> None:
    if not is_so:
        raise SystemExit(f"Wrong result: {what}\n{str(seen)[-2000:]}")
