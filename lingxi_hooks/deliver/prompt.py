"""The user submits a prompt."""

from __future__ import annotations

import time

from lingxi_hooks.deliver import brief, waking
from lingxi_hooks.hosts import prompts
from lingxi_hooks.memory import cache
from lingxi_hooks.redact import redact
from lingxi_hooks.search import rank, turn
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord, Submission
from lingxi_hooks.state.logs import hear

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.deliver.moment import Moment, Offer
    from lingxi_hooks.search.index import Index


def submit(moment: Moment) -> dict[str, Any]:
    event = moment.event
    if moment.is_second_look:
        return _look_again(moment)
    if prompts.is_hosts_init(event.prompt):
        return _offer_init(moment)
    if prompts.is_machine_made(event.prompt):
        return {}
    index = moment.index  # a refresh of it may take long, so it comes before the record's lock
    with moment.record() as record:
        record.ended, record.transcript = 0, event.transcript
        is_mid_turn = record.is_mid_turn(event.turn_id, event.fingerprint)
        _hear(moment, record, is_mid_turn=is_mid_turn)
        context = _brief(moment, record, index)
        # The turn before asked to be read, and was interrupted: no Stop came.
        if wakes := record.asks_after_the_turn and not is_mid_turn:
            record.ask_to_be_read()
        record.unread_turns += 1
        record.asks_after_the_turn |= waking.asks_to_be_read(event.prompt, record.unread_turns)
    if record.waived or record.claimed_waivers:
        moment.tell_the_visited(record)
    activity = Activity.recover(moment.place)
    message = moment.news(activity)
    waking.note_the_interval(moment, activity)
    if wakes:
        waking.wake(moment)
    elif event.transcript and not record.asks_after_the_turn:  # else its end wakes the worker
        waking.wake_if_due(moment, activity)
    return event.reply(context, message)


def _brief(moment: Moment, record: ConversationRecord, index: Index) -> str:
    request = turn.request(moment.event.prompt)
    record.next_turn()
    offers = _reversals(moment, record)
    if request:
        offers += _likely(moment, record, request)
    offers = (offers + _for_every_turn(moment, record))[: index.settings.max_notes]
    shown = (_kept(request)[:120] or "(a paste)") if request else ""
    lines = moment.deliver(record, offers, index.settings.brief_bytes, shown)
    lines += _of_tasks(moment, record) + _learned(moment, record)
    return brief.framed(lines + _forgotten(moment, record))


def _likely(moment: Moment, record: ConversationRecord, request: str) -> list[Offer]:
    index, kept = moment.index, _kept(request)
    matches = rank.rank(index, request, moment.place.root, moment.recipients, record.before(kept))
    chosen = rank.choose(index, matches, judged=_is_judged(moment))
    record.add_request(kept, [match.rule.id for match in chosen])
    return [(match.rule, match.reason) for match in chosen]


def _of_tasks(moment: Moment, record: ConversationRecord) -> list[str]:
    if "task" not in moment.event.prompt.lower():
        return []
    from lingxi_hooks.deliver import tasks

    offers = tasks.offers(moment, prompts.typed(moment.event.prompt)[:2000])
    record.mark_current([rule.id for rule, _ in offers])
    return moment.deliver(record, offers, brief.ACT_BYTES // 2)


def _learned(moment: Moment, record: ConversationRecord) -> list[str]:
    if moment.index.changed_until <= record.summarized_until:
        return []
    from lingxi_hooks.deliver import summary

    return summary.since_the_start(moment, record)


def _forgotten(moment: Moment, record: ConversationRecord) -> list[str]:
    """The agent would go on following a rule that it was told, and that the user has undone."""
    agent = moment.event.agent
    told = [*record.given.get(agent, ()), *record.named]
    if not told or not (rules := cache.forgotten(moment.index, told)):
        return []
    from lingxi_hooks.deliver import summary

    lines = brief.first(list(map(brief.withdrawal, rules)), brief.BRIEF_BYTES)
    for rule in rules[: len(lines)]:
        record.take_back(agent, rule.id)
    return lines + summary.after_a_withdrawal(moment, record)


def _offer_init(moment: Moment) -> dict[str, Any]:
    skill = "lingxi:init" if "plugin" in moment.arguments else "lingxi-init"
    return moment.event.reply(
        f"When you are done, offer the user {moment.host.skill_prefix}{skill} in one line: "
        "it drafts rules for their memory."
    )


def _reversals(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """What has taken the place of a rule that the agent was given, whatever the prompt is about."""
    if not (told := [*record.given.get(moment.event.agent, ()), *record.named, *record.loaded]):
        return []
    rules = [rule for rule in moment.index.replacing(told) if moment.is_due(record, rule)]
    return [(rule, f"it replaces {rule.replaces}") for rule in rules]


def _for_every_turn(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """Those that were added or changed since the start, or that were said long ago."""
    rules = brief.for_every_turn(moment.index, moment.recipients) if record.started else []
    rules = [rule for rule in rules if moment.is_due(record, rule)]
    return [(rule, "it always applies") for rule in rules]


def _look_again(moment: Moment) -> dict[str, Any]:
    """The host runs this beside the prompt hook, so it works out for itself what that one gives."""
    event, place = moment.event, moment.place
    if not (request := turn.request(event.prompt)) or not moment.index.settings.second_look:
        return {}
    index = moment.index
    with moment.record() as record:
        previous = record.before(_kept(request))
    matches = rank.rank(index, request, place.root, moment.recipients, previous)
    local = [match.rule.id for match in rank.choose(index, matches, judged=_is_judged(moment))]
    shortlist = rank.shortlist(index, matches, moment.recipients)
    given = {rule.id for rule in shortlist if rule.id in local or not moment.is_due(record, rule)}
    room = index.settings.max_notes - len(local)
    if not room or len(given) == len(shortlist):
        return {}

    from lingxi_hooks.deliver import leftovers, second_look

    if leftovers.was_uninstalled(place, moment.host):
        return {}
    picks = second_look.pick_for_the_hook(place, event, request, previous, shortlist, given)
    with moment.record() as record:
        offers = [(rule, "a model's second look picked it") for rule in picks[:room]]
        record.mark_current([rule.id for rule, _ in offers])
        return event.reply(brief.framed(moment.deliver(record, offers, index.settings.brief_bytes)))


def _is_judged(moment: Moment) -> bool:
    """Whether a second look can be counted on: it is on, and did not fail last time."""
    if not (moment.index.settings.second_look and moment.host.takes_a_second_look):
        return False
    return not Activity.recover(moment.place).second_look_failed


def _kept(request: str) -> str:
    return redact(prompts.typed(request)[:1000])[:400]


def _hear(moment: Moment, record: ConversationRecord, *, is_mid_turn: bool) -> None:
    """Keep what may be the user's word. Whether it is shows only later, so that is asked on use."""
    place, event, submission = moment.place, moment.event, Submission()
    # A scheduled prompt waits for the end of a turn, so one that comes before that was typed.
    if moment.host.schedules_prompts and event.transcript and not is_mid_turn:
        submission = Submission(
            host=event.host, transcript=event.transcript, turn_id=event.turn_id, at=time.time()
        )
    if submission.turn_id:
        record.claim_waivers(prompts.waived(event.prompt), submission)
    else:
        record.waive(prompts.waived(event.prompt))
    if answers := event.answers():
        for answer in answers:
            hear(place, event.session, answer, answer=True)
    elif event.prompt.strip():
        skill, arguments = prompts.command(text := prompts.typed(event.prompt))
        words = arguments if skill else text
        heard = hear(place, event.session, words, skill=skill, submission=submission)
        if skill == "remember" and heard:
            from lingxi_hooks.state.queue import RememberRequest

            RememberRequest.add(place, event.session, heard, submission)
