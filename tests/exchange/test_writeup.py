"""`import` with a model."""

import json
from unittest import mock

import pytest

from benchmarks import importing as benchmark
from tests.support.api import Status
from tests.support.looks import told_at_the_start

TEXT = """\
## About

A shop for socks.

## Common mistakes

- Run **migrations** against production

## Tools

| Good | Bad |
|---|---|
| uv | pip |
"""
NEVER = {
    "quotes": ["Run migrations against production"],
    "rule": "Never run migrations against production.",
    "gist": "No migrations against production",
    "triggers": [{"kind": "command", "pattern": "^migrate", "fires_on": "migrate up"}],
    "examples": ["add a column"],
}
UV = {"quotes": ["| uv | pip |"], "rule": "Use uv, not pip."}
WHOLE = "Common mistakes: Run migrations against production"


def answering(*rules):
    def answer(_, data):
        sections = []
        for section in data["sections"]:
            text = section["text"].replace("**", "")
            own = [rule for rule in rules if rule["quotes"][0] in text]
            sections.append({"section": section["section"], "rules": own})
        return {"sections": sections}

    return answer


@pytest.fixture(autouse=True)
def _files(world, api, model):
    world.file("CLAUDE.md", TEXT)
    api.model = answering(NEVER, UV)


def rules(world):
    return {note["one_liner"] for note in world.notes()}


def test_sections_become_rules_in_one_call_and_only_once(world, api):
    said = world.cli("import", ".", "--yes").out

    assert said.startswith("A model will read CLAUDE.md, in 1 call")
    assert "passed over CLAUDE.md:3: A shop" in said
    assert (api.purposes, rules(world)) == (["import"], {NEVER["rule"], UV["rule"]})
    (note,) = (note for note in world.notes() if note["gist"])
    assert (note["triggers"], note["examples"]) == ({"command": ["^migrate"]}, ["add a column"])
    assert (len(told_at_the_start(world, host="codex")), told_at_the_start(world)) == (2, [])

    for flags in ([], ["--no-model"]):
        assert world.cli("import", ".", "--yes", "--json", *flags).json == []
    assert "migrations" not in json.dumps(api.own[1:])


@pytest.mark.parametrize("flags", [["--json"], ["--no-model", "--yes"], []])
def test_nothing_is_sent_without_leave(world, api, flags):
    world.cli("import", ".", *flags, stdin="y\ny\n")
    assert api.own == []


@pytest.mark.parametrize(("typed", "rule"), [("y\ny\n", NEVER["rule"]), ("n\ny\n", WHOLE)])
def test_a_terminal_is_asked_before_anything_is_sent(world, api, typed, rule):
    with mock.patch("lingxi_hooks.cli.exchange.sys") as system:
        system.stdin.isatty.return_value = True
        world.cli("import", ".", stdin=typed)
    assert (rule in rules(world), bool(api.own)) == (True, rule != WHOLE)


@pytest.mark.parametrize(
    "answer",
    [
        lambda *_: Status(401),
        lambda *_: "no JSON",
        lambda *_: {"sections": []},
        answering(NEVER | {"quotes": [*NEVER["quotes"], "always on Fridays"]}),
        answering(NEVER | {"rule": "x " * 600}),
    ],
    ids=["refused", "garbled", "left out", "misquoted", "too long"],
)
def test_where_the_model_fails_the_words_stay_whole(world, api, answer):
    api.model = answer
    assert "the words are kept whole" in world.cli("import", ".", "--yes").err
    assert rules(world) == {WHOLE}


@pytest.mark.parametrize("quote", ["提交前必须运行测试", "提交前**必须**运行`测试`"])
def test_a_quote_is_found_whatever_its_marks_in_a_script_without_spaces(world, api, quote):
    world.file("CLAUDE.md", "- 提交前**必须**运行`测试`\n\n## 不要强推\n")
    rule = {"quotes": [quote], "rule": "提交前必须运行测试。"}
    last = {"quotes": ["不要强推"], "rule": "不要强推。"}
    api.model = lambda *_: {"sections": [{"section": 1, "rules": [rule, last]}]}
    assert "0 passed over" in world.cli("import", ".", "--yes").out
    assert rules(world) == {rule["rule"], last["rule"]}


def test_a_bold_line_is_sent_with_its_items_and_a_rule_may_span_sections(world, api):
    world.file("CLAUDE.md", "**Good**\n- Pass a clock\n\n**Bad**\n- Mock time\n")
    rule = {"quotes": ["Pass a clock", "Mock time"], "rule": "Pass a clock; never mock time."}
    texts = []

    def answer(purpose, data):
        texts.extend(section["text"] for section in data["sections"])
        return answering(rule)(purpose, data)

    api.model = answer
    world.cli("import", ".", "--yes")
    assert texts == ["**Good**\n- Pass a clock", "**Bad**\n- Mock time"]
    assert rules(world) == {rule["rule"]}


def test_the_caps_hold_and_private_files_go_apart(world, api):
    world.configure(max_calls_per_run=1)
    world.file("CLAUDE.local.md", "- Use my sandbox\n")

    assert "max_calls_per_run" in world.cli("import", ".", "--yes").err

    assert "sandbox" not in json.dumps(api.own)
    assert {note["one_liner"]: note["scope"] for note in world.notes()}["Use my sandbox"] == "local"


def test_a_model_does_not_bring_again_what_came_in_whole(world):
    world.cli("import", ".", "--yes", "--no-model")
    world.file("CLAUDE.md", TEXT.replace("production\n", "production\n- Skip it\n"))
    world.cli("import", ".", "--yes")
    assert rules(world) == {WHOLE, UV["rule"]}


@pytest.mark.parametrize(("rule", "stays"), [(NEVER["rule"], False), ("Never migrate.", True)])
def test_slim_takes_only_an_item_whose_words_the_model_kept(world, api, rule, stays):
    api.model = answering(NEVER | {"rule": rule})
    world.cli("import", ".", "--yes", "--slim")
    assert ("production" in (world.repo / "CLAUDE.md").read_text()) == stays


def test_the_benchmark_writes_out_its_requests_and_counts_the_grades(world, capsys):
    world.file("../rules/shop/.cursor/rules/a.mdc", TEXT)
    folder = world.folder / "answers"
    arguments = [str(world.folder / "rules"), "--answers", str(folder)]
    for _ in range(2):
        with pytest.raises(SystemExit, match="no answer"):
            benchmark.main(arguments)
        for path in folder.glob("*.request"):
            data = json.loads(path.read_text().split("\n", 1)[1])
            if "sections" in data:
                answer = answering(NEVER, UV)("import", data)
            else:
                notes = [{"note": note["note"], "verdict": "sound"} for note in data["notes"]]
                answer = {"rules": [{"rule": "a", "outcome": "whole"}], "notes": notes}
            path.with_suffix(".answer").write_text(json.dumps(answer))

    benchmark.main(arguments)

    assert "| All | with a model | 1 | 1 (100.0%) | 2 | 0 | 0 (0.0%) |" in capsys.readouterr().out
