"""A question in the dialog of the real Claude Code."""

import pytest

from lingxi_hooks.review.questions import Questions
from tests.cli.test_server import QUESTION
from tests.support.api import text_of
from tests.support.clients import tool
from tests.support.terminal import Terminal, is_an_agents
from tests.support.world import until

DIALOG = "Keep as a rule"


@pytest.fixture
def terminal(world, clients, api):
    """Claude Code, with the question in its dialog and nobody at the screen."""
    world.configure(backend="none", ask_seconds=60)
    world.cli("install")
    settings = world.repo / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace("record_taste", "ask_operator"))

    def reply(body):
        api.script.append(reply)
        if not is_an_agents(body):
            return "A title"
        if '"status"' in text_of(body):
            return "The call gave " + text_of(body).rpartition('{"status"')[2][:150]
        return tool("claude", "ask_operator", **QUESTION)

    api.script = [reply] * 5
    with Terminal(clients, "claude") as terminal:
        yield terminal
    until(lambda: not world.processes())


def test_an_answer_in_a_terminal_frees_a_call_whose_dialog_is_open(world, terminal):
    terminal.enter("set up the mailer")
    terminal.wait_for(DIALOG)

    world.cli("answer", "2")

    terminal.wait_for('The call gave : "answered"')
    until(lambda: DIALOG not in terminal.screen)


def test_an_answer_in_the_dialog_is_taken(world, terminal):
    terminal.enter("set up the mailer")
    terminal.wait_for(DIALOG)

    terminal.press("2", "Down", "Down", "Enter")

    terminal.wait_for('The call gave : "answered"')
    assert [question.answer for question in Questions(world.place).all()] == ["Postgres"]


def test_a_dialog_that_nobody_answers_times_out(world, terminal):
    world.configure(ask_seconds=1)
    terminal.enter("set up the mailer")

    terminal.wait_for('The call gave : "timeout"')
    assert len(Questions(world.place).unanswered()) == 1
