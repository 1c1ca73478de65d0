"""What an agent is told when an edit or a command breaks a note's check."""

from __future__ import annotations

from lingxi_hooks.redact import redact
from lingxi_hooks.state.logs import BLOCKED
from lingxi_hooks.state.usage import count_guard_hits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.checks import Hit
    from lingxi_hooks.deliver.moment import Moment
    from lingxi_hooks.state.conversation import ConversationRecord

_MOST_TOLD = 5
_BLOCKED = "This breaks a rule of the repository:"
_WARNED = "That goes against a rule of the repository. Correct it, or tell the user why not:"
_MOVE_FIRST = "If you are moving it, take it out there first."
_MOVE_NEXT = "If you are moving it, that is fine: take it out there. A copy breaks the rule."


def would_block(moment: Moment, record: ConversationRecord, hits: list[Hit]) -> bool:
    return any(hit.blocks and moment.binds(record, hit.rule) for hit in hits)


def judge(moment: Moment, record: ConversationRecord, hits: list[Hit]) -> tuple[str, bool]:
    """The message for the hits that bind this agent, and whether the call is blocked."""
    first: dict[str, Hit] = {}
    for hit in hits:
        if moment.binds(record, hit.rule) and (hit.blocks or not hit.rule.muted):
            known = first.setdefault(hit.rule.id, hit)
            if hit.blocks and not known.blocks:
                first[hit.rule.id] = hit
    if not first:
        return "", False
    count_guard_hits(moment.place, list(first))
    given = []
    for hit in first.values():
        record.give(moment.event.agent, hit.rule.id, hit.rule.text)
        effect = BLOCKED if hit.blocks else "its check warned of"
        given.append((hit.rule, f"{effect} {hit.path or 'a command'}"))
    blocking = [hit for hit in first.values() if hit.blocks]
    moment.log(given, effect="blocked" if blocking else "")
    if blocking:
        # It names no way out that the agent could take by itself, such as `lingxi: allow`.
        advice = "Follow the rule and try again. Only the user can lift it, by typing: waive"
        return f"{_told(_BLOCKED, blocking)}\n{advice} {blocking[0].rule.id}", True
    return _told(_WARNED, list(first.values())), False


def _told(heading: str, hits: list[Hit]) -> str:
    lines = [heading]
    for hit in hits[:_MOST_TOLD]:
        lines.append(f"- {hit.rule.text[:500]} ({hit.rule.id})")
        if hit.rule.why:
            lines.append(f"  Why: {hit.rule.why}")
        found = redact(hit.text[:1000]).strip()[:160]
        lines.append(f"  In {hit.path[-100:] or 'the command'}: {found}")
        if hit.origin:
            advice = _MOVE_FIRST if hit.blocks else _MOVE_NEXT
            lines.append(f"  This line is also in {hit.origin[-100:]}. {advice}")
    return "\n".join(lines)
