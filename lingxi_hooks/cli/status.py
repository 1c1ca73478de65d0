"""Commands that show and switch the state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from typing import Annotated, Any

import typer

from lingxi_hooks import config, hosts
from lingxi_hooks.cli.output import AsJson, dump, say, when
from lingxi_hooks.learn import enrich
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import inbox, weeks
from lingxi_hooks.review.weeks import Week
from lingxi_hooks.state import pauses
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.damage import damaged_files
from lingxi_hooks.state.logs import Failure
from lingxi_hooks.state.opening import is_paused, open_place
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.queue import RememberRequest
from lingxi_hooks.state.spending import Spending, Spent
from lingxi_hooks.text import count

app = typer.Typer()
Everywhere = Annotated[bool, typer.Option("--everywhere", help="In every repository.")]


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show the notes, the hooks, the queue, the cost and the last failure."""
    facts = _facts(open_place())
    if as_json:
        return dump(facts)
    rows = [*_about_the_notes(facts), *_about_the_weeks(facts), *_about_learning(facts)]
    return say(*(f"{label:<13}{text}" for label, text in rows))


def _about_the_notes(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Repository", facts["root"] + (" (paused)" if facts["paused"] else "")
    scopes = ", ".join(f"{number} {scope}" for scope, number in facts["notes"].items())
    yield "Notes", f"{sum(facts['notes'].values())} active" + (f": {scopes}" if scopes else "")
    if bare := facts["without_examples"]:
        yield "", f"{bare} still without example requests: lingxi distill --examples"
    yield "Inbox", f"{facts['inbox']} waiting"
    fired = [
        f"{host} last fired {when(at)}" if at else f"{host} never fired"
        for host, at in facts["hooks"].items()
        if at or hosts.load(host).is_usual
    ]
    yield "Hooks", "; ".join(fired)
    for note in facts["repeated_corrections"][-10:]:
        times = f"{note['missed']}x not delivered, {note['ignored']}x ignored"
        yield "Repeated", f"{note['id']}: {times}: {note['one_liner']}"


def _about_the_weeks(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Back to the first one in which something happened."""
    shown = [Week(**week) for week in facts["weeks"]]
    while shown and shown[-1].is_empty:
        shown.pop()
    for back, week in enumerate(shown):
        held = f"held {count(week.held, 'call')} and {count(week.owed, 'owed step')}"
        if week.blocked:
            held += f"; blocked {count(week.blocked, 'call')}"
        repeated = f"you repeated {count(week.repeated, 'correction')}"
        label = {0: "This week", 1: "Last week"}.get(back, f"{back} weeks ago")
        yield label, f"{count(week.reminded, 'reminder')}; {held}; {repeated}"


def _about_learning(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Backend", f"{facts['backend']}; paid by: {facts['paid_by']}"
    for account, spent in facts["today"].items():
        tokens = f"{spent['input_tokens']:,} tokens in, {spent['output_tokens']:,} out"
        yield "Today", f"{account}: {spent['calls']} calls, {tokens}"
    queue = facts["queue"]
    yield (
        "Queue",
        f"{queue['waiting']} waiting, {len(queue['failed'])} failed, {queue['done']} done",
    )
    for why, number in Counter(job["why"] for job in queue["stuck"]).most_common(5):
        yield "Waiting", f"{number}x: {why}"
    for job in queue["failed"][-5:]:
        yield "Failed", f"{job['path']}: {job['why']}"
    for backend, wait in facts["back_off"].items():
        yield "Backing off", f"{backend}, until {when(wait['until'])}"
    if facts["last_failure"]:
        yield "Last failure", facts["last_failure"]
    for error in facts["errors"]:
        yield "Error", f"{when(error['at'])} in {error['where']}: {error['error']}"
    for problem in facts["problems"]:
        yield "Problem", problem


def _facts(place: Place) -> dict[str, Any]:
    store, settings, activity = Store(place), config.load(place), Activity.recover(place)
    progress, spending = Progress.for_display(place), Spending.for_display(place)
    waiting = progress.having("waiting")
    problems = [*store.problems, *settings.problems, *damaged_files(place)]
    if unrecognised := progress.having("unrecognised"):
        problems.append(
            f"Nothing was recognised in {count(len(unrecognised), 'transcript')}, such as "
            f"{unrecognised[-1].path}. The host's format may have changed: upgrade lingxi, "
            "then run `lingxi distill --backfill`."
        )
    today = {"capture": Spent()} | spending.days.get(date.today().isoformat(), {})
    return {
        "root": place.root,
        "paused": is_paused(place),
        "notes": Counter(note.scope for note in store.active()),
        "without_examples": len(list(filter(enrich.wants_examples, store.active()))),
        "inbox": len(inbox.items(store)),
        "repeated_corrections": [
            {
                "id": note.id,
                "one_liner": note.one_liner,
                "missed": len(note.overlay.missed),
                "ignored": len(note.overlay.ignored),
            }
            for note in store.active()
            if note.overlay.repeated_in
        ],
        "weeks": list(map(asdict, weeks.Counts(store).last_weeks())),
        "hooks": {host: activity.fired.get(host) for host in hosts.HOSTS},
        "backend": settings.backend,
        "paid_by": who_pays(settings),
        "today": {account: spent.to_json(defaults=True) for account, spent in today.items()},
        "back_off": {
            backend: wait.to_json(defaults=True) for backend, wait in spending.backing_off().items()
        },
        "queue": {
            "waiting": len(waiting) + len(RememberRequest.keys(place)),
            "stuck": [{"path": job.path, "why": job.why} for job in waiting if job.why],
            "failed": [{"path": job.path, "why": job.why} for job in progress.having("failed")],
            "done": len(progress.having("done")),
        },
        "last_failure": activity.failure,
        "errors": [failure.to_json() for failure in Failure.read(place)[-3:]],
        "problems": list(dict.fromkeys(problems)),
    }


@app.command()
def pause(everywhere: Everywhere = False) -> None:
    """Stop delivering and learning. What is said meanwhile is never learned."""
    pauses.pause(open_place(), everywhere=everywhere)
    where = "everywhere" if everywhere else "in this repository"
    say(f"Paused {where}. `lingxi resume` ends that.")


@app.command()
def resume() -> None:
    """End a pause."""
    place = open_place()
    pauses.resume(place)
    say("Resumed, but LINGXI_DISABLE is still set." if is_paused(place) else "Resumed.")
