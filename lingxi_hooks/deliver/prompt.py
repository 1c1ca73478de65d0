"""The user submits a prompt."""

from __future__ import annotations

import os

from lingxi_hooks.deliver import brief
from lingxi_hooks.deliver.moment import Context
from lingxi_hooks.files import remove, write_text
from lingxi_hooks.hosts import prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.search import rank, turn
from lingxi_hooks.state import queue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def submit(context: Context) -> dict[str, Any]:
    if "second-look" in context.arguments:
        return _look_again(context)
    event = context.event
    prompt = event.prompt
    if prompts.is_hosts_init(prompt):
        skill = "lingxi:init" if "plugin" in context.arguments else "lingxi-init"
        name = context.host.skill_prefix + skill
        return event.reply(
            f"When you are done, offer the user {name} in one line: it drafts rules for their memory."
        )
    _hear(context, prompt)
    if waived := prompts.waived(prompt):
        with context.ledger() as ledger:
            ledger.waive(waived)
    if not (request := turn.request(prompt)):
        return {}
    index, recipients, kept = context.index, context.recipients, _kept(request)
    with context.ledger() as ledger:
        matches = rank.rank(index, request, context.place.root, recipients, ledger.before(kept))
        offers = [
            (match.rule, match.reason)
            for match in rank.choose(index, matches, judged=_is_judged(context))
        ]
        ledger.next_turn(kept, [rule.id for rule, _ in offers])
        ledger.facts |= {"ended": False, "transcript": event.transcript}
        if ledger.facts.get("started"):  # a standing note that was added or changed since
            fresh = context.news_among(brief.standing(index, recipients), ledger)
            offers += [
                (rule, "it always applies") for rule in fresh[: context.most_notes - len(offers)]
            ]
        return event.reply(
            context.deliver(ledger, offers, context.brief_bytes, kept[:120] or "(a paste)")
        )


def _look_again(context: Context) -> dict[str, Any]:
    """The host runs this beside the prompt hook without waiting, so it works out for itself what that one gives."""
    event, place = context.event, context.place
    if not (request := turn.request(event.prompt)) or not context.index.settings.get("second_look"):
        return {}
    index = context.index
    with context.ledger() as ledger:
        previous = ledger.before(_kept(request))
    matches = rank.rank(index, request, place.root, context.recipients, previous)
    local = [match.rule.id for match in rank.choose(index, matches, judged=_is_judged(context))]
    shortlist = rank.shortlist(index, matches, context.recipients)
    unknown = context.news_among(shortlist, ledger)
    given = {rule.id for rule in shortlist if rule.id in local or rule not in unknown}
    if len(local) == context.most_notes or len(given) == len(shortlist):
        return {}

    from lingxi_hooks.deliver import second_look
    from lingxi_hooks.llm.protocol import ModelError

    try:
        picks = second_look.pick(place, event.host, request, previous, shortlist, given)
    except ModelError as error:
        write_text(place.at("second-look-failed"), "", durable=False)
        if error.kind == "budget":
            return {}
        raise
    remove(place.at("second-look-failed"))
    with context.ledger() as ledger:
        offers = [
            (rule, "a model's second look picked it")
            for rule in picks[: context.most_notes - len(local)]
        ]
        ledger.mark_current([rule.id for rule, _ in offers])
        return event.reply(context.deliver(ledger, offers, context.brief_bytes))


def _is_judged(context: Context) -> bool:
    """Whether a second look can be counted on: it is on, and did not fail last time."""
    return bool(context.index.settings.get("second_look")) and not os.path.exists(
        context.place.at("second-look-failed")
    )


def _kept(request: str) -> str:
    return redact(prompts.typed(request)[:1000])[:400]


def _hear(context: Context, prompt: str) -> None:
    place, session = context.place, context.event.session
    if answers := context.event.answers():
        for answer in answers:
            queue.hear(place, session, answer, answer=True)
    elif prompt.strip() and not prompts.is_machine_made(prompt):
        skill, arguments = prompts.command(text := prompts.typed(prompt))
        queue.hear(place, session, arguments if skill else text, skill=skill)
