"""Make docs/portrait.png from invented conversations. A folder gets more views.

python -m scripts.screenshot [FOLDER]
"""

import sys
from pathlib import Path

from benchmarks.common import scratch_world
from tests.support import shop
from tests.support.api import Api
from tests.support.browser import opened
from tests.support.world import SOURCE

_VIEWS = {"light": (1280, "light"), "dark": (1280, "dark"), "phone": (390, "light")}

if __name__ == "__main__":
    with scratch_world() as world, Api() as api:
        shop.live(world, api)
        path = world.folder / "portrait.html"
        world.cli("portrait", "-o", path)
        with opened(path, 1200, 1000) as page:
            page.screenshot(path=SOURCE / "docs/portrait.png")
        for folder in map(Path, sys.argv[1:]):
            for name, (width, scheme) in _VIEWS.items():
                with opened(path, width, scheme=scheme) as page:
                    page.screenshot(path=folder / f"{name}.png", full_page=True)
