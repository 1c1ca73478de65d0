"""The portrait of 1,000 notes in Chromium, against that of 10 in the same run.

python -m benchmarks.portrait
"""

import statistics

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
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def milliseconds(size: int, width: int) -> tuple[float, float, float]:
    """The median load; from a keystroke to the next painted frame, at the median and at worst."""
    with scratch_world() as world:
        fill(world, size)
        path = world.folder / "portrait.html"
        world.cli("portrait", "-o", path)
        with opened(path, width) as page:
            loads = []
            for _ in range(9):
                page.reload()
                loads.append(page.evaluate(_LOADED))
            keys = [
                page.evaluate(_KEYSTROKE, "migration"[:typed])
                for _ in range(3)
                for typed in range(10)
            ]
            return statistics.median(loads), statistics.median(keys), max(keys)


if __name__ == "__main__":
    lines = []
    for width in (390, 1280):
        small, large = milliseconds(10, width), milliseconds(1000, width)
        pairs = zip(small, large, strict=True)
        cells = [f"{many / few:.1f} ({many:.0f} ms)" for few, many in pairs]
        lines.append([width, *cells])
    table(["Width", "Load", "Keystroke, median", "Keystroke, worst"], lines)
