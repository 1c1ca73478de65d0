"""The command that reviews waiting notes."""

import asyncio
import sys
from typing import Annotated

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.editor import edit_in_editor
from lingxi_hooks.cli.output import AsJson, confirm, dump, say, warn
from lingxi_hooks.cli.quotes import dated
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory import exposure
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import confirmations, habits, matrix
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.inbox import Item, Review, decide, items, open_reviews, replaced_by, reword
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count

app = typer.Typer()
Ids = list[str] | None


def _ids(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="ID", help=text)
    return option


@app.command()
def inbox(
    publish: Annotated[Ids, _ids("Move it to the project, for the team.")] = None,
    keep: Annotated[Ids, _ids("Confirm it, and keep it to yourself.")] = None,
    reject: Annotated[Ids, _ids("Archive it; it is not learned again.")] = None,
    block: Annotated[Ids, _ids("Confirm it, and let its check block.")] = None,
    replace: Annotated[Ids, _ids("Confirm it, in place of the notes that it contradicts.")] = None,
    edit: Annotated[Ids, _ids("Open it in your editor first.")] = None,
    one_liner: Annotated[
        str, typer.Option("--reword", metavar="RULE", help="New wording for the one note named.")
    ] = "",
    quote: Annotated[bool, typer.Option(help="Publish your words along with the rule.")] = True,
    by_matrix: Annotated[
        bool, typer.Option("--matrix", help="Post them to Matrix, and take in replies.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Review what was learned and what waits. In a terminal it asks about each note."""
    store = Store(open_place())
    if by_matrix:
        return _by_matrix(store)
    wanted: dict[Review, Ids] = {
        "block": block,
        "replace": replace,
        "publish": publish,
        "keep": keep,
        "reject": reject,
    }
    reviews = [
        (store.get(name).id, review) for review, names in wanted.items() for name in names or ()
    ]
    if one_liner and len(reviews) != 1:
        raise LingxiError("--reword goes with exactly one --publish, --keep or --block.")
    if not reviews and not edit:
        return _list(store, as_json)
    own_act = True
    if agents.called_by_agent():
        names = [name for name, _ in reviews] + (edit or [])
        is_answered = not (edit or one_liner) and habits.is_answered_in_init(store, reviews)
        own_act = agents.require_review(store.place, names, is_answered=is_answered)
    if one_liner:
        reword(
            store, reviews[0][0], one_liner, own_act=own_act, is_typed=not agents.called_by_agent()
        )
        if reviews[0][1] != "publish":  # which warns by itself
            warn(*exposure.warnings(store.get(reviews[0][0])))
    done = [f"Saved {edit_in_editor(store, store.get(name)).id}." for name in edit or ()]
    if one_liner:
        done.append(f"Reworded: {one_liner}")
    done += [decide(store, name, review, quote=quote, own_act=own_act) for name, review in reviews]
    return dump(done) if as_json else say(*done)


def _list(store: Store, as_json: bool) -> None:
    waiting = items(store)
    if as_json:
        return dump([item.public(store) for item in waiting])
    if not waiting:
        return say("The inbox is empty.")
    asks = sys.stdin.isatty() and not agents.called_by_agent()
    for item in waiting:
        item.note = store.get(item.note.id)
        if item.note.state.is_retired:  # an earlier answer has replaced it
            continue
        _show(store, item)
        if asks:
            _ask(store, item)
    if not asks:
        flags = "--publish ID, --keep ID, --reject ID, --block ID, --replace ID or --edit ID"
        say(f"Decide with: lingxi inbox {flags}")
    return None


def _by_matrix(store: Store) -> None:
    settings, questions = config.load(store.place), Questions(store.place)
    if not matrix.is_set_up(settings):
        variables = "MATRIX_HOMESERVER_URL, MATRIX_USER_ID and MATRIX_DEFAULT_ROOM"
        raise LingxiError(f"Matrix is not set up. Set {variables}.")
    asyncio.run(matrix.exchange(settings, questions))
    store.refresh()
    asked = confirmations.open_questions(store)
    asyncio.run(matrix.exchange(settings, questions))
    told = f"{count(len(asked), 'note')} waiting in the Matrix room."
    if asked:
        told += " Replies are taken in by the worker's next sweep, or by running this again."
    say(told)


def _show(store: Store, item: Item) -> None:
    note = item.note
    say(f"{note.id} ({note.state}, {note.scope})", f"  Rule:     {note.one_liner}")
    asking = Asking.of(note)
    if asking.times:
        label = "Asked:  " if asking.is_in_own_words else "Came up:"
        say(f"  {label}  {asking.how_often}")
    say(*(f"  Quote:    {dated(quote)}" for quote in asking.quotes))
    say(*(f"  Replaces: {old.one_liner}" for old in replaced_by(store, note)))
    if note.gist:
        say(f"  Gist:     {note.gist}")
    if note.paths:
        say(f"  Paths:    {' '.join(note.paths)}")
    for kind, patterns in note.triggers.items():
        say(*(f"  Trigger:  {kind}: {pattern}" for pattern in patterns))
    if note.check:
        check = ", ".join(f"{key}: {_plain(value)}" for key, value in note.check.items())
        if (today := matches_today(store.place, note)) is not None:
            check += f" (matches {count(today, 'line')} today)"
        say(f"  Check:    {check}")
    say(f"  In use:   {'yes' if note.state is State.LIVE else 'no'}")
    say(f"  Why here: {item.reason}", "")


def _plain(value: str | list[str]) -> str:
    return " ".join(value) if isinstance(value, list) else value


def _ask(store: Store, item: Item) -> None:
    note = item.note
    choices: dict[str, Review] = {"p": "publish", "k": "keep", "r": "reject"}
    kept = "as it is" if note.tracked else "local"
    question = f"[p]ublish, [k]eep {kept}, [e]dit, [r]eject, [s]kip"
    reviews = open_reviews(store, note)
    if "block" in reviews:
        choices["b"], question = "block", f"{question}, keep and [b]lock"
    if "replace" in reviews:
        choices["o"], question = "replace", f"{question}, replace the [o]ther"
    while (answer := typer.prompt(question, "s")[:1].lower()) != "s":
        if answer == "e":
            _show(store, Item(edit_in_editor(store, store.get(note.id)), item.reason))
        elif answer in choices:
            quote = True
            if answer == "p" and note.evidence:
                quote = confirm("Publish your quote with it?", False)
            return say(decide(store, note.id, choices[answer], quote=quote), "")
    return say("")
