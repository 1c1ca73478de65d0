"""The agent uses a tool."""

from __future__ import annotations

from lingxi_hooks.capture import trigger
from lingxi_hooks.hook.context import Context


def after(context: Context) -> None:
    for answer in context.event.answers():
        trigger.hear(context.place, context.event.session, answer, answer=True)
