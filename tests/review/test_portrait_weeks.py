"""The portrait of eight weeks that the hooks and the worker lived through, beside the terminal."""

import re
import shutil
import subprocess

import pytest

from benchmarks.common import scratch_world
from lingxi_hooks.state.logs import Delivery
from lingxi_hooks.state.spending import Spending
from tests.support import shop
from tests.support.api import Api
from tests.support.browser import draw, opened, overflow, tab_to, unfold, worst_contrast

KINDS = ("repeated", "reminded", "held", "owed", "blocked")


@pytest.fixture(scope="module")
def lived():
    with scratch_world() as world, Api() as api:
        shop.live(world, api)
        world.calls = len(api.own)
        shutil.copytree(world.folder, world.folder.with_name("saved"), symlinks=True)
        yield world


@pytest.fixture
def world(lived):
    yield lived
    rewind(lived)


def rewind(world):
    shutil.rmtree(world.folder)
    shutil.copytree(world.folder.with_name("saved"), world.folder, symlinks=True)


def row(within, kind):
    return list(map(int, within.locator(f"tr.{kind} td").all_inner_texts()))


def course(page, rule):
    return page.locator(".course", has_text=rule)


def test_the_four_questions_come_in_order_with_their_answers_first(world):
    with opened(draw(world), 390, 700) as page:
        assert page.locator("h2").all_inner_texts() == [
            "Is it saving me corrections?",
            "What needs my decision?",
            "What does it know?",
            "What does it cost?",
        ]
        status = world.cli("status", "--json").json
        answers = ["2 of 4", str(status["inbox"]), str(sum(status["notes"].values()))]
        assert page.locator("nav b").all_inner_texts()[:3] == answers
        answer = page.locator(".answer").first
        assert answer.inner_text().startswith("You repeated 3 corrections in 8 weeks, the last on")
        assert answer.bounding_box()["y"] + answer.bounding_box()["height"] < 700
        assert "1 habit that no active note holds" in page.inner_text("#corrections")
        assert not re.search(r"prevent|saved|avoided", page.inner_text("main"))


def test_the_weeks_are_those_of_status(world):
    weeks = world.cli("status", "--json").json["weeks"][::-1]
    with opened(draw(world)) as page:
        for kind in KINDS:
            shown = row(page.locator(".all"), kind)
            assert shown[-4:] == [week[kind] for week in weeks] and sum(shown) > 0


def test_each_lesson_has_its_repeats_beside_its_reminders_and_holds_after_the_log_is_gone(world):
    (world.state / Delivery.NAME).unlink()
    with opened(draw(world)) as page:
        tests, drafts = course(page, shop.TESTS.rule), course(page, shop.DRAFTS.rule)
        assert tests.inner_text() == page.locator(".course").first.inner_text()
        assert "0x not delivered, 2x ignored" in tests.inner_text()
        assert "0x not delivered, 2x ignored" in world.cli("status").out
        assert [sum(row(tests, kind)) for kind in ("taught", "repeated", "owed")] == [2, 2, 11]
        assert "No repeat since" in drafts.inner_text()
        assert [sum(row(drafts, kind)) for kind in ("taught", "repeated", "held")] == [1, 0, 4]
        assert row(drafts, "held") == row(page.locator(".all"), "held")


def test_each_note_has_the_state_counts_and_quotes_that_show_prints(world):
    with opened(draw(world)) as page:
        for note in world.notes("--all"):
            card = page.locator(f"#note-{note['id']}")
            state, counts = re.search(
                r", (\w+); (.*)\)", world.cli("show", note["id"]).out
            ).groups()
            assert card.locator(".badge").first.inner_text() == state
            assert counts in card.inner_text()
            quotes = world.cli("show", note["id"], "--json").json["quotes"]
            dated = [quote["text"] for quote in quotes if quote["date"]]
            assert card.locator("q").all_text_contents() == dated
        habit = page.locator(".note", has_text=shop.TESTS.rule).inner_text()
        assert "habit" in habit and "You asked for this in 4 conversations" in habit


def test_a_guard_that_blocked_is_not_unused(world):
    with opened(draw(world)) as page:
        guard = page.locator(".note", has_text="never with pip")
        assert "guard hits 2" in guard.inner_text()
        assert "Blocks a command that matches ^pip install" in guard.inner_text()
        page.select_option("[name=use]", "unused")
        assert page.locator(".note:visible h3").all_inner_texts() == [shop.PUSH.rule]


def test_the_inbox_and_what_was_skipped_or_is_no_note_yet_are_shown(world):
    inbox = world.cli("inbox", "--json").json
    log = world.cli("log", "--json", "-n", 999).json
    (skipped,) = [line for line in log if line.get("outcome") == "skipped"]
    with opened(draw(world)) as page:
        unfold(page)
        assert page.locator(".decision").count() == len(inbox) == 2
        assert shop.PUSH.rule in page.locator(".decision").first.inner_text()
        for item in inbox:
            card = page.locator(".decision", has_text=item["one_liner"])
            assert f"Why here: {item['reason']}" in card.inner_text()
        assert f"{shop.BUTTON.rule} {skipped['reason']}" in page.inner_text("#skipped")
        lessons = page.inner_text("#lessons")
        assert shop.CHANGELOG.line in lessons and shop.CHANGELOG.quote in lessons


def test_the_cost_has_a_total_and_its_days_are_text_that_the_keyboard_reaches(world):
    with opened(draw(world)) as page:
        on_record = page.locator("#accounts tfoot tr").last.locator("td").all_inner_texts()
        calls = world.calls
        assert on_record == [f"{number:,}" for number in (calls, 100 * calls, 10 * calls)]
        tab_to(page, "#cost summary")
        page.keyboard.press("Enter")
        days = list(map(int, page.locator("#days tbody td:nth-child(2):visible").all_inner_texts()))
        assert 0 < len(days) < len(Spending.read(world.place).days)
        total = f"{sum(days)} model calls and {110 * sum(days):,} tokens in 30 days."
        assert page.inner_text("#cost .answer") == total
        assert page.locator("[title]").count() == 0


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (390, "dark"), (1280, "light")])
def test_it_fits_is_legible_and_asks_for_nothing(world, width, scheme):
    with opened(path := draw(world), width, scheme=scheme) as page:
        unfold(page)
        assert overflow(page) == []
        assert worst_contrast(page) >= 4.5
        assert (page.requests, page.errors) == ([path.as_uri()], [])


def test_the_keyboard_follows_a_chart_to_its_note_and_copies_a_command(world):
    with opened(draw(world), 390) as page:
        tab_to(page, ".course a")
        page.keyboard.press("Enter")
        card = page.locator(".note:focus")
        assert card.locator("h3").inner_text() == shop.TESTS.rule
        name = card.locator(".id").inner_text()
        tab_to(page, ".note:target .copy")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        page.keyboard.press("Space")
        page.get_by_text(f"Copied: lingxi edit {name}").wait_for(state="attached")
        page.focus("[name=text]")
        page.keyboard.press("ControlOrMeta+V")
        assert page.input_value("[name=text]") == f"lingxi edit {name}"


def test_each_command_works_in_a_shell(world):
    with opened(draw(world)) as page:
        lines = page.locator(".commands code").all_text_contents()
    *lines, change_folder = lines
    kinds = {re.sub(r"MEM-\w+|'.*'", "", line): line for line in lines}
    assert {line.split()[1] for line in lines} >= {"inbox", "edit", "forget", "mute", "remember"}
    for line in kinds.values():
        done = subprocess.run(
            ["sh", "-ec", f"{change_folder}\n{line}"],
            cwd=world.home,
            env=world.env | {"EDITOR": "true"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and done.stdout, (line, done.stderr)
        assert all(name in done.stdout for name in re.findall(r"MEM-\w+", line))
        rewind(world)
