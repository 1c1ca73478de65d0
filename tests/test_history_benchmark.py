"""The history benchmark, on invented conversations."""

import json
from contextlib import suppress
from itertools import count

import pytest

from benchmarks.history.__main__ import main
from benchmarks.history.client import Version, installed
from benchmarks.history.events import Script
from benchmarks.history.notes import LessonNote
from benchmarks.history.paths import Paths, checkouts
from benchmarks.history.registered import Registered
from benchmarks.history.runners import in_process
from benchmarks.history.source import History, Lesson
from lingxi_hooks.memory.payload import ValueScores
from tests.support.world import SOURCE

ROOT = "/home/ada/shop"
TREE = f"{ROOT}/.worktrees/1"
LABEL = "A label that only the pick may see"
RULE = "Store invoice amounts as integer cents."
SAID = "no, invoice amounts are integer cents"
ASKED = "add a discount to the invoice amounts"
REJECTED = "The user doesn't want to proceed with this tool use."
SECONDS = count()


def record(kind, content=None, **keys):
    minute, second = divmod(next(SECONDS), 60)
    common = {"type": kind, "timestamp": f"2026-01-01T00:{minute:02}:{second:02}.000Z"}
    if kind == "queue-operation":
        return common | {"content": content} | keys
    return common | {"cwd": TREE, "message": {"content": content}} | keys


def call(tool, error="", **arguments):
    name = f"call-{next(SECONDS)}"
    result = {"type": "tool_result", "tool_use_id": name, "is_error": bool(error), "content": error}
    use = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
    return [record("assistant", [use]), record("user", [result])]


def write_history(folder, conversations, lessons=()):
    files = {f"transcripts/{n:02}.jsonl": records for n, records in enumerate(conversations)}
    (folder / "transcripts").mkdir(parents=True)
    for name, rows in (files | {"lessons.jsonl": lessons}).items():
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def answer(folder, purpose, reply):
    (request,) = folder.glob(f"{purpose}-*.request")
    text = request.read_text()
    request.with_suffix(".answer").write_text(json.dumps(reply))
    return text


def test_a_conversation_becomes_the_clients_events(tmp_path):
    records = [
        record("user", "<command-name>/clear</command-name>"),
        record("user", "start"),
        *call("Bash", error="Exit code 1", command="make"),
        record("queue-operation", "and lint", operation="enqueue"),
        *call("Bash", error=REJECTED, command="make clean"),
        record("queue-operation", operation="remove"),
        record("queue-operation", '{"task_id":"b1"}', operation="enqueue"),
        record("queue-operation", operation="remove"),
        record("user", "a summary", isCompactSummary=True),
        *call("Read", file_path=f"{TREE}/a.py"),
        record("user", "[Request interrupted by user]"),
        record("user", "<command-message>go</command-message><command-name>/go</command-name>"),
    ]
    script = Script(History(write_history(tmp_path, [records])).records(0))
    assert [(event.name, event.turn) for event in script.events] == [
        ("SessionStart", 0),
        ("UserPromptSubmit", 1),
        ("PreToolUse", 1),
        ("PostToolUseFailure", 1),
        ("PreToolUse", 1),
        ("UserPromptSubmit", 2),
        ("SessionStart", 2),
        ("PreToolUse", 2),
        ("PostToolUse", 2),
        ("Stop", 2),
        ("UserPromptSubmit", 3),
        ("Stop", 3),
        ("SessionEnd", 3),
    ]
    prompts = [event.fields["prompt"] for event in script.events if "prompt" in event.fields]
    assert prompts == ["start", "and lint", "/go"]


def test_worktrees_lie_on_the_scratch_repository(tmp_path):
    roots = checkouts([f"{TREE}/src", TREE, ROOT, f"{ROOT}/docs"])
    assert roots == [TREE, ROOT]
    mapped = Paths(roots, tmp_path / "repo").mapped(f"{TREE}/a {ROOT}/b {ROOT}ping")
    assert mapped.replace(str(tmp_path), "") == "/checkout/a /checkout/b /elsewhere/shopping"


@pytest.mark.parametrize(
    ("matcher", "fires"), [("", True), ("Read|Write", False), ("mcp__.*|Write", True)]
)
def test_plain_matchers_are_whole_names_and_others_are_searched_for(tmp_path, matcher, fires):
    group = {"matcher": matcher, "hooks": [{"command": "a"}, {"command": "b", "async": True}]}
    (settings := tmp_path / "settings").write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    commands = Registered(settings).commands("PreToolUse", {"tool_name": "TodoWrite"})
    assert commands == (["a"] if fires else [])


def note(front):
    text = f"---\nid: MEM-1\n{front}---\n\n# One-liner\n\nNever force a push.\n"
    return LessonNote(Lesson("L01", LABEL, False, []), text)


def test_the_release_gets_no_key_that_it_lacks():
    newer = note("")
    newer.text = newer.text.replace("id:", "gist: a\ntriggers: {}\ncheck: {require_edit: b}\nid:")
    assert newer.for_the_release() == note("").text


def test_a_second_denial_is_a_fault():
    blocking = note("check: {target: command, forbid: 'push --force', mode: block}\n")
    script = Script([record("user", "ship it"), *call("Bash", command="git push --force")])
    with installed(Version("checkout", SOURCE, in_process), [TREE]) as client:
        client.begin(1, [blocking])
        for event in script.events:
            client.play(event)
        assert client.end().faults == ["a held call was denied again"]


def test_from_a_history_to_its_measures(tmp_path, capsys):
    first, at_once, soon, late = (record("user", SAID) for _ in range(4))
    filler = [record("user", "thanks") for _ in range(3)]
    conversations = [
        [record("user", ASKED), record("assistant", "I used floats."), first],
        [at_once],
        [record("user", ASKED), soon],
        [record("user", ASKED), *filler, late],
    ]
    said = [
        {"conversation": number, "at": records[-1]["timestamp"], "as": "correction"}
        for number, records in enumerate(conversations)
    ]
    lesson = {"id": "L01", "lesson": LABEL, "form": "stated", "said": said}
    history = write_history(tmp_path / "shop", conversations, [lesson])
    folder = tmp_path / "answers"

    def run(*flags):
        with suppress(SystemExit):
            main([str(history), "--answers", str(folder), "--no-release", *flags])
        return capsys.readouterr().out

    candidate = {"scene": "money", "content_type": "domain", "evidence": [SAID], "confidence": 0.85}
    candidates = [candidate | {"choice": choice} for choice in ("Be brief.", RULE)]
    scores = dict.fromkeys(ValueScores.model_fields, 2)
    draft = {"one_liner": RULE, "examples": [ASKED]}
    verdict = {"candidate": 1, "value_scores": scores, "note": draft}
    run()
    assert LABEL not in answer(folder, "extract", {"candidates": candidates})
    run()
    assert LABEL in answer(folder, "pick", {"picks": [{"id": "L01", "candidate": 2}]})
    run()
    request = answer(folder, "adjudicate", {"verdicts": [verdict]})
    assert RULE in request
    assert LABEL not in request

    printed = run("--detail", "--relevance")
    assert RULE in (folder / "notes/shop/L01.md").read_text()
    (total,) = (
        line for line in printed.splitlines() if line.startswith("| total | checkout | 3 | 3")
    )
    *_, given, in_time = total.split(" | ")[:6]
    assert given in ("2 (67%)", "3 (100%)")  # a summary gives it before the first prompt too
    assert in_time == "1 (33%)"

    (request,) = folder.glob("relevance-*.request")
    items = json.loads(request.read_text().partition("\n")[2])["items"]
    verdicts = [{"id": item["id"], "verdict": "unrelated"} for item in items]
    answer(folder, "relevance", {"verdicts": verdicts})
    assert run("--relevance").rstrip().endswith("(100%) |")
