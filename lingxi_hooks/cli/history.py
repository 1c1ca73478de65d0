"""Commands that show what has happened."""

import os
from typing import Annotated, Any

import typer

from lingxi_hooks.cli.output import AsJson, NoteId, dump, say, when
from lingxi_hooks.files import read_log
from lingxi_hooks.git import git
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place

app = typer.Typer()


@app.command()
def log(
    last: Annotated[int, typer.Option("--last", "-n", min=1, help="How many.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show the changes to the memory, and what capture decided."""
    place = Place()
    records = [
        r for name in ("memory-ops", "distill-journal") for r in read_log(place.at(name + ".jsonl"))
    ]
    records = sorted(records, key=lambda record: record["at"])[-last:]
    if as_json:
        return dump(records)
    return say(*map(_line, records) if records else ["Nothing has happened yet."])


@app.command()
def history(note_id: NoteId, as_json: AsJson = False) -> None:
    """Show what has happened to a note: here, and in git."""
    place = Place()
    note = Store(place).get(note_id)
    records = [
        record for record in read_log(place.at("memory-ops.jsonl")) if record.get("id") == note.id
    ]
    if note.tracked and place.git:
        folder, name = os.path.split(note.path)
        for line in git(
            folder, "log", "--follow", "--format=%at %h %s", "--", name, allowed=(0, 128)
        ).splitlines():
            at, _, subject = line.partition(" ")
            records.append({"at": int(at), "op": "commit", "id": note.id, "why": subject})
    records.sort(key=lambda record: record["at"])
    return (
        dump(records)
        if as_json
        else say(*map(_line, records) if records else ["Nothing is recorded."])
    )


def _line(record: dict[str, Any]) -> str:
    what = record.get("op") or f"capture: {record['outcome']}"
    subject = " ".join(filter(None, map(record.get, ("id", "one_liner", "rule")))) or record.get(
        "conversation", ""
    )
    reason = record.get("why") or record.get("reason")
    return f"{when(record['at'])}  {what:<10} {subject}" + (f" [{reason}]" if reason else "")
