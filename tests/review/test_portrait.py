"""The portrait of odd, empty and large stores, and how its list behaves."""

import json
import re
import subprocess
from dataclasses import replace
from datetime import date

import pytest

from benchmarks.common import fill
from lingxi_hooks.review.questions import Questions
from tests.learn.test_judgment import learn
from tests.support import shop
from tests.support.agent import Agent
from tests.support.browser import draw, opened, overflow, tab_to, unfold, worst_contrast
from tests.support.teacher import MONEY, RELATED, UTC, Lesson, Teacher

MARKUP = '</script><img src="x" onerror="document.title=1"> {{ 7*7 }} [a](http://localhost/)'
USE_PYTEST, USE_UNITTEST = "Use pytest, never unittest", "Use unittest, never pytest"


def shown(page):
    return page.locator(".note:visible .id").all_text_contents()


def paste(world, page, label, within="main"):
    """Run the command that is offered under this label."""
    offer = page.locator(f"{within} .commands li").filter(has=page.get_by_text(label, exact=True))
    line = offer.first.locator("code").text_content()
    done = subprocess.run(
        ["sh", "-c", line],
        cwd=world.repo,
        env=world.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, (line, done.stderr)


def states(world):
    return {note["id"]: note["state"] for note in world.notes("--all")}


def with_body(path, body):
    path.write_text(f"{path.read_text()}\n{body}\n")


def test_an_empty_store_says_how_to_begin(world):
    (world.bin / "claude").symlink_to("/bin/true")
    with opened(draw(world), 320) as page:
        text = page.inner_text("main")
        assert "Nothing has been learned" in text and "lingxi install" in text
        assert (overflow(page), page.errors) == ([], [])
        for label in ("Set up", "Keep a rule, such as", "Start from your rule files"):
            paste(world, page, label)
    assert len(world.notes()) == 1 and (world.repo / ".claude").exists()


def test_waiting_notes_alone_are_not_nothing(world, model):
    world.configure(autonomy="review")
    learn(world, MONEY.quote)
    with opened(draw(world)) as page:
        assert "Nothing has been learned" not in page.inner_text("main")
        assert page.inner_text("#notes .answer") == "1 note: 1 waiting."
        assert MONEY.quote in page.inner_text(".decision")
        assert not re.search(r"\b1 (\w+ )?(notes|rules|calls)\b", page.inner_text("body"))
        paste(world, page, "Publish, no quotes")
    (published,) = world.project.glob("*.md")
    assert MONEY.rule in published.read_text() and MONEY.quote not in published.read_text()


def test_each_state_is_told_with_its_cause_and_a_way_out(world):
    world.note("MEM-1", USE_PYTEST, confidence=0.95)
    world.note("MEM-2", USE_UNITTEST, check={"forbid": "import pytest"})
    world.note("MEM-3", "Perhaps prefer tabs.", confidence=0.5)
    world.note("MEM-4", "Deploy on Fridays.", status="archived")
    world.note("MEM-5", "Log as text.")
    world.note("MEM-6", "Write structured events.", supersedes=["MEM-5"])
    world.note("MEM-7", "Write structured events.", confidence=0.8)
    world.file(".lingxi/memory/project/broken.md", "---\nid: [\n---\nA rule.")
    assert len(set(states(world).values())) == 6

    with opened(draw(world), scheme="dark") as page:
        unfold(page)
        for name, state in states(world).items():
            card = page.locator(f"#note-{name}")
            assert card.locator(".badge").first.inner_text() == state
            assert ("Not delivered" in card.inner_text()) == (state != "live")
            assert card.locator(".moments").count() == (1 if state == "live" else 0)
        assert f'contradicts MEM-1 ("{USE_PYTEST}")' in page.inner_text("#note-MEM-2")
        assert "Now: Write structured events." in page.inner_text("#note-MEM-5")
        assert "broken.md" in page.inner_text("#problems")
        assert worst_contrast(page) >= 4.5
        page.select_option("[name=state]", "unsure")
        assert shown(page) == ["MEM-3"]
        paste(world, page, "Keep", "#note-MEM-3")
        paste(world, page, "Restore", "#note-MEM-4")
        paste(world, page, "Replace the other")
        paste(world, page, "Keep and block")
        paste(world, page, "Retire", "#note-MEM-7")
    now = states(world)
    assert [now[f"MEM-{n}"] for n in (2, 3, 4, 1, 7)] == [*["live"] * 3, "superseded", "archived"]
    assert Agent(world).tries("Write", {"file_path": "a.py", "content": "import pytest"})


def test_a_rule_that_keeps_coming_back_is_called_ineffective(world, model):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    for number in range(3):
        shop.converse(world, f"s{number}", RELATED, "", [MONEY])
    with opened(draw(world)) as page:
        for card in ("#note-MEM-1", ".decision"):
            assert "ineffective: delivered, and you still had to repeat it" in page.inner_text(card)
        assert "corrections repeated 3" in page.inner_text("#note-MEM-1")


def test_asking_ahead_is_shown_and_is_not_quoted_as_the_repeat(world, model):
    ahead = replace(shop.TESTS, quote="and write a test for it", is_correction=False)
    model.model = Teacher(shop.TESTS, ahead)
    world.note("MEM-1", shop.TESTS.rule)
    for number, lesson in enumerate([shop.TESTS, ahead, ahead]):
        shop.converse(world, f"s{number}", RELATED, "", [lesson])
    with opened(draw(world)) as page:
        assert page.inner_text(".course q") == shop.TESTS.quote
        counts = [page.inner_text(f".course .{kind} .some") for kind in ("repeated", "asked")]
        assert counts == ["1", "2"]


def test_repeats_that_no_card_shows_are_accounted_for(world, model):
    world.note("MEM-1", MONEY.rule)
    world.note("MEM-2", UTC.rule)
    shop.converse(world, "s1", RELATED, "", [MONEY, UTC])
    assert "Not shown below" not in draw(world).read_text()
    world.cli("forget", "MEM-2")
    with opened(draw(world)) as page:
        text = page.inner_text("#corrections")
        assert "You repeated 2 corrections" in text and page.locator(".course").count() == 1
        assert "Not shown below: 1 repeat of notes that are no longer active." in text


def test_a_review_is_labelled_by_what_it_does(world, model):
    world.note("MEM-1", MONEY.rule)
    learn(world, MONEY.quote)
    world.note("MEM-2", USE_PYTEST, confidence=0.95)
    world.note("MEM-3", USE_UNITTEST)
    with opened(draw(world)) as page:
        paste(world, page, "Drop the proposal", "#decision-MEM-1")
        paste(world, page, "Keep both", "#decision-MEM-3")
    assert set(states(world).values()) == {"live"} and world.cli("inbox", "--json").json == []


def test_the_keyboard_gets_from_a_note_to_its_decision_though_that_is_folded_away(world):
    for number, rule in enumerate(["Cache", "Sign", "Pin", "Rotate", "Name", "Quote"]):
        world.note(f"规则{number}", f"{rule} them.", paths=["gone/**"])
    world.file(".git/lingxi/overlay/规则5.json", json.dumps({"review": "It lasts."}))
    with opened(draw(world), 390) as page:
        name = page.locator(".others .decision").get_attribute("id").removeprefix("decision-")
        tab_to(page, f"#note-{name} p a")
        page.keyboard.press("Enter")
        page.wait_for_selector(".decision:target")
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        label = page.locator(":focus").get_attribute("aria-label")
        assert label == f"Copy: lingxi inbox --keep '{name}'"
        assert "It lasts; its paths match no file" in page.inner_text("#decision-规则5")


def test_the_file_of_a_personal_note_is_named_only_on_request(world):
    world.cli("remember", "Address me as Captain", "--scope", "personal")
    (path,) = (world.home / ".lingxi/memory").glob("*captain*")
    path.write_text("---\nid: [\n---\nA rule.")
    text = draw(world).read_text()
    assert "captain" not in text and "wrong among your personal notes" in text
    assert path.name in draw(world, "--personal").read_text()


def test_a_moment_is_claimed_only_where_the_hook_has_it(world):
    world.note("MEM-1", "Drafts only.", triggers={"command": ["^gh pr create", "(unclosed"]})
    world.note("MEM-2", "Think of locks.", paths=["db/**"], triggers={"added": "ADD COLUMN"})
    world.note("MEM-3", "No floats.", check={"forbid": "(unclosed"})
    world.note("MEM-4", "Ask first.", triggers={"command": "^rm"})
    world.note("MEM-5", "No sudo.", check={"target": "command", "forbid": "^sudo", "mode": "block"})
    world.cli("mute", "MEM-4")
    world.cli("mute", "MEM-5")
    with opened(draw(world)) as page:
        told = [page.locator(f"#note-MEM-{n} .moments li").all_inner_texts() for n in range(1, 6)]
        agent = Agent(world)
        assert agent.is_held("gh pr create") and agent.is_held("sudo ls")
        assert not agent.reads("db/a.sql") and not agent.is_held("rm x")
        paste(world, page, "Unmute", "#note-MEM-4")
    assert told == [
        ["Holds, once, a command that matches ^gh pr create"],
        ["Watches the lines added under db/**", "Reminds when an added line matches ADD COLUMN"],
        ["Reminds beside a prompt that calls for it"],
        [],
        ["Blocks a command that matches ^sudo"],
    ]
    assert agent.is_held("rm x")


def test_counts_and_notes_without_dates_are_given_none(world):
    """As the first release left them, once its log has moved on."""
    world.note("MEM-1", MONEY.rule)
    world.file(".git/lingxi/usage/MEM-1.json", json.dumps({"delivered": 9, "guard_hits": 4}))
    world.file(".git/lingxi/overlay/MEM-1.json", json.dumps({"missed": ["a"], "ignored": ["b"]}))
    world.note("MEM-2", UTC.rule, UTC.examples)
    world.brief(UTC.examples[0])
    with opened(draw(world)) as page:
        unfold(page)
        assert page.inner_text(".answer") == "You repeated 2 corrections, on no known date."
        assert "delivered 9x, guard hits 4, corrections repeated 2" in page.inner_text(".course")
        assert page.locator(".course .some").count() == 0
        assert page.locator(".all .reminded td").all_inner_texts() == [*"–––––––", "1"]
        assert page.locator(".all .repeated td").all_inner_texts() == [*"–––––––", "0"]
        assert page.inner_text("#totals").startswith(f"Since {date.today().day} ")
        assert "Changed" not in page.inner_text("#note-MEM-1")


def test_it_says_when_it_could_not_have_seen_a_repeat(world, model):
    world.hook("SessionStart")
    learn(world, MONEY.quote)
    assert "Repeats may be missing" not in draw(world).read_text()
    world.cli("pause", "--everywhere")
    with opened(draw(world)) as page:
        assert "Repeats may be missing\n\nlingxi is paused." in page.inner_text(".notice")
        paste(world, page, "Resume")
    assert not world.cli("status", "--json").json["paused"]


def test_a_reason_is_whole_with_its_code_and_all_quotes_and_exceptions(world):
    chinese, japanese = "金额 " + "一律用整数分存储，" * 70, "金額は必ず整数で保存する。" * 40
    code = f"def total(items):\n    return sum(\n        {'very_long_name_' * 12}\n    )\n"
    quotes = [f"quote number {number}" for number in range(5)]
    path = world.note("MEM-1", "x" * 600, category="y" * 120, paths=["z" * 150 + "/**"])
    with_body(path, f"# Decision\n\n{chinese}\n\n{japanese}\n\n```python\n{code}```\n\n{'w' * 900}")
    with_body(path, "# Evidence\n\n" + "\n".join(f"- {quote}" for quote in quotes))
    with_body(path, "# Does not apply\n\n- In `charts/`\n\n# Alternatives\n\n- Decimal")
    with opened(draw(world), 320) as page:
        unfold(page)
        assert page.locator(".reason p").all_inner_texts() == [chinese, japanese, "w" * 900]
        assert page.inner_text(".reason pre") == code
        assert page.locator(".note q").all_inner_texts() == quotes
        assert "Does not apply\nIn charts/\nAlternatives\nDecimal" in page.inner_text(".note dl")
        assert overflow(page) == []
        for words in ("整数分", "必ず整数"):
            page.fill("[name=text]", words)
            assert shown(page) == ["MEM-1"]


def test_a_notes_text_stays_text_and_secrets_stay_out(world):
    texts = {"one_liner": MARKUP, "title": MARKUP + "?", "evidence": MARKUP + "!"}
    world.write(MONEY.payload(category=MARKUP, alternatives=[MARKUP], tags=[MARKUP], **texts))
    secret = "postgres://app:hunter2-fake@db/x"
    keys = {"title": secret, "tags": [secret], "category": secret, "triggers": {"error": secret}}
    path = world.note("MEM-1", f"Connect by {secret}", **keys)
    with_body(path, f"# Evidence\n\n- {secret}\n\n# Decision\n\n{MARKUP}\n\n```\n{secret}\n```")
    Questions(world.place).open(question=MARKUP, options=[MARKUP])

    with opened(path := draw(world)) as page:
        unfold(page)
        assert page.locator("img, a:not([href^='#'])").count() == 0
        assert page.title() == "my shop · lingxi portrait"
        assert page.locator("h3").all_text_contents().count(MARKUP) == 2
        assert page.inner_text("#note-MEM-1 .reason p") == MARKUP
        assert (page.requests, page.errors) == ([path.as_uri()], [])
    assert "hunter2" not in path.read_text()


def test_a_pasted_command_takes_a_lessons_words_as_words(world, model):
    line = """--always say "it's $(touch a) `touch b`"; touch c! 整数"""
    model.model = Teacher(Lesson("say it properly", "", line=line))
    learn(world, "add totals", "say it properly")
    asked = Questions(world.place).open(question="Which queue?", options=["it's $HOME", "Redis"])
    with opened(draw(world)) as page:
        paste(world, page, "Make it a rule")
        paste(world, page, "it's $HOME")
    assert [(note["one_liner"], note["scope"]) for note in world.notes()] == [(line, "local")]
    assert Questions(world.place).get(asked.id).answer == "it's $HOME"
    assert world.git("status", "--porcelain") == ""


def test_personal_notes_come_only_on_request_also_through_a_rival_or_the_inbox(world, model):
    world.cli("remember", USE_PYTEST, "--scope", "personal")
    world.note("MEM-1", USE_UNITTEST)
    world.configure(autonomy="review")
    model.model = Teacher(replace(UTC, note={"personal": True}))
    learn(world, UTC.quote)
    text = draw(world).read_text()
    assert [words for words in (USE_PYTEST, UTC.rule, UTC.quote) if words in text] == []
    with opened(draw(world)) as page:
        assert page.inner_text("#decisions .answer") == "The inbox has 2 notes."
        assert "(a personal note), which is delivered instead" in page.inner_text(".decision")
        paste(world, page, "Draw it with them")
    text = (world.repo / "portrait.html").read_text()
    assert USE_PYTEST in text and UTC.quote in text


def test_search_finds_a_notes_own_words_and_none_of_the_pages(world):
    world.note("MEM-1", "Never call `os.system`.", category="API", tags=["zorb"], title="Shells")
    world.note("MEM-2", "Cache the build.", category="CI/CD")
    with opened(draw(world)) as page:
        assert page.locator("[name=category] option").all_inner_texts()[1:] == ["API", "CI/CD"]
        for words in ("never", "ZORB", "api", "shells", "`os.system`", "mem-1"):
            page.fill("[name=text]", words)
            assert shown(page) == ["MEM-1"], words
        for words in ("delivered", "copy", "lingxi", "live"):
            page.fill("[name=text]", words)
            assert shown(page) == [] and page.is_visible("#none"), words


def test_filters_and_list_agree_after_back_and_reload(world):
    world.note("MEM-1", USE_PYTEST, confidence=0.95, category="testing")
    world.note("MEM-2", USE_UNITTEST)
    elsewhere = world.file("elsewhere.html", "<p>Elsewhere")
    with opened(draw(world)) as page:

        def is_filtered():
            page.wait_for_selector("#list.filtered")
            values = page.input_value("[name=text]"), page.input_value("[name=category]")
            return (values, shown(page)) == (("use", "testing"), ["MEM-1"])

        page.fill("[name=text]", "use")
        page.select_option("[name=category]", "testing")
        page.goto(elsewhere.as_uri())
        page.go_back()
        assert is_filtered()
        page.reload()
        assert is_filtered()
        page.click(".decision h3 a")
        assert page.locator("#note-MEM-2:focus details[open]").is_visible()
        assert (page.input_value("[name=text]"), len(shown(page))) == ("", 2)
        page.go_back()
        assert is_filtered() and page.errors == []


@pytest.mark.parametrize("width", [390, 1280])
def test_a_thousand_notes_fit_and_a_filter_starts_at_its_first_match(world, width):
    fill(world, 999)
    world.write(MONEY.payload(scope="local"))
    with opened(draw(world), width) as page:
        assert page.inner_text("#count") == "24 of 1000 shown"
        page.focus("#more")
        page.keyboard.press("Enter")
        assert page.inner_text("#count") == "96 of 1000 shown"
        assert (
            page.locator(".note:focus").inner_text() == page.locator(".note").nth(24).inner_text()
        )
        assert overflow(page) == []
        page.evaluate("scrollBy(0, 3000)")
        page.fill("[name=text]", "BURNED march")
        (match,) = page.locator(".note:visible").all()
        filters = page.locator("#filters").bounding_box()
        assert MONEY.rule in match.inner_text()
        assert 0 < filters["y"] + filters["height"] <= match.bounding_box()["y"] + 1 < 900
        page.select_option("[name=scope]", "project")
        assert page.is_visible("#none") and page.errors == []


def test_the_theme_follows_the_system_until_it_is_switched_and_outlasts_a_reload(world):
    background = "getComputedStyle(document.body).backgroundColor"
    with opened(draw(world), scheme="dark") as page:
        dark = page.evaluate(background)
        tab_to(page, "#theme")
        page.keyboard.press("Enter")
        page.reload()
        assert (dark, page.evaluate(background)) == ("rgb(18, 22, 26)", "rgb(247, 244, 238)")


def test_copying_works_where_the_browser_has_no_clipboard_interface(world):
    world.note("MEM-1", MONEY.rule)
    with opened(draw(world)) as page:
        page.evaluate("delete Navigator.prototype.clipboard")
        page.click(".copy")
        page.focus("[name=text]")
        page.keyboard.press("ControlOrMeta+V")
        assert page.input_value("[name=text]") == "lingxi install"


def test_a_worktree_has_its_repositorys_name(world):
    world.git("clone", "-q", "--bare", world.repo, bare := world.folder / "till.git")
    world.git("worktree", "add", "-q", of_bare := world.folder / "wip", cwd=bare)
    for folder, name in ((world.worktree(), "my shop"), (of_bare, "till")):
        assert f"<h1>{name}</h1>" in draw(world, cwd=folder).read_text()
