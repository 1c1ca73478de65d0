"""The user submits a prompt."""

from __future__ import annotations

from lingxi_hooks.capture import trigger
from lingxi_hooks.hook.context import Context
from lingxi_hooks.hosts import prompts
from lingxi_hooks.recall import brief, rank, turn
from lingxi_hooks.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def submit(context: Context) -> dict[str, Any]:
    event = context.event
    prompt = event.text("prompt")
    _hear(context, prompt)
    if not (request := turn.request(prompt)):
        return {}
    index, recipients = context.index, context.recipients
    kept = redact(prompts.typed(request)[:1000])[:400]
    with context.ledger() as ledger:
        matches = rank.rank(index, request, context.place.root, recipients, ledger.facts.get("previous", ""))
        offers = [(match.rule, match.reason) for match in rank.choose(index, matches)]
        ledger.next_turn([rule.id for rule, _ in offers])
        ledger.facts |= {"previous": kept, "ended": False, "transcript": event.transcript}
        if ledger.facts.get("started"):  # a standing note that was added or changed since
            fresh = [rule for rule in brief.standing(index, recipients) if ledger.is_news(rule)]
            room = max(index.settings.get("max_notes", 3) - len(offers), 0)
            offers += [(rule, "it always applies") for rule in fresh[:room]]
        return event.reply(context.deliver(ledger, offers, context.brief_bytes, kept[:120] or "(a paste)"))


def _hear(context: Context, prompt: str) -> None:
    place, session = context.place, context.event.session
    if answers := prompts.replies(prompt):
        for _, answer in answers:
            trigger.hear(place, session, answer, answer=True)
    elif prompt.strip() and not prompts.is_machine_made(prompt):
        skill, arguments = prompts.command(text := prompts.typed(prompt))
        trigger.hear(place, session, arguments if skill else text, skill=skill)
