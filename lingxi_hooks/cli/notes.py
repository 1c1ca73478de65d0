"""Commands that write, read and change notes."""

from typing import Annotated

import typer

from lingxi_hooks.cli.editor import edit_in_editor
from lingxi_hooks.cli.output import AsJson, NoteId, count, dump, read_json, say, warn
from lingxi_hooks.deliver import usage
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.learn import agents
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory import lifecycle, notefile
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.patterns import vet
from lingxi_hooks.memory.payload import Payload, Scope, validate
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.text import wording

app = typer.Typer()


@app.command()
def remember(
    text: Annotated[list[str], typer.Argument(help="The rule, in your own words.")],
    scope: Annotated[
        Scope | None, typer.Option(help="Where it lives; project unless given.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Files that it is about.")
    ] = None,
    always: Annotated[bool, typer.Option("--always", help="It bears on every turn.")] = False,
    forbid: Annotated[
        str, typer.Option(metavar="REGEX", help="Warn when an edit adds a matching line.")
    ] = "",
    forbid_command: Annotated[
        str, typer.Option(metavar="REGEX", help="Warn when a command matches.")
    ] = "",
    require_command: Annotated[str, typer.Option(metavar="REGEX", help="Owed after an edit.")] = "",
    block: Annotated[
        bool, typer.Option("--block", help="Deny the action instead of warning.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a rule. Needs no model and no network."""
    words = " ".join(text)
    if not wording(words):
        raise LingxiError(
            'There is nothing to remember. Try: lingxi remember "Money is integer cents".'
        )
    if len(words.encode(errors="replace")) > ONE_LINER_BYTES:
        raise LingxiError(
            f"A rule may take {ONE_LINER_BYTES:,} bytes. Shorten it, or remember each rule by itself."
        )
    if forbid and forbid_command:
        raise LingxiError("A note has one check. Give --forbid or --forbid-command, not both.")
    if block and not (forbid or forbid_command):
        raise LingxiError("--block needs a pattern: give --forbid or --forbid-command.")
    for pattern in filter(None, (forbid, forbid_command, require_command)):
        vet(pattern)
    check = {"forbid": forbid or forbid_command, "require_command": require_command}
    how = {"target": "command" if forbid_command else "edit", "mode": "block" if block else "warn"}
    fields = {
        "check": check | how if block or any(check.values()) else None,
        "timing": "post" if require_command else "pre",
    }
    payload, place = (
        Payload.of_words(words, evidence=words, scope=scope, paths=path, always=always, **fields),
        Place(),
    )
    (outcome,) = submit(Store(place), [Proposal(payload, "user", verbatim=True)])
    if as_json:
        return dump(outcome.public())
    say(str(outcome))
    if not outcome.note.examples and not always:
        say(
            "For now it is found by its own words. The worker adds example requests; so does `lingxi distill`."
        )
    today = matches_today(place, outcome.note)
    return (
        None
        if today is None
        else say(f"Its check matches {count(today, 'line')} today; only new lines trigger it.")
    )


@app.command()
def write(
    payloads: Annotated[
        str, typer.Option(metavar="JSON|-", help="Payloads, or - for standard input.")
    ] = "",
    schema: Annotated[
        bool, typer.Option("--schema", help="Print a payload's JSON schema.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Store full payloads, as the skills do. Replies in JSON, with each note's near neighbours."""
    if schema:
        return dump(Payload.model_json_schema())
    if not payloads:
        raise LingxiError(
            "Give --payloads JSON, or --payloads - to read standard input. --schema shows the form."
        )
    valid = validate(read_json(payloads))
    return dump(agents.write(Store(Place()), valid, by_agent=agents.called_by_agent()))


@app.command("list")
def list_notes(
    everything: Annotated[
        bool, typer.Option("--all", help="Also waiting, superseded and forgotten notes.")
    ] = False,
    scope: Annotated[Scope | None, typer.Option(help="Only this scope.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the active notes."""
    store = Store(Place())
    notes = [
        n
        for n in (store.notes.values() if everything else store.active())
        if scope in (None, n.scope)
    ]
    warn(*(f"Skipped {problem}" for problem in store.problems))
    if as_json:
        return dump([note.public() for note in notes])
    for note in notes:
        state = store.states[note.id]
        say(
            f"{note.id}  {note.scope:<8}  {'' if state == 'live' else f'[{state}] '}{note.one_liner}"
        )
    return say(
        count(len(notes), "note")
        if notes
        else 'No notes yet. Try: lingxi remember "Money is integer cents"'
    )


@app.command()
def show(note_id: NoteId, as_json: AsJson = False) -> None:
    """Show one note, with what your local state adds to it."""
    store = Store(Place())
    note = store.get(note_id)
    used = usage.of(store.place, note.id) | {
        "repeated": len(note.overlay.missed + note.overlay.ignored)
    }
    if as_json:
        return dump(note.public() | {"usage": used})
    counts = (
        "delivered {delivered}x, guard hits {guard_hits}, corrections repeated {repeated}".format(
            **used
        )
    )
    return say(
        f"{note.path} ({note.scope}; {counts})", "", notefile.render(note, read_text(note.path))
    )


@app.command()
def edit(note_id: NoteId) -> None:
    """Open a note in $VISUAL or $EDITOR."""
    store = Store(Place())
    note = edit_in_editor(store, store.get(note_id))
    say(f"Saved {note.id}: {note.one_liner}")


@app.command()
def forget(note_id: NoteId) -> None:
    """Archive a note. It is no longer delivered, and is not learned again."""
    store = Store(Place())
    with store.writing() as writer:
        note = lifecycle.forget(writer, store.get(note_id))
    say(f"Forgot {note.id}: {note.one_liner}", f"Undo with: lingxi restore {note.id}")


@app.command()
def restore(note_id: NoteId) -> None:
    """Make a forgotten or superseded note active again."""
    store = Store(Place())
    with store.writing() as writer:
        note = store.get(note_id)
        if note.status == "active":
            return say(f"{note.id} is neither forgotten nor superseded.")
        note = lifecycle.restore(writer, note, store.notes)
    return say(f"Restored {note.id}: {note.one_liner}")


@app.command()
def move(
    note_id: NoteId,
    scope: Annotated[Scope, typer.Argument(help="Where it goes.")],
    quote: Annotated[bool, typer.Option(help="Take your words along.")] = True,
) -> None:
    """Move a note to another scope. It keeps its id."""
    store = Store(Place())
    with store.writing() as writer:
        note = lifecycle.settle(writer, store.get(note_id), scope, store.notes, quote=quote)
    say(f"Moved {note.id} to {scope}: {note.path}")
