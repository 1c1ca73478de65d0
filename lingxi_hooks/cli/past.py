"""The first part of `lingxi init`: the user's past conversations, and the habits in them."""

import sys

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from lingxi_hooks import config, posix
from lingxi_hooks.cli.output import say, warn
from lingxi_hooks.cli.quotes import dated
from lingxi_hooks.learn import past
from lingxi_hooks.learn.past import Estimate, Reading
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import habits, inbox
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.inbox import Item
from lingxi_hooks.text import count

_MOST_LISTED = 15
_CHOICES = "[y]es, [n]o, [s]kip, [q]uit the habits"


def cost(estimate: Estimate) -> str:
    return (
        f"Estimate for {count(len(estimate.paths), 'conversation')}: "
        f"{estimate.fewest_calls} to {estimate.most_calls} model calls; "
        f"extraction reads about {estimate.tokens:,} tokens."
    )


def offer_to_read(store: Store, *, is_agreed: bool, asks: bool) -> Reading:
    """All that it says goes to standard error, which leaves the output to `--json`."""
    offer = past.offer(store)
    estimate = offer.estimate
    warn(*(f"Past conversations cannot be read: {why}" for why in offer.obstacles))
    unread = Reading(left=len(estimate.paths), problems=offer.obstacles)
    if not estimate.paths:
        if not offer.obstacles:
            warn("This repository has no past conversation that is still to be read.")
        return unread
    _tell_the_cost(store, estimate)
    if not is_agreed and not (asks and typer.confirm("Read them now?", err=True)):
        warn("Nothing was sent. `lingxi init --read` reads them.")
        return unread
    reading = _read(store, estimate)
    _tell_the_result(reading)
    reading.problems += offer.obstacles
    return reading


def _tell_the_cost(store: Store, estimate: Estimate) -> None:
    settings = config.load(store.place)
    warn(
        "A model can read your past conversations here, to find what you keep asking for.",
        cost(estimate),
        f"Paid by: {who_pays(settings)}.",
    )
    cap = past.daily_cap(settings)
    if cap is not None:
        warn(f"`max_calls_per_day` is set, so the reading stops at {count(cap, 'call')} a day.")
    elif estimate.most_calls > settings.max_calls_per_day:
        warn(f"These calls come on top of the daily cap of {settings.max_calls_per_day}.")


def _read(store: Store, estimate: Estimate) -> Reading:
    store.place.prepare()
    if posix.is_held(store.place.lock("worker")):
        warn("lingxi is learning in the background. The reading starts when that is done.")
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Reading (Ctrl-C stops)", total=len(estimate.paths))
        return past.read(store, estimate, lambda: bar.advance(task))


def _tell_the_result(reading: Reading) -> None:
    warn(*reading.problems)
    done = (
        f"{count(reading.conversations, 'conversation')}, in {count(reading.calls, 'model call')}"
    )
    warn(f"Stopped. Read {done}." if reading.was_interrupted else f"Read {done}.")
    if reading.left:
        warn(f"{reading.left} left. Nothing is lost: `lingxi init` goes on where this stopped.")


def go_through_habits(store: Store, *, asks: bool) -> None:
    """Each answer is stored as it is given."""
    store.refresh()
    found = habits.undecided(store)
    for item in found if asks else found[:_MOST_LISTED]:
        if store.get(item.note.id).state.is_retired:  # an earlier answer has replaced it
            continue
        _show(store, item)
        if asks and not _ask(store, item):
            break
    if waiting := len(inbox.items(store)):
        say("", f"{count(waiting, 'note')} to review with `lingxi inbox`.")
    say("")


def _show(store: Store, item: Item) -> None:
    note, asking = item.note, Asking.of(item.note)
    say("", f"{asking.who_asked}:", f"  {note.one_liner} ({note.id})")
    say(*(f"    {dated(quote)}" for quote in asking.first_and_last()))
    for old in filter(None, map(store.notes.get, note.supersedes[:1])):
        say(f"  It replaces: {old.one_liner}")
    if note.state is not State.LIVE:
        say(f"  Agents are not given it yet: {item.reason}")
    elif item.reason != note.overlay.review:
        say(f"  Agents are given it until you say no. Mind: {item.reason}")
    else:
        say("  Agents are given it until you say no.")


def _ask(store: Store, item: Item) -> bool:
    """Returns whether to go on."""
    answer = ""
    while answer not in ("y", "yes", "n", "no", "s", "skip", "q", "quit"):
        answer = typer.prompt(f"Make it a rule? {_CHOICES}", "s").strip().lower()
    if answer in ("y", "yes"):
        say(inbox.decide(store, item.note.id, "keep"))
    elif answer in ("n", "no"):
        say(inbox.decide(store, item.note.id, "reject"))
    return answer not in ("q", "quit")
