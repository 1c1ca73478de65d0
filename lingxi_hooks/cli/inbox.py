"""The command that reviews waiting notes."""

import asyncio
import sys
from typing import Annotated

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.editor import edit_in_editor
from lingxi_hooks.cli.output import AsJson, confirm, count, dump, say
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import confirmations, matrix
from lingxi_hooks.review.inbox import Decision, Item, decide, items, reword
from lingxi_hooks.review.questions import Questions

app = typer.Typer()
Ids = list[str] | None


@app.command()
def inbox(
    publish: Annotated[
        Ids, typer.Option(metavar="ID", help="Move it to the project, for the team.")
    ] = None,
    keep: Annotated[
        Ids, typer.Option(metavar="ID", help="Confirm it, and keep it to yourself.")
    ] = None,
    reject: Annotated[
        Ids, typer.Option(metavar="ID", help="Archive it; it is not learned again.")
    ] = None,
    block: Annotated[
        Ids, typer.Option(metavar="ID", help="Confirm it, and let its check block.")
    ] = None,
    edit: Annotated[Ids, typer.Option(metavar="ID", help="Open it in your editor first.")] = None,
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
    store = Store(Place())
    if by_matrix:
        return _by_matrix(store)
    wanted: dict[Decision, Ids] = {
        "block": block,
        "publish": publish,
        "keep": keep,
        "reject": reject,
    }
    decisions = [
        (store.get(name).id, decision) for decision, names in wanted.items() for name in names or ()
    ]
    if one_liner and len(decisions) != 1:
        raise LingxiError("--reword goes with exactly one --publish, --keep or --block.")
    if decisions or edit:
        if agents.called_by_agent():
            agents.require_review(store.place, [name for name, _ in decisions] + (edit or []))
        if one_liner:
            reword(store, decisions[0][0], one_liner)
        done = [f"Saved {edit_in_editor(store, store.get(name)).id}." for name in edit or ()]
        done += [f"Reworded: {one_liner}"] * bool(one_liner)
        done += [decide(store, name, decision, quote=quote) for name, decision in decisions]
        return dump(done) if as_json else say(*done)
    waiting = items(store)
    if as_json:
        return dump([item.public(store) for item in waiting])
    asks = sys.stdin.isatty() and not agents.called_by_agent()
    for item in waiting:
        _show(store, item)
        if asks:
            _ask(store, item)
    if waiting and not asks:
        say(
            "Decide with: lingxi inbox --publish ID, --keep ID, --reject ID, --block ID or --edit ID"
        )
    return None if waiting else say("The inbox is empty.")


def _by_matrix(store: Store) -> None:
    settings, questions = config.load(store.place), Questions(store.place)
    if not matrix.is_set_up(settings):
        raise LingxiError(
            "Matrix is not set up. Set MATRIX_HOMESERVER_URL, MATRIX_USER_ID and MATRIX_DEFAULT_ROOM."
        )
    asyncio.run(matrix.exchange(settings, questions))
    store.refresh()
    asked = confirmations.open_questions(store)
    asyncio.run(matrix.exchange(settings, questions))
    later = (
        " Replies are taken in by the next pass of the worker, or by running this again."
        * bool(asked)
    )
    say(f"{count(len(asked), 'note')} waiting in the Matrix room.{later}")


def _show(store: Store, item: Item) -> None:
    note = item.note
    say(
        f"{note.id} ({f'active, {note.scope}' if note.active else 'not active'})",
        f"  Rule:     {note.one_liner}",
    )
    say(*(f'  Quote:    "{quote}"' for quote in note.evidence))
    say(
        *(
            f"  Replaces: {old.one_liner}"
            for old in map(store.notes.get, note.supersedes[:1])
            if old
        )
    )
    if note.check:
        today = matches_today(store.place, note)
        check = ", ".join(f"{key}: {value}" for key, value in note.check.items())
        say(
            f"  Check:    {check}"
            + (f" (matches {count(today, 'line')} today)" if today is not None else "")
        )
    say(f"  Why here: {item.reason}", "")


def _ask(store: Store, item: Item) -> None:
    choices: dict[str, Decision] = {"p": "publish", "k": "keep", "r": "reject"}
    question = f"[p]ublish, [k]eep {'as it is' if item.note.tracked else 'local'}, [e]dit, [r]eject, [s]kip"
    if item.note.check.get("forbid") and item.note.check.get("mode") != "block":
        choices["b"], question = "block", f"{question}, keep and [b]lock"
    while (answer := typer.prompt(question, "s")[:1].lower()) != "s":
        if answer == "e":
            _show(store, Item(edit_in_editor(store, store.get(item.note.id)), item.reason))
        elif answer in choices:
            quote = (
                answer != "p"
                or not item.note.evidence
                or confirm("Publish your quote with it?", False)
            )
            return say(decide(store, item.note.id, choices[answer], quote=quote), "")
    return say("")
