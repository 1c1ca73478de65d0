"""Commands that apply and lift checks."""

import os
from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, NoteId, dump, say, warn
from lingxi_hooks.deliver import changes, repository
from lingxi_hooks.deliver.checks import Checker
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place, as_stored
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count

app = typer.Typer()


@app.command()
def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Check these files or folders whole, old lines too, and not the diff."),
    ] = None,
    base: Annotated[
        str, typer.Option(metavar="REV", help="Check what was added since this branch left REV.")
    ] = "HEAD",
    staged: Annotated[
        bool, typer.Option("--staged", help="Only what is staged, as a pre-commit hook needs.")
    ] = False,
    pre_commit: Annotated[
        bool,
        typer.Option(
            "--pre-commit",
            help="For the pre-commit framework: the staged lines, its range, or all its files.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Apply the edit checks to the git diff. Exits 1 on a blocking one."""
    store = Store(open_place())
    if not store.place.git:
        raise LingxiError("This is no git repository, so there is no diff to check.")
    if (files or pre_commit) and (staged or base != "HEAD"):
        raise LingxiError("--base and --staged go with neither files nor --pre-commit. Drop one.")
    if pre_commit:
        lines = repository.for_pre_commit(store.place, files or [])
    elif files:
        lines = changes.whole(store.place, _named(store.place, files))
    else:
        lines = changes.uncommitted(store.place, base, staged=staged)
    checker = Checker(store.place, store.index, seconds=20)
    found = [
        {
            "file": hit.path,
            "line": line,
            "mode": "block" if hit.blocks else "warn",
            "id": hit.rule.id,
            "rule": hit.rule.text,
        }
        for line, hit in repository.violations(checker, lines)
    ]
    warn(*(f"Skipped {problem}" for problem in store.problems))
    warn(*(f"Skipped the check of {name}: it took too long." for name in checker.too_slow))
    blocking = len([violation for violation in found if violation["mode"] == "block"])
    if as_json:
        dump(found)
    else:
        say(*("{file}:{line}: {mode}: {rule} ({id})".format(**violation) for violation in found))
        say(f"{count(len(found), 'violation')}, {blocking} blocking.")
        if blocking and not agents.called_by_agent():
            say("To keep a line as it is, put `lingxi: allow` in a comment on it.")
    raise typer.Exit(1 if blocking else 0)


def _named(place: Place, paths: list[str]) -> list[str]:
    """The files from the root. A folder stands for those in it that git does not ignore."""
    names = []
    for path in paths:
        name = place.relative(as_stored(path, place.root))
        if name is None or not os.path.exists(path):
            raise LingxiError(f"{path} is not in this repository. Name a file or folder that is.")
        if os.path.isdir(path):
            prefix = f"{name}/" if name else ""
            names += [file for file in changes.files(place) if file.startswith(prefix)]
        else:
            names.append(name)
    return names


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
