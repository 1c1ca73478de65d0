"""The portrait of 1,000 notes in Chromium, against that of 10 in the same run.

python -m benchmarks.portrait
"""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import fill, scratch_world, table
from tests.support.browser import opened

_KEYSTROKE = """async (text) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const input = document.querySelector("[name=text]");
    await frame();
    const start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    await frame();
    return performance.now() - start;
}"""
_ROUNDS = 9
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def drawn(size: int, folder: str) -> Path:
    with scratch_world() as world:
        fill(world, size)
        world.cli("portrait", "-o", path := Path(folder, f"{size}.html"))
    return path


def milliseconds(paths: list[Path], width: int) -> list[tuple[float, float, float]]:
    """For each page: to load; and from a keystroke to the next frame, at the median and at worst.

    The pages take turns, so that a busy machine slows all alike. Each figure is the median round's.
    """
    rounds: dict[Path, list[tuple[float, float, float]]] = {path: [] for path in paths}
    with opened(paths[-1], width) as page:
        for path in paths * _ROUNDS:
            page.goto(path.as_uri())
            keys = [page.evaluate(_KEYSTROKE, "migration"[:typed]) for typed in range(10)]
            rounds[path].append((page.evaluate(_LOADED), statistics.median(keys), max(keys)))
    return [tuple(map(statistics.median, zip(*some, strict=True))) for some in rounds.values()]


if __name__ == "__main__":
    lines = []
    with TemporaryDirectory() as folder:
        paths = [drawn(10, folder), drawn(1000, folder)]
        for width in (390, 1280):
            pairs = zip(*milliseconds(paths, width), strict=True)
            lines.append([width, *(f"{many / few:.1f} ({many:.0f} ms)" for few, many in pairs)])
    table(["Width", "Load", "Keystroke, median", "Keystroke, worst"], lines)
