import pytest

from benchmarks.common import fill
from tests.support.browser import CHROMIUM, opened
from tests.support.clients import missing
from tests.support.teacher import MONEY, RELATED, UTC

MARKUP = '</script><img src="x" onerror="document.title=1"> {{ 7*7 }}'


@pytest.fixture
def draw(world):
    if not CHROMIUM:
        missing("Chromium is not on PATH")

    def draw(*flags):
        world.cli("portrait", "-o", path := world.folder / "portrait.html", *flags)
        return path

    return draw


@pytest.mark.parametrize("width", [360, 1280])
def test_a_thousand_notes_fit_and_filter(world, draw, width):
    fill(world, 999)
    world.write(MONEY.payload(scope="local", category="zorb", alternatives=["Decimal"]))

    with opened(path := draw(), width) as page:
        shown = page.locator("article:not([hidden])")
        assert shown.count() == 1000
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.fill("[name=text]", "BURNED march")
        assert all(
            part in shown.text_content() for part in (MONEY.rule, MONEY.quote, "Decimal", "0.85")
        )
        page.select_option("[name=scope]", "project")
        assert page.locator("#none").is_visible()
        assert (page.requests, page.errors) == ([path.as_uri()], [])


def test_a_notes_text_stays_text(world, draw):
    world.write(
        MONEY.payload(
            one_liner=MARKUP,
            title=MARKUP,
            category=MARKUP,
            evidence=MARKUP + "!",
            alternatives=[MARKUP],
        )
    )
    world.note("MEM-1", "Connect by postgres://app:hunter2-fake@db/x")

    with opened(path := draw()) as page:
        assert (page.locator("img").count(), page.title()) == (0, "How my shop decides")
        assert MARKUP in page.locator("h3").all_text_contents()
    assert "hunter2" not in path.read_text()


def test_use_is_charted_and_personal_notes_come_only_on_request(world, draw):
    world.write(MONEY.payload(), UTC.payload(scope="personal"))
    for prompt in (RELATED, UTC.examples[1]):
        world.brief(prompt)
    assert UTC.rule not in draw().read_text()

    with opened(draw("--personal"), scheme="dark") as page:
        assert sorted(page.locator(".bar span").all_text_contents()) == sorted(
            [MONEY.rule, UTC.rule]
        )
        dark = page.evaluate(background := "getComputedStyle(document.body).backgroundColor")
        page.click("#theme")
        assert (dark, page.evaluate(background)) == ("rgb(18, 22, 26)", "rgb(247, 244, 238)")


def test_an_empty_store_gives_a_helpful_page(draw):
    with opened(draw()) as page:
        assert ("lingxi init" in page.inner_text("main"), page.errors) == (True, [])
