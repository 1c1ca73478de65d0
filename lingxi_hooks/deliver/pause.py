"""All that an event does during a pause: it marks its conversation, and keeps none of its words."""

import time

from lingxi_hooks.deliver.moment import Moment
from lingxi_hooks.state.opening import is_disabled


def mark(moment: Moment) -> None:
    event = moment.event
    with moment.record() as record:
        if event.name == "SessionStart":
            record.note_the_start(event.source)
        record.private, record.is_disabled = True, is_disabled()
        record.paused_until = round(time.time())
        if not event.agent:  # a subagent may have a transcript of its own
            record.transcript = event.transcript or record.transcript
        if event.name == "UserPromptSubmit" and not moment.is_second_look:
            record.paused_prompts = [*record.paused_prompts, record.paused_until]
