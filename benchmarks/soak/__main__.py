"""A storm of hooks, writers, kills, full disks and clock jumps; then a year of ordinary use.

python -m benchmarks.soak [SECONDS] [--only storm|year] [--seed N]

It names each fault, and then exits 1. Linux only: the storm's disk is a small tmpfs, which is
mounted in a namespace of its own.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.soak import storm, year

_MOUNT = 'mount -t tmpfs -o size=96m none "$0" && exec "$@"'


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("seconds", nargs="?", type=float, default=300)
    parser.add_argument("--only", choices=["storm", "year"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    faults = []
    if given.only != "year":
        if not given.disk:
            with TemporaryDirectory() as disk:
                again = [*sys.orig_argv, "--disk", disk]
                return subprocess.call(["unshare", "-rm", "sh", "-c", _MOUNT, disk, *again])
        if not os.path.ismount(given.disk) or any(given.disk.iterdir()):
            parser.error("--disk would be filled up, and is no empty mount. Leave it out.")
        faults += storm.run(given.disk, given.seconds, given.seed)
    if given.only != "storm":
        faults += year.run()
    print(*faults, f"{len(faults)} faults.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
