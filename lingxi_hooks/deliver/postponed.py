"""Where a host drops what is said before a tool runs, it comes with the tool's result.

It is worked out beforehand, while the files are as they were. It counts as given only when it is
told, so a call that the user refuses uses up no reminder.
"""

from __future__ import annotations

from lingxi_hooks.place import digest
from lingxi_hooks.state.conversation import ConversationRecord, Postponed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.checks import Hit
    from lingxi_hooks.deliver.moment import Offer, Part


def keep(part: Part, record: ConversationRecord, hits: list[Hit], offers: list[Offer]) -> None:
    kept = [Postponed(id=rule.id, reason=reason) for rule, reason in offers]
    for hit in {hit.rule.id: hit for hit in reversed(hits)}.values():
        from lingxi_hooks.redact import redact

        line = redact(hit.text[:1000])
        kept.append(Postponed(id=hit.rule.id, path=hit.path, line=line, origin=hit.origin))
    if kept:
        record.postpone(_call(part), kept)


def is_waiting(part: Part) -> bool:
    record = ConversationRecord.recover(part.moment.place, part.moment.event.session)
    return bool(record.postponed) and _call(part) in record.postponed


def take(part: Part, record: ConversationRecord) -> tuple[list[Hit], list[Offer]]:
    """The warnings and the reminders that wait for this call."""
    from lingxi_hooks.deliver.checks import Hit

    kept = record.postponed.pop(_call(part), [])
    rules = {rule.id: rule for rule in part.moment.index.with_ids([one.id for one in kept])}
    hits, offers = [], []
    for one in (one for one in kept if one.id in rules):
        if one.reason:
            offers.append((rules[one.id], one.reason))
        else:
            hits.append(Hit(rules[one.id], "warn", one.path, 0, [one.line]))
            hits[-1].origin = one.origin
    return hits, offers


def _call(part: Part) -> str:
    """The same before and after it runs. It needs no id of the host's."""
    moment, action = part.moment, part.action
    texts = [edit.new for edit in action.edits]
    call = [moment.place.root, moment.event.agent, moment.event.tool, action.command, *texts]
    return digest(repr(call if action.command else call + part.paths))
