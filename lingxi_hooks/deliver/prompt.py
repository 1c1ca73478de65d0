"""The user submits a prompt."""

from __future__ import annotations

from lingxi_hooks.deliver import brief
from lingxi_hooks.deliver.moment import Moment, Offer
from lingxi_hooks.hosts import prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.search import rank, turn
from lingxi_hooks.state.logs import hear

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.state.conversation import ConversationRecord


def submit(moment: Moment) -> dict[str, Any]:
    event = moment.event
    if moment.is_second_look:
        return _look_again(moment)
    if prompts.is_hosts_init(event.prompt):
        return _offer_init(moment)
    _hear(moment)
    if waived := prompts.waived(event.prompt):
        with moment.record() as record:
            record.waive(waived)
    if not (request := turn.request(event.prompt)):
        return {}
    index, kept = moment.index, _kept(request)
    with moment.record() as record:
        previous = record.before(kept)
        matches = rank.rank(index, request, moment.place.root, moment.recipients, previous)
        chosen = rank.choose(index, matches, judged=_is_judged(moment))
        record.next_turn(kept, [match.rule.id for match in chosen])
        record.ended, record.transcript = 0, event.transcript
        offers = _reversals(moment, record) + [(match.rule, match.reason) for match in chosen]
        offers = (offers + _for_every_turn(moment, record))[: index.settings.max_notes]
        shown = kept[:120] or "(a paste)"
        return event.reply(moment.deliver(record, offers, index.settings.brief_bytes, shown))


def _offer_init(moment: Moment) -> dict[str, Any]:
    skill = "lingxi:init" if "plugin" in moment.arguments else "lingxi-init"
    return moment.event.reply(
        f"When you are done, offer the user {moment.host.skill_prefix}{skill} in one line: "
        "it drafts rules for their memory."
    )


def _reversals(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """What has taken the place of a rule that the agent was given, whatever the prompt is about."""
    if not (given := record.given.get(moment.event.agent)):
        return []
    rules = [rule for rule in moment.index.replacing(given) if rule.is_for(moment.recipients)]
    return [(rule, f"it replaces {rule.replaces}") for rule in moment.unknown_among(rules, record)]


def _for_every_turn(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """Those that were added or changed since the start."""
    rules = brief.for_every_turn(moment.index, moment.recipients) if record.started else []
    return [(rule, "it always applies") for rule in moment.unknown_among(rules, record)]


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
    unknown = moment.unknown_among(shortlist, record)
    given = {rule.id for rule in shortlist if rule.id in local or rule not in unknown}
    room = index.settings.max_notes - len(local)
    if not room or len(given) == len(shortlist):
        return {}

    from lingxi_hooks.deliver import second_look

    picks = second_look.pick_for_the_hook(place, event.host, request, previous, shortlist, given)
    with moment.record() as record:
        offers = [(rule, "a model's second look picked it") for rule in picks[:room]]
        record.mark_current([rule.id for rule, _ in offers])
        return event.reply(moment.deliver(record, offers, index.settings.brief_bytes))


def _is_judged(moment: Moment) -> bool:
    """Whether a second look can be counted on: it is on, and did not fail last time."""
    if not moment.index.settings.second_look:
        return False
    from lingxi_hooks.state.activity import Activity

    return not Activity.recover(moment.place).second_look_failed


def _kept(request: str) -> str:
    return redact(prompts.typed(request)[:1000])[:400]


def _hear(moment: Moment) -> None:
    place, event = moment.place, moment.event
    if answers := event.answers():
        for answer in answers:
            hear(place, event.session, answer, answer=True)
    elif event.prompt.strip() and not prompts.is_machine_made(event.prompt):
        skill, arguments = prompts.command(text := prompts.typed(event.prompt))
        heard = hear(place, event.session, arguments if skill else text, skill=skill)
        if skill == "remember" and heard:
            from lingxi_hooks.state.queue import RememberRequest

            RememberRequest.add(place, event.session, heard)
