import json

import pytest

from tests.support.teacher import MONEY, RELATED, UTC

TASK = {
    "title": "Order discounts",
    "goal": "An order can carry a discount.",
    "scope": [RELATED],
    "non_goals": ["Coupons"],
    "constraints": ["Old orders keep their totals"],
    "acceptance_criteria": ["A discount above the total returns 422"],
}


@pytest.fixture(autouse=True)
def _notes(world):
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples)
    world.note("MEM-UTC", UTC.rule, UTC.examples)


def save(world, code=0, env=None, **changes):
    return world.cli("task", "--write", json.dumps(TASK | changes), code=code, env=env)


def test_the_shortlist_starts_with_the_relevant_note(world):
    assert world.cli("task", RELATED, "--json").json["notes"][0]["id"] == "MEM-MONEY"


def test_tasks_are_numbered_and_an_update_keeps_what_people_added(world):
    first = save(world, memory_applied=[{"id": "money", "how": "It is in cents."}]).json
    assert first["path"] == ".lingxi/tasks/001.task.order-discounts.md"
    path = world.repo / first["path"]
    assert f'## Memory applied\n\n- MEM-MONEY ("{MONEY.rule}"): It is in cents.' in path.read_text()
    path.write_text(path.read_text().replace("[ ]", "[x]") + "\n## Notes\n\nmine\n")
    assert save(world, title="../退款").json["path"] == ".lingxi/tasks/002.task.退款.md"

    assert save(world, number=1, title="Discounts", non_goals=["Gift cards"]).json["updated"]

    assert all(
        part in path.read_text() for part in ("# Discounts", "Gift cards", "[x] A discount", "mine")
    )


def test_all_gaps_come_in_one_reply(world):
    changes = {
        "goal": "",
        "scope": ["orders etc"],
        "non_goals": 7,
        "acceptance_criteria": ["It works well"],
    }
    errors = save(
        world, code=1, memory_applied=[{"id": "MEM-NO", "how": "x"}], number=9, **changes
    ).err

    assert all(
        part in errors
        for part in ("`goal`", '"etc"', "non_goals", '"works well"', "MEM-NO", "no task 9")
    )
    assert not (world.repo / ".lingxi/tasks").exists()


def test_a_lasting_choice_becomes_a_note(world):
    world.brief("percentages only, here and everywhere")
    lasting = {
        "question": "Which kind?",
        "answer": "percentages only",
        "rule": "Discounts are percentages.",
    }

    save(
        world, env={"CLAUDECODE": "1"}, choices=[lasting, {"question": "When?", "answer": "today"}]
    )

    assert [(note["one_liner"], note["source"]) for note in world.notes("--scope", "local")] == [
        (lasting["rule"], "choice")
    ]


def test_vet_names_an_ignored_note_until_it_is_judged_applied_or_waived(world):
    def vet(*arguments):
        report = world.cli("vet", "--json", *arguments).json
        return report["verdict"], [(gap["severity"], gap["note"]) for gap in report["findings"]]

    def ruling(material):
        return "--judgment", json.dumps(
            {"notes": [{"id": "MEM-MONEY", "material": material, "reason": "so"}]}
        )

    save(world)
    assert vet() == ("not ready", [("medium", "MEM-MONEY")])
    assert vet(*ruling(True)) == ("not ready", [("high", "MEM-MONEY")])
    assert vet(*ruling(False)) == ("ready", [])
    save(world, title="Second", memory_waived=[{"id": "MEM-MONEY", "why": "A percentage."}])
    assert (vet()[0], vet("1")[0]) == ("ready", "not ready")


def test_vet_reads_a_hand_written_task(world):
    assert "There is no task" in world.cli("vet", code=1).err
    world.file(
        ".lingxi/tasks/007.task.x.md",
        "\ufeff# X\r\n### GOAL:\r\nMake the logo blue\r\n### Scope\r\n* logo.svg\r\n",
    )

    findings = world.cli("vet", "--json").json["findings"]

    assert [(gap["severity"], gap["kind"]) for gap in findings] == [
        ("high", "untestable criteria"),
        ("medium", "unbounded scope"),
        ("low", "missing constraints"),
    ]


def test_two_titles_with_one_slug_are_two_tasks(world):
    assert [save(world, title="word " * 12 + end).json["number"] for end in ("a", "b", "a")] == [
        1,
        2,
        1,
    ]
