"""Commands that apply and lift checks."""

from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, NoteId, count, dump, say, warn
from lingxi_hooks.deliver.checks import Checker
from lingxi_hooks.deliver.record import Ledger
from lingxi_hooks.deliver.repository import check_changes
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place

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
    store = Store(Place())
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
    blocking = sum(violation["mode"] == "block" for violation in found)
    if as_json:
        dump(found)
    else:
        say(*("{file}:{line}: {mode}: {rule} ({id})".format(**violation) for violation in found))
        say(f"{count(len(found), 'violation')}, {blocking} blocking.")
    raise typer.Exit(bool(blocking))


@app.command()
def waive(
    note_id: NoteId,
    session: Annotated[
        str, typer.Option(help="The conversation's id; the most recent one unless given.")
    ] = "",
) -> None:
    """Lift a note and its check for one conversation. Typing "waive ID" to the agent does the same."""
    if agents.called_by_agent():
        raise LingxiError(f"Only the user waives a note. They can type: waive {note_id}")
    place = Place()
    note = Store(place).get(note_id)
    latest = max(
        Path(place.at("ledgers")).glob("*.json"),
        key=lambda path: path.stat().st_mtime,
        default=None,
    )
    if not (session := session or (latest.stem if latest else "")):
        raise LingxiError("No conversation has been seen here yet. Start one first.")
    with Ledger(place, session) as ledger:
        ledger.waive([note.id])
    say(f"Waived {note.id} for the conversation {session}.")
