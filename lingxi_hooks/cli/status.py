"""Commands that show and switch the state."""

import os
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from lingxi_hooks import config
from lingxi_hooks.capture import enrich, inbox
from lingxi_hooks.capture.progress import Progress
from lingxi_hooks.cli.output import AsJson, NoteId, count, dump, say, when
from lingxi_hooks.files import append_log, read_log, read_state, remove, write_text
from lingxi_hooks.git import git
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.llm.budget import backing_off, read_usage
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.place import Place
from lingxi_hooks.recall.library import Library

app = typer.Typer()
Everywhere = Annotated[bool, typer.Option("--everywhere", help="In every repository.")]


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show the notes, the hooks, the queue, the cost and the last failure."""
    facts = _facts(Place())
    if as_json:
        return dump(facts)
    queue, today = facts["queue"], facts["today"]
    scopes = ", ".join(f"{number} {scope}" for scope, number in facts["notes"].items())
    rows = [
        ("Repository", facts["root"] + (" (paused)" if facts["paused"] else "")),
        ("Notes", f"{sum(facts['notes'].values())} active" + (f": {scopes}" if scopes else "")),
        *[("", f"{facts['without_examples']} still without example requests")] * bool(facts["without_examples"]),
        ("Inbox", f"{facts['inbox']} waiting"),
        (
            "Hooks",
            "; ".join(f"{h} {'last fired ' + when(at) if at else 'never fired'}" for h, at in facts["hooks"].items()),
        ),
        *(
            ("Repeated", "{id}: {missed}x not delivered, {ignored}x ignored: {one_liner}".format(**note))
            for note in facts["repeated_corrections"][-10:]
        ),
        ("Backend", f"{facts['backend']}; paid by: {facts['paid_by']}"),
        *(
            (
                "Today",
                "{}: {calls} calls, {input_tokens:,} tokens in, {output_tokens:,} out".format(account, **used),
            )
            for account, used in today.items()
        ),
        ("Queue", f"{queue['waiting']} waiting, {len(queue['failed'])} failed, {queue['done']} done"),
        *(("Failed", f"{job['path']}: {job['why']}") for job in queue["failed"][-5:]),
        *(("Backing off", f"{name}, until {when(wait['until'])}") for name, wait in facts["back_off"].items()),
        *[("Last failure", facts["last_failure"])] * bool(facts["last_failure"]),
        *(("Error", f"{when(error['at'])} in {error['where']}: {error['error']}") for error in facts["errors"]),
        *(("Problem", problem) for problem in facts["problems"]),
    ]
    return say(*(f"{label:<13}{text}" for label, text in rows))


def _facts(place: Place) -> dict[str, Any]:
    library, settings, progress, usage = (
        Library(place),
        config.load(place),
        Progress(place),
        read_usage(place.home),
    )
    problems = library.problems + settings.problems
    if unrecognised := progress.having("unrecognised"):
        problems.append(
            f"Nothing was recognised in {count(len(unrecognised), 'transcript')}, such as {unrecognised[-1].path}. "
            "The host's format may have changed: upgrade lingxi, then run `lingxi distill --backfill`."
        )
    unused = {"capture": {"calls": 0, "input_tokens": 0, "output_tokens": 0}}
    return {
        "root": place.root,
        "paused": place.paused,
        "notes": Counter(note.scope for note in library.active()),
        "without_examples": len(enrich.wanting(library)),
        "inbox": len(inbox.items(library)),
        "repeated_corrections": [
            {
                "id": note.id,
                "one_liner": note.one_liner,
                "missed": len(note.overlay.missed),
                "ignored": len(note.overlay.ignored),
            }
            for note in library.active()
            if note.overlay.missed or note.overlay.ignored
        ],
        "hooks": {host: read_state(place.at("fired", host)).get("at") for host in HOSTS},
        "backend": settings.backend,
        "paid_by": who_pays(settings),
        "today": unused | usage.get("days", {}).get(date.today().isoformat(), {}),
        "back_off": backing_off(usage),
        "queue": {
            "waiting": len(progress.having("waiting")) + len(list(Path(place.at("queue", "remember")).glob("*.json"))),
            "failed": [{"path": entry.path, "why": entry.why} for entry in progress.having("failed")],
            "done": len(progress.having("done")),
        },
        "last_failure": read_state(place.at("worker.json")).get("failure", ""),
        "errors": read_log(place.at("errors.jsonl"))[-3:],
        "problems": problems,
    }


@app.command()
def log(
    last: Annotated[int, typer.Option("--last", "-n", min=1, help="How many.")] = 30, as_json: AsJson = False
) -> None:
    """Show the changes to the memory, and what capture decided."""
    place = Place()
    records = [r for name in ("memory-ops", "distill-journal") for r in read_log(place.at(name + ".jsonl"))]
    records = sorted(records, key=lambda record: record["at"])[-last:]
    if as_json:
        return dump(records)
    return say(*map(log_line, records) if records else ["Nothing has happened yet."])


@app.command()
def history(note_id: NoteId, as_json: AsJson = False) -> None:
    """Show what has happened to a note: here, and in git."""
    place = Place()
    note = Library(place).get(note_id)
    records = [record for record in read_log(place.at("memory-ops.jsonl")) if record.get("id") == note.id]
    if note.tracked and place.git:
        folder, name = os.path.split(note.path)
        for line in git(folder, "log", "--follow", "--format=%at %h %s", "--", name, allowed=(0, 128)).splitlines():
            at, _, subject = line.partition(" ")
            records.append({"at": int(at), "op": "commit", "id": note.id, "why": subject})
    records.sort(key=lambda record: record["at"])
    return dump(records) if as_json else say(*map(log_line, records) if records else ["Nothing is recorded."])


def log_line(record: dict[str, Any]) -> str:
    what = record.get("op") or f"capture: {record['outcome']}"
    subject = " ".join(filter(None, map(record.get, ("id", "one_liner", "rule")))) or record.get("conversation", "")
    reason = record.get("why") or record.get("reason")
    return f"{when(record['at'])}  {what:<10} {subject}" + (f" [{reason}]" if reason else "")


@app.command()
def pause(everywhere: Everywhere = False) -> None:
    """Stop delivering and learning. What is said meanwhile is never learned."""
    folder = _switch(everywhere, paused=True)
    write_text(os.path.join(folder, "paused"), "")
    say(f"Paused {'everywhere' if everywhere else 'in this repository'}. `lingxi resume` ends that.")


@app.command()
def resume() -> None:
    """End a pause."""
    for everywhere in (False, True):
        remove(os.path.join(_switch(everywhere, paused=False), "paused"))
    say("Resumed, but LINGXI_DISABLE is still set." if Place().paused else "Resumed.")


def _switch(everywhere: bool, *, paused: bool) -> str:
    place = Place()
    folder = place.home if everywhere else place.state
    os.makedirs(place.home, 0o700, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    append_log(os.path.join(folder, "pauses.jsonl"), paused=paused)
    return folder
