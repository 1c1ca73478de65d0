"""Commands that apply and lift checks."""

from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, NoteId, count, dump, say, warn
from lingxi_hooks.deliver.checks import Checker
from lingxi_hooks.deliver.repository import check_changes
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.opening import open_place

app = typer.Typer()


@app.command()
def check(
    base: Annotated[
        str, typer.Option(metavar="REV", help="Check what was added since this branch left REV.")
    ] = "HEAD",
    staged: Annotated[
        bool, typer.Option("--staged", help="Only what is staged, as a pre-commit hook needs.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Apply the edit checks to the git diff. Exits 1 on a blocking one."""
    store = Store(open_place())
    if not store.place.git:
        raise LingxiError("This is no git repository, so there is no diff to check.")
    checker = Checker(store.place, store.index, seconds=20)
    found = [
        {
            "file": hit.path,
            "line": line,
            "mode": "block" if hit.blocks else "warn",
            "id": hit.rule.id,
            "rule": hit.rule.text,
        }
        for line, hit in check_changes(checker, base, staged=staged)
    ]
    warn(*(f"Skipped {problem}" for problem in store.problems))
    warn(*(f"Skipped the check of {name}: it took too long." for name in checker.too_slow))
    blocking = len([violation for violation in found if violation["mode"] == "block"])
    if as_json:
        dump(found)
    else:
        say(*("{file}:{line}: {mode}: {rule} ({id})".format(**violation) for violation in found))
        say(f"{count(len(found), 'violation')}, {blocking} blocking.")
    raise typer.Exit(1 if blocking else 0)


@app.command()
def waive(
    note_id: NoteId,
    session: Annotated[
        str, typer.Option(help="The conversation's id; the most recent one unless given.")
    ] = "",
) -> None:
    """Lift a note and its check for one conversation, as typing "waive ID" to the agent does."""
    if agents.called_by_agent():
        raise LingxiError(f"Only the user waives a note. They can type: waive {note_id}")
    place = open_place()
    note = Store(place).get(note_id)
    if not (session := session or ConversationRecord.latest(place)):
        raise LingxiError("No conversation has been seen here yet. Start one first.")
    with ConversationRecord.changing(place, session) as record:
        record.waive([note.id])
    say(f"Waived {note.id} for the conversation {session}.")
