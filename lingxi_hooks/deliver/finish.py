"""The agent wants to finish its turn."""

from __future__ import annotations

from lingxi_hooks.deliver import waking
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.deliver.moment import Moment


def stop(moment: Moment) -> dict[str, Any]:
    event = moment.event
    seen = ConversationRecord.recover(moment.place, event.session)
    if seen.owes and not event.was_continued and (owed := _owed(moment)):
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


def _owed(moment: Moment) -> str:
    from lingxi_hooks.deliver import brief, obligations

    with moment.record() as record:
        lines = brief.first(obligations.undone(moment, record, is_the_end=True), brief.ACT_BYTES)
    return "\n".join([obligations.HEADING, *lines]) if lines else ""
