"""A conversation or a subagent starts, or a conversation ends."""

from __future__ import annotations

import time

from lingxi_hooks.deliver import brief
from lingxi_hooks.deliver.moment import Context
from lingxi_hooks.deliver.record import Ledger
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import write_state
from lingxi_hooks.search.index import Rule
from lingxi_hooks.state import activity, news, queue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CURRENT_WORK = 5


def start(context: Context) -> dict[str, Any]:
    event, place = context.event, context.place
    source, standing = event.source, _standing(context)
    with context.ledger() as ledger:
        work = _current_work(context, ledger) if source == "compact" else []
        if source in ("compact", "clear"):
            ledger.reset()
        ledger.facts |= {"started": True, "ended": False, "transcript": event.transcript}
        text = context.deliver(ledger, standing + work, 3 * brief.BRIEF_BYTES)
    message = ""
    try:
        if source != "compact":
            message = _news(context)
            write_state(place.at("fired", event.host), {"at": time.time()}, durable=False)
            activity.register_checkout(place)
            activity.wake(place, event.host, context.index.settings.get("interval_minutes", 30))
    except (OSError, LingxiError) as error:  # the brief is still good
        place.log("errors", where=event.name, error=str(error))
    return event.reply(text, message)


def start_subagent(context: Context) -> dict[str, Any]:
    standing = _standing(context)
    context.event.agent = context.event.agent or "subagent"
    with context.ledger() as ledger:
        offers = standing + _current_work(context, ledger)
        return context.event.reply(context.deliver(ledger, offers, 3 * brief.BRIEF_BYTES))


def end(context: Context) -> None:
    with context.ledger() as ledger:
        ledger.facts |= {"ended": time.time(), "transcript": context.event.transcript}
    queue.note_work(context.place)


def _standing(context: Context) -> list[tuple[Rule, str]]:
    return [
        (rule, "it always applies") for rule in brief.standing(context.index, context.recipients)
    ]


def _current_work(context: Context, ledger: Ledger) -> list[tuple[Rule, str]]:
    """The notes that the main agent's last turns called for."""
    recent = ledger.current_work()
    rules = [rule for rule in context.index.among("id", recent) if rule.is_for(context.recipients)]
    rules = brief.fit(sorted(rules, key=lambda rule: recent.index(rule.id)), context.brief_bytes)
    return [(rule, "it belongs to the current work") for rule in rules[:_CURRENT_WORK]]


def _news(context: Context) -> str:
    if not (unread := news.unread(context.place)):
        return ""
    if context.event.attended:
        news.mark_read(context.place)
    learned = [rule.text for rule in context.index.among("id", unread["learned"])]
    return news.line(learned, max(unread.get("waiting", 0), context.index.meta.get("waiting", 0)))
