"""The MCP server, through the official client."""

import asyncio
import json
import subprocess

import pytest
from mcp import Client
from mcp.types import ElicitResult

from lingxi_hooks.cli.server import server
from lingxi_hooks.review.questions import Questions
from tests.support.teacher import MONEY, RELATED
from tests.support.world import until

QUESTION = {"question": "Which queue should the mailer use?", "options": ["Redis", "Postgres"]}


@pytest.fixture(autouse=True)
def _in_the_repository(world, monkeypatch):
    monkeypatch.chdir(world.repo)


def call(name, client=None, **arguments):
    async def run():
        async with Client(server, **client or {}) as session:
            return await session.call_tool(name, arguments)

    result = asyncio.run(run())
    return (
        {"error": result.content[0].text} if result.is_error else json.loads(result.content[0].text)
    )


def test_recall_and_briefs_respect_recipients_and_scope(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples, recipients=["codex"])

    def found(**arguments):
        return len(call("recall_taste", question=RELATED, **arguments)["notes"])

    assert [
        found(recipient="Codex"),
        found(recipient="claude"),
        found(recipient="codex", scope="share"),
    ] == [1, 0, 0]
    assert [
        MONEY.rule in call("get_coaching_brief", recipient=name)["brief"]
        for name in ("codex", "claude")
    ] == [
        True,
        False,
    ]


def test_what_an_agent_records_without_the_users_words_waits(world):
    assert (
        call("record_taste", question="Which queue?", answer="Redis for everything")["action"]
        == "waiting"
    )
    world.brief("keep all queues in Postgres")
    call(
        "record_taste",
        question="Which queue?",
        answer="all queues in Postgres",
        recipient="claude",
        tags=["infra"],
    )

    assert [(n["one_liner"], n["recipients"], n["tags"]) for n in world.notes()] == [
        ("Which queue? all queues in Postgres", ["claude"], ["infra"])
    ]


def test_invalid_payloads_get_all_their_errors():
    assert call("write", payloads=[{"scene": "x"}])["error"].count("Field required") == 3


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_question_goes_by_elicitation_once_and_a_lasting_answer_becomes_a_note(world, mode):
    shown = []

    async def dialog(context, params):
        shown.append(params.message)
        return ElicitResult(action="accept", content={"answer": "2", "lasting": True})

    first, second = (
        call("ask_operator", {"elicitation_callback": dialog, "mode": mode}, **QUESTION)
        for _ in range(2)
    )

    assert (first["status"], first["answer"], second["status"]) == (
        "answered",
        "Postgres",
        "earlier_decision",
    )
    assert shown == ["Which queue should the mailer use?\n1. Redis\n2. Postgres"]
    assert [(note["source"], note["alternatives"]) for note in world.notes()] == [
        ("choice", ["Redis"])
    ]


def test_a_question_that_times_out_stays_open_and_its_answer_is_recalled(world):
    world.configure(ask_seconds=0.1)
    assert call("ask_operator", **QUESTION)["id"] == call("ask_operator", **QUESTION)["id"]
    assert "Only the user" in world.cli("answer", "1", env={"CLAUDECODE": "1"}, code=1).err
    assert "no option 3" in world.cli("answer", "3", code=1).err

    world.cli("answer", "neither, send it inline")

    (earlier,) = call("recall_taste", question="queue for the mailer")["earlier_answers"]
    assert (earlier["answer"], earlier["options"], world.notes()) == (
        "neither, send it inline",
        QUESTION["options"],
        [],
    )


def test_ask_waits_for_an_answer_from_another_terminal(world):
    command = ["lingxi", "ask", QUESTION["question"], "--option", "Redis", "--option", "Postgres"]
    asking = subprocess.Popen(command, env=world.env, stdout=subprocess.PIPE, text=True)
    (question,) = until(Questions(world.place).unanswered)

    world.cli("answer", question.id.lower(), "2,", "always")

    assert asking.communicate(timeout=30)[0] == "Postgres, always\n"
    assert len(world.notes()) == 1


def test_an_answer_does_not_settle_a_question_that_differs_in_one_word(world):
    world.configure(ask_seconds=0.1)
    question = "May I drop the old users table from the {} database server?"
    call("ask_operator", question=question.format("staging"))
    world.cli("answer", "yes")

    statuses = [
        call("ask_operator", question=question.format(name))["status"]
        for name in ("staging", "production")
    ]
    assert statuses == ["earlier_decision", "timeout"]
