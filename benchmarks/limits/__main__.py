"""Each limit at and past its edge; then time and memory at ten times the usual size.

python -m benchmarks.limits [NAME ...]

A name is that of a function in `edges` or `growth`. It exits 1 at the first wrong result.
"""

import sys

from benchmarks.common import scratch_world, table
from benchmarks.limits import edges, growth

_FIGURES = ("Times a bare start", "Peak MB")


def main(names: list[str]) -> None:
    known = [case.__name__ for case in (*edges.CASES, *growth.CASES)]
    if not set(names) <= set(known):
        raise SystemExit(f"Name some of these: {', '.join(known)}.")
    for edge in edges.CASES:
        if edge.__name__ in (names or known):
            with scratch_world() as world:
                table([edge.__name__, *_FIGURES], list(edge(world)))
    for case, size in growth.CASES.items():
        if case.__name__ in (names or known):
            table([case.__name__, "Sizes", *_FIGURES], growth.compare(case, size))


if __name__ == "__main__":
    main(sys.argv[1:])
