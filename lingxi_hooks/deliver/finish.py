"""The agent wants to finish its turn."""

from __future__ import annotations

from lingxi_hooks.deliver import waking
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.deliver.moment import Moment, Part


def stop(moment: Moment) -> dict[str, Any]:
    event = moment.event
    seen = ConversationRecord.recover(moment.place, event.session)
    may_owe = (seen.owes or seen.visited) and not event.was_continued
    if may_owe and (owed := _owed(moment, seen.visited)):
        return event.continuation(owed)
    activity = Activity.recover(moment.place)
    message = moment.news(activity)
    if seen.asks_after_the_turn and not event.agent:
        with moment.record() as record:
            record.ask_to_be_read()
        waking.wake(moment)
    elif event.transcript:
        waking.wake_if_due(moment, activity)
    return event.reply(message=message)


def _owed(moment: Moment, visited: list[str]) -> str:
    from lingxi_hooks.deliver import brief, obligations, parts

    undone = parts.answers(parts.visited(moment, visited), _undone)
    lines = brief.first([line for lines in undone for line in lines], brief.ACT_BYTES)
    return "\n".join([obligations.HEADING, *lines]) if lines else ""


def _undone(part: Part) -> list[str]:
    from lingxi_hooks.deliver import obligations

    with part.moment.record() as record:
        return obligations.undone(part.moment, record, is_the_end=True)
