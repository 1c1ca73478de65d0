"""Commands that show what has happened."""

import os
from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, NoteId, dump, say, when
from lingxi_hooks.git import git
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.logs import Change, Distilled
from lingxi_hooks.state.opening import open_place

app = typer.Typer()


@app.command()
def log(
    last: Annotated[int, typer.Option("--last", "-n", min=1, help="How many.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show the changes to the memory, and what capture decided."""
    place = open_place()
    lines: list[Change | Distilled] = [*Change.read(place), *Distilled.read(place)]
    lines.sort(key=lambda line: line.at)
    _show(lines[-last:], as_json, "Nothing has happened yet.")


@app.command()
def history(note_id: NoteId, as_json: AsJson = False) -> None:
    """Show what has happened to a note: here, and in git."""
    place = open_place()
    note = Store(place).get(note_id)
    changes = [change for change in Change.read(place) if change.id == note.id]
    if note.tracked and place.git:
        folder, name = os.path.split(note.path)
        commits = git(folder, "log", "--follow", "--format=%at %h %s", "--", name, allowed=(0, 128))
        for commit in commits.splitlines():
            at, _, subject = commit.partition(" ")
            changes.append(Change(at=int(at), op="commit", id=note.id, why=subject))
    _show(sorted(changes, key=lambda change: change.at), as_json, "Nothing is recorded.")


def _show(lines: list[Change | Distilled], as_json: bool, if_empty: str) -> None:
    if as_json:
        dump([line.to_json(defaults=True) for line in lines])
    elif lines:
        say(*map(_shown, lines))
    else:
        say(if_empty)


def _shown(line: Change | Distilled) -> str:
    if isinstance(line, Change):
        what, subject, reason = line.op, f"{line.id} {line.one_liner}".strip(), line.why
    else:
        what, reason = f"capture: {line.outcome}", line.reason
        subject = f"{line.id} {line.rule}".strip() or line.conversation
    return f"{when(line.at)}  {what:<10} {subject}" + (f" [{reason}]" if reason else "")
