"""The system's Chromium, headless."""

import os
import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)


@contextmanager
def opened(path, width=1280, height=900, scheme="light"):
    """The page, with all that it asked for in `requests` and what its script raised in `errors`."""
    with (
        TemporaryDirectory(
            dir="/tmp"
        ) as short,  # Chromium's socket does not fit into a test's long path
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=CHROMIUM, env=os.environ | {"TMPDIR": short}
        ) as browser,
    ):
        page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
        page.requests, page.errors = [], []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(error))
        page.goto(path.as_uri())
        yield page
