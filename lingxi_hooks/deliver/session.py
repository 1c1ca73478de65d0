"""A conversation or a subagent starts, or a conversation ends."""

from __future__ import annotations

import time

from lingxi_hooks.deliver import brief, summary, waking
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.queue import RememberRequest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.deliver.moment import Moment, Offer

_CURRENT_WORK = 5
_START_BYTES = 3 * brief.BRIEF_BYTES


def start(moment: Moment) -> dict[str, Any]:
    event = moment.event
    with moment.record() as record:
        work = _current_work(moment, record) if event.source == "compact" else []
        if event.source in ("compact", "clear"):
            record.drop_context(event.agent)
        # A conversation that is resumed still holds its summary.
        is_fresh = bool(event.agent) or not record.summarized_until
        record.started, record.ended, record.transcript = True, 0, event.transcript
        _note_the_endpoint(moment, record)
        record.note_the_start(event.source)
        text = _opening(moment, record, work, is_fresh=is_fresh)
    if event.source in ("compact", "clear"):
        moment.tell_the_visited(record, drops_context=True)
    return event.reply(text, _report_in(moment) if event.source != "compact" else "")


def compact(moment: Moment) -> None:
    """For a host that reports no start after a compaction. The next prompt brings the summary."""
    with moment.record() as record:
        record.drop_context(moment.event.agent)
    moment.tell_the_visited(record, drops_context=True)


def start_subagent(moment: Moment) -> dict[str, Any]:
    moment.event.agent = moment.event.agent or "subagent"
    with moment.record() as record:
        work = _current_work(moment, record)
        return moment.event.reply(_opening(moment, record, work, is_fresh=True))


def _opening(
    moment: Moment, record: ConversationRecord, work: list[Offer], *, is_fresh: bool
) -> str:
    """The notes that always apply and those of the current work, whole; then the summary."""
    lines = moment.deliver(record, _for_every_turn(moment, record), _START_BYTES)
    room = moment.index.settings.start_bytes - len(brief.HEADING) - brief.size(lines)
    if moment.index.settings.start_bytes:
        work_lines = moment.deliver(record, work, room // 2)
        lines, room = lines + work_lines, room - brief.size(work_lines)
    if is_fresh:
        return brief.framed(lines + summary.at_the_start(moment, record, room))
    return brief.framed(lines + summary.since_the_start(moment, record))


def end(moment: Moment) -> None:
    with moment.record() as record:
        record.ended, record.transcript = time.time(), moment.event.transcript
        _note_the_endpoint(moment, record)
        record.ask_to_be_read()
    if moment.event.transcript:
        waking.wake(moment)


def _note_the_endpoint(moment: Moment, record: ConversationRecord) -> None:
    endpoint = moment.host.endpoint_in_hook(moment.place, moment.event.cwd)
    record.add_endpoint(moment.event.host, endpoint)


def _for_every_turn(moment: Moment, record: ConversationRecord) -> list[Offer]:
    rules = brief.for_every_turn(moment.index, moment.recipients)
    unread = moment.not_in_instructions(record, rules)
    for rule in rules:
        if rule not in unread:  # the host has said it, and its reminder comes as after ours
            record.give(moment.event.agent, rule.id, rule.text)
    return [(rule, "it always applies") for rule in unread]


def _current_work(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """The notes that the main agent's last turns called for."""
    recent = list(record.work)
    rules = [rule for rule in moment.index.with_ids(recent) if rule.is_for(moment.recipients)]
    rules.sort(key=lambda rule: recent.index(rule.id))
    rules = brief.fit(rules, moment.index.settings.brief_bytes)[:_CURRENT_WORK]
    return [(rule, "it belongs to the current work") for rule in rules]


def _report_in(moment: Moment) -> str:
    """Note the start, and wake the worker if it is due. Returns the news for the user."""
    place = moment.place
    with Activity.changing(place) as activity:
        activity.fired[moment.event.host] = activity.checkouts[place.root] = time.time()
    message = moment.news(activity, at_a_start=True)
    waking.note_the_interval(moment, activity)
    if RememberRequest.keys(place):
        waking.wake(moment)
    else:
        waking.wake_if_due(moment, activity)
    return message
