"""The end-to-end benchmark, on invented conversations."""

import json
from contextlib import suppress

from benchmarks.learning.__main__ import main
from tests.support.teacher import ASKS_FOR_TESTS, Teacher
from tests.test_history_benchmark import LABEL, TREE, call, record, write_history


def conversation(number, edited):
    records = [
        record("user", "add refunds"),
        *call("Write", file_path=f"{TREE}/{edited}", content="x = 1"),
        record("user", ASKS_FOR_TESTS.quote),
    ]
    return [row | {"sessionId": f"s{number}"} for row in records]


def reply(purpose, data):
    if purpose == "match":
        return {"matches": [{"lesson": "L01", "rules": list(map(int, data["rules"]))}]}
    if purpose == "grade":
        return {"grades": [{"item": 1, "verdict": "narrow", "acts_unasked": False}]}
    return Teacher(ASKS_FOR_TESTS)(purpose, data)


def test_a_habit_counts_as_learned_only_from_the_third_conversation(tmp_path, capsys):
    edits = ["src/a.py", "src/a.py", "src/a.py", "elsewhere.py"]
    conversations = [conversation(number, edited) for number, edited in enumerate(edits)]
    said = [
        {"conversation": number, "at": records[-1]["timestamp"], "as": "correction"}
        for number, records in enumerate(conversations)
    ]
    lesson = {"id": "L01", "lesson": LABEL, "form": "habit", "said": said}
    history, folder = write_history(tmp_path / "shop", conversations, [lesson]), tmp_path / "to"

    for flags in (["--ahead"], *[["--detail"]] * 12):
        with suppress(SystemExit):
            main([str(history), "--answers", str(folder), *flags])
            break
        for request in folder.glob("*.request"):
            purpose, text = request.name.partition("-")[0], request.read_text()
            assert (LABEL in text) == (purpose == "match")
            answer = reply(purpose, json.loads(text.partition("\n")[2]))
            request.with_suffix(".answer").write_text(json.dumps(answer))

    delivery, learning = (x for x in capsys.readouterr().out.splitlines() if "| total" in x)
    assert delivery.startswith("| total | 3 | 3 (100%) | 2 (67%) | 2 (67%) | 1 (33%) |")
    assert learning.startswith("| total | 0 of 0 | 1 of 1 | 1 | 0 (0%) | 1 (100%) |")
