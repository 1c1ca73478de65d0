"""Commands that read and change notes."""

import os
from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks.cli.backup import restore_backup
from lingxi_hooks.cli.editor import edit_in_editor
from lingxi_hooks.cli.output import AsJson, NoteId, dump, say, warn
from lingxi_hooks.cli.quotes import dated
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.learn import agents
from lingxi_hooks.memory import exposure, lifecycle, notefile
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Scope
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.state.usage import Usage
from lingxi_hooks.text import count

app = typer.Typer()


@app.command("list")
def list_notes(
    everything: Annotated[
        bool, typer.Option("--all", help="Also waiting, superseded and forgotten notes.")
    ] = False,
    scope: Annotated[Scope | None, typer.Option(help="Only this scope.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the active notes."""
    store = Store(open_place())
    notes = list(store.notes.values()) if everything else store.active()
    notes = [note for note in notes if scope in (None, note.scope)]
    warn(*(f"Skipped {problem}" for problem in store.problems))
    if as_json:
        return dump([note.public() for note in notes])
    if not notes:
        return say('No notes yet. Try: lingxi remember "Money is integer cents"')
    for note in notes:
        mark = "" if note.state is State.LIVE else f"[{note.state}] "
        if note.overlay.muted:
            mark += "[muted] "
        say(f"{note.id}  {note.scope:<8}  {mark}{note.one_liner}")
    return say(count(len(notes), "note"))


@app.command()
def show(note_id: NoteId, as_json: AsJson = False) -> None:
    """Show one note, with what your local state adds to it."""
    store = Store(open_place())
    note = store.get(note_id)
    usage = Usage.recover(store.place, note.id)
    repeated = len(note.overlay.repeated_in)
    asking = Asking.of(note)
    if as_json:
        used = {"delivered": usage.delivered, "guard_hits": usage.guard_hits, "repeated": repeated}
        return dump(note.public() | {"usage": used} | asking.public())
    counts = (
        f"delivered {usage.delivered}x, guard hits {usage.guard_hits}, "
        f"corrections repeated {repeated}"
    )
    say(f"{note.path} ({note.scope}, {note.state}; {counts})")
    if note.is_copy:
        say(f"It is your copy of {note.overlay.tracked_path}, which this checkout lacks.")
    say("", notefile.render(note, read_text(note.path)))
    if asking.times:
        say(f"{asking.who_asked}:")
        say(*(f"  {dated(quote)}" for quote in asking.quotes))
    return None


@app.command()
def edit(note_id: NoteId) -> None:
    """Open a note in $VISUAL or $EDITOR."""
    store = Store(open_place())
    before = store.get(note_id)
    note = edit_in_editor(store, before)
    say(f"Saved {note.id}: {note.one_liner}")
    _tell_of_the_file(before)


def _tell_of_the_file(note: Note) -> None:
    if note.is_copy:
        say(f"That was your copy. Where {note.overlay.tracked_path} exists, it is unchanged.")


@app.command()
def forget(note_id: NoteId) -> None:
    """Archive a note. It is no longer delivered, and is not learned again."""
    store = Store(open_place())
    with store.writing() as writer:
        note = store.get(note_id)
        agents.leave_blocks_to_the_user([note])
        lifecycle.forget(writer, note)
    say(f"Forgot {note.id}: {note.one_liner}", f"Undo with: lingxi restore {note.id}")
    _tell_of_the_file(note)


@app.command()
def restore(
    name: Annotated[
        str, typer.Argument(metavar="ID|FILE", help="A note's id, or what `lingxi backup` wrote.")
    ],
    source: Annotated[
        str, typer.Option("--from", metavar="PATH", help="Which repository of a backup to take.")
    ] = "",
    personal: Annotated[
        bool, typer.Option("--personal", help="Take only a backup's personal notes and settings.")
    ] = False,
) -> None:
    """Make a forgotten or superseded note active again, or restore a backup.

    A backup only adds: what is here already stays as it is.
    """
    store = Store(open_place())
    if source or personal or _names_a_file(store, name):
        return restore_backup(Path(name), store.place, source=source, personal=personal)
    with store.writing() as writer:
        note = store.get(name)
        if not note.state.is_retired:
            return say(f"{note.id} is neither forgotten nor superseded.")
        agents.leave_reviewers_to_the_user(store.place, note)
        lifecycle.restore(writer, note, own_act=not agents.called_by_agent())
    return say(f"Restored {note.id}: {note.one_liner}")


def _names_a_file(store: Store, name: str) -> bool:
    """Where it could be either, it is a note's id."""
    try:
        store.get(name)
    except LingxiError:
        return os.path.isfile(name) or "/" in name or "." in name
    return False


@app.command()
def mute(note_id: NoteId) -> None:
    """Stop a note's reminders, for you alone. It stays in the summary, and a block still blocks."""
    if agents.called_by_agent():
        raise LingxiError("Only the user mutes a note. They can do so in a terminal of their own.")
    note = _set_muted(note_id, muted=True)
    say(f"Muted {note.id}: {note.one_liner}", f"Undo with: lingxi unmute {note.id}")
    if note.blocks:
        say(f"Its check still blocks. To change that: lingxi edit {note.id}")


@app.command()
def unmute(note_id: NoteId) -> None:
    """Let a muted note remind the agent again."""
    note = _set_muted(note_id, muted=False)
    say(f"Unmuted {note.id}: {note.one_liner}")


def _set_muted(note_id: str, *, muted: bool) -> Note:
    store = Store(open_place())
    with store.writing() as writer:
        return writer.annotate(store.get(note_id), muted=muted)


@app.command()
def move(
    note_id: NoteId,
    scope: Annotated[Scope, typer.Argument(help="Where it goes.")],
    quote: Annotated[bool, typer.Option(help="Take your words along.")] = True,
) -> None:
    """Move a note to another scope. It keeps its id."""
    store = Store(open_place())
    with store.writing() as writer:
        note = store.get(note_id)
        agents.leave_blocks_to_the_user([note, *lifecycle.guarding(store.notes, note.supersedes)])
        agents.leave_reviewers_to_the_user(store.place, note)
        own_act = not agents.called_by_agent()
        note = lifecycle.confirm(writer, note, scope, own_act=own_act, quote=quote)
    say(f"Moved {note.id} to {scope}: {note.path}")
    warn(*exposure.warnings(note))
