"""The system's Chromium, headless."""

import os
import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.support.clients import missing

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


def draw(world, *flags, **options):
    """The file of the world's portrait."""
    if not CHROMIUM:
        missing("Chromium is not on PATH")
    world.cli("portrait", "-o", path := world.folder / "portrait.html", *flags, **options)
    return path


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")


def tab_to(page, selector):
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
            return
    raise AssertionError(f"the keyboard does not reach {selector}")


def overflow(page):
    """The elements that would scroll sideways, or whose content sticks out of them."""
    return page.evaluate("""() => [...document.querySelectorAll("html, main *, nav *, header *")]
        .filter((one) => one.clientWidth && one.scrollWidth > one.clientWidth + 1)
        .filter((one) => !one.matches("select, input"))
        .map((one) => one.outerHTML.slice(0, 100))""")


_CONTRAST = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map((value) => value / 255)
            .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const ground = (one) => {
        const colour = getComputedStyle(one).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? ground(one.parentElement) : colour;
    };
    const hasText = (one) => [...one.childNodes].some((node) => node.data?.trim());
    return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((one) => {
        const ratio = luminance(getComputedStyle(one).color) / luminance(ground(one));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def worst_contrast(page):
    """The lowest ratio of any text to its ground, as WCAG defines it."""
    return page.evaluate(_CONTRAST)
