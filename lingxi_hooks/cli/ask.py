"""Commands that put a question to the user, and answer one."""

import asyncio
from typing import Annotated

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.output import AsJson, dump, say, warn
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import matrix, waiting
from lingxi_hooks.review.questions import Questions, earlier_decision
from lingxi_hooks.state.opening import open_place

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="What the user is to decide.")],
    option: Annotated[
        list[str] | None, typer.Option(help="A possible answer; repeat for each.")
    ] = None,
    context: Annotated[str, typer.Option(help="What the user needs to know to decide.")] = "",
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to wait.")] = 300,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Ask even if an earlier decision matches.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Ask the user, and wait for the answer. Exits 1 if none comes in time."""
    place = open_place()
    if not anyway and (earlier := earlier_decision(Store(place), question, option or [])):
        warn(f"Decided before, in {earlier['id']}. --anyway asks again.")
        if as_json:
            return dump({"status": "earlier_decision", **earlier})
        return say(earlier.get("answer") or earlier["one_liner"])
    questions = Questions(place)
    asked = questions.open(question=question, options=option, context=context)
    warn(f"Waiting for: lingxi answer {asked.id} ANSWER")
    settings = config.load(place)
    channels = [matrix.ask(settings, questions, asked)] if matrix.is_set_up(settings) else []
    result = asyncio.run(waiting.wait(questions, asked, timeout, *channels))
    if as_json:
        dump(result)
    if result["status"] != "answered":
        raise LingxiError(result["message"])
    if not as_json:
        say(result["answer"])
    return None


@app.command(
    help="List the open questions, or answer one. "
    'An answer that says "always" or "never" becomes a note.'
)
def answer(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="WORDS", help="The id, if several are open; then a number or words."
        ),
    ] = None,
    lasting: Annotated[
        bool | None, typer.Option("--lasting/--once", help="Make it a note, or do not.")
    ] = None,
    drop: Annotated[
        bool, typer.Option("--drop", help="Close the question without an answer.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    questions = Questions(open_place())
    unanswered = questions.unanswered()
    if not words:
        if as_json:
            return dump([question.to_json(defaults=True) for question in unanswered])
        if not unanswered:
            return say("No question is open.")
        return say(*(f"{question.id}  {question.shown()}\n" for question in unanswered))
    if agents.called_by_agent():
        raise LingxiError("Only the user answers questions, in a terminal of their own.")
    named = words[0].upper().startswith("Q-")
    if not named and len(unanswered) != 1:
        raise LingxiError(
            f"{len(unanswered)} questions are open. Name one by its id; `lingxi answer` lists them."
        )
    question = questions.get(words[0]) if named else unanswered[0]
    if drop:
        questions.drop(question)
        return say(f"Dropped {question.id}.")
    if question.answered_at:
        raise LingxiError(f"{question.id} was answered already: {question.answer}")
    text = " ".join(words[1:] if named else words)
    question = questions.answer(question.id, text, lasting)
    if as_json:
        return dump(question.decision())
    kept = f" (kept as {question.note})" if question.note else ""
    return say(f"Answered {question.id}: {question.answer}{kept}")
