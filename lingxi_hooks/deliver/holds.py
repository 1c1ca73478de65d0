"""Holding a call once, so that the agent reads a rule before it acts and not after."""

from __future__ import annotations

import json

from lingxi_hooks.deliver import brief, obligations
from lingxi_hooks.place import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.moment import Moment, Offer
    from lingxi_hooks.state.conversation import ConversationRecord

_HEADING = "Held once, so that you see this first:"
_WAY_ON = "This call has not run. It will if you make it again."


def hold(moment: Moment, record: ConversationRecord, command: str, triggered: list[Offer]) -> str:
    """The one message for all that holds this call; nothing if it may run."""
    event = moment.event
    call = digest(event.agent + event.tool + (command or json.dumps(event.tool_input)))
    is_owing = record.owes and obligations.may_hand_over(event.tool, command)
    if not (triggered or is_owing) or record.is_tried_again(call):
        return ""
    owed = obligations.before_handing_over(moment, record, command) if is_owing else []
    offers = [offer for offer in triggered if _is_to_hold(moment, record, offer)]
    if not owed and not offers:
        return ""
    record.hold(event.agent, call, [rule.id for rule, _ in offers])
    parts = []
    owed_text = "\n".join(owed)
    if offers := [(rule, reason) for rule, reason in offers if f"({rule.id})" not in owed_text]:
        rules = [rule for rule, _ in offers]
        lines, told = brief.arrange(rules, brief.ACT_BYTES, known=set())
        moment.count_as_given(
            record, [offer for offer in offers if offer[0] in told], effect="held"
        )
        parts += [_HEADING, *lines]
    if owed:
        parts += [obligations.HEADING, *brief.first(owed, brief.ACT_BYTES)]
    # A hold that is not on record would come again, and again.
    return "\n".join([*parts, _WAY_ON]) if record.try_to_save() else ""


def _is_to_hold(moment: Moment, record: ConversationRecord, offer: Offer) -> bool:
    rule, _ = offer
    has_held = rule.id in record.held.get(moment.event.agent, ())
    return moment.binds(record, rule) and not (rule.muted or has_held)
