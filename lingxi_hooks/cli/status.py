"""Commands that show and switch the state."""

from collections import Counter
from datetime import date
from typing import Annotated, Any

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.output import AsJson, count, dump, say, when
from lingxi_hooks.files import read_log, read_state
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.learn import enrich
from lingxi_hooks.llm.budget import backing_off, read_usage
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import inbox
from lingxi_hooks.state import pauses
from lingxi_hooks.state.activity import last_run
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.queue import requests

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
        *[
            (
                "",
                f"{facts['without_examples']} still without example requests: lingxi distill --examples",
            )
        ]
        * bool(facts["without_examples"]),
        ("Inbox", f"{facts['inbox']} waiting"),
        (
            "Hooks",
            "; ".join(
                f"{h} {'last fired ' + when(at) if at else 'never fired'}"
                for h, at in facts["hooks"].items()
            ),
        ),
        *(
            (
                "Repeated",
                "{id}: {missed}x not delivered, {ignored}x ignored: {one_liner}".format(**note),
            )
            for note in facts["repeated_corrections"][-10:]
        ),
        ("Backend", f"{facts['backend']}; paid by: {facts['paid_by']}"),
        *(
            (
                "Today",
                "{}: {calls} calls, {input_tokens:,} tokens in, {output_tokens:,} out".format(
                    account, **used
                ),
            )
            for account, used in today.items()
        ),
        (
            "Queue",
            f"{queue['waiting']} waiting, {len(queue['failed'])} failed, {queue['done']} done",
        ),
        *(("Failed", f"{job['path']}: {job['why']}") for job in queue["failed"][-5:]),
        *(
            ("Backing off", f"{name}, until {when(wait['until'])}")
            for name, wait in facts["back_off"].items()
        ),
        *[("Last failure", facts["last_failure"])] * bool(facts["last_failure"]),
        *(
            ("Error", f"{when(error['at'])} in {error['where']}: {error['error']}")
            for error in facts["errors"]
        ),
        *(("Problem", problem) for problem in facts["problems"]),
    ]
    return say(*(f"{label:<13}{text}" for label, text in rows))


def _facts(place: Place) -> dict[str, Any]:
    store, settings, progress, usage = (
        Store(place),
        config.load(place),
        Progress(place),
        read_usage(place.home),
    )
    problems = store.problems + settings.problems
    if unrecognised := progress.having("unrecognised"):
        problems.append(
            f"Nothing was recognised in {count(len(unrecognised), 'transcript')}, such as {unrecognised[-1].path}. "
            "The host's format may have changed: upgrade lingxi, then run `lingxi distill --backfill`."
        )
    unused = {"capture": {"calls": 0, "input_tokens": 0, "output_tokens": 0}}
    return {
        "root": place.root,
        "paused": place.paused,
        "notes": Counter(note.scope for note in store.active()),
        "without_examples": len(enrich.wanting(store)),
        "inbox": len(inbox.items(store)),
        "repeated_corrections": [
            {
                "id": note.id,
                "one_liner": note.one_liner,
                "missed": len(note.overlay.missed),
                "ignored": len(note.overlay.ignored),
            }
            for note in store.active()
            if note.overlay.missed or note.overlay.ignored
        ],
        "hooks": {host: read_state(place.at("fired", host)).get("at") for host in HOSTS},
        "backend": settings.backend,
        "paid_by": who_pays(settings),
        "today": unused | usage.get("days", {}).get(date.today().isoformat(), {}),
        "back_off": backing_off(usage),
        "queue": {
            "waiting": len(progress.having("waiting")) + len(requests(place)),
            "failed": [
                {"path": entry.path, "why": entry.why} for entry in progress.having("failed")
            ],
            "done": len(progress.having("done")),
        },
        "last_failure": last_run(place).get("failure", ""),
        "errors": read_log(place.at("errors.jsonl"))[-3:],
        "problems": problems,
    }


@app.command()
def pause(everywhere: Everywhere = False) -> None:
    """Stop delivering and learning. What is said meanwhile is never learned."""
    pauses.pause(Place(), everywhere=everywhere)
    say(
        f"Paused {'everywhere' if everywhere else 'in this repository'}. `lingxi resume` ends that."
    )


@app.command()
def resume() -> None:
    """End a pause."""
    pauses.resume(Place())
    say("Resumed, but LINGXI_DISABLE is still set." if Place().paused else "Resumed.")
