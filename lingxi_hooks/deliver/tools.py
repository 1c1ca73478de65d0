"""The agent uses a tool, or wants to finish."""

from __future__ import annotations

from lingxi_hooks.deliver.moment import Moment, Offer
from lingxi_hooks.search.index import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lingxi_hooks.deliver.checks import Hit
    from lingxi_hooks.hosts.actions import Action
    from lingxi_hooks.state.conversation import ConversationRecord

_MOST_TOLD = 5
_BLOCKED = "This breaks a rule of the repository:"
_WARNED = "That goes against a rule of the repository. Correct it, or tell the user why not:"
_OWED = (
    "After your edits, the repository's rules ask for this. Do what is still open, or say why not:"
)


def before(moment: Moment) -> dict[str, Any]:
    event, action = moment.event, moment.event.action()
    hits = _hits(moment, action)
    files = filter(None, map(moment.place.relative, action.files()))
    about = {row: path for path in files for row in moment.index.covering(path)}
    if not about and not hits:
        return {}
    with moment.record() as record:
        hits = _count(moment, record, hits)
        if blocking := [hit for hit in hits if hit.blocks]:
            advice = "Follow the rule and try again. Only the user can lift it, by typing: waive"
            return event.denial(f"{_told(_BLOCKED, blocking)}\n{advice} {blocking[0].rule.id}")
        warning = _told(_WARNED, hits) if hits else ""
        offers = _on_files(moment, record, about)
        notes = moment.deliver(record, offers, moment.index.settings.brief_bytes)
        return event.reply(f"{warning}\n{notes}".strip())


def after(moment: Moment) -> None:
    event = moment.event
    if answers := event.answers():
        from lingxi_hooks.state.logs import hear

        for answer in answers:
            hear(moment.place, event.session, answer, answer=True)
    action = event.action()
    if event.name == "PostToolUseFailure":  # a command has run all the same, but an edit has not
        action.edits = []
    if (action.edits or action.command) and moment.index.summary.obligations:
        from lingxi_hooks.deliver import obligations

        with moment.record() as record:
            obligations.track(moment.place, moment.index, record, action)


def stop(moment: Moment) -> dict[str, Any]:
    if moment.event.was_continued or not moment.index.summary.obligations:
        return {}
    from lingxi_hooks.deliver import obligations
    from lingxi_hooks.state.usage import count_guard_hits

    with moment.record() as record:
        owed = obligations.collect(moment.index, record)
        rules = [rule for rule in owed if _binds(moment, record, rule)]
    if not rules:
        return {}
    count_guard_hits(moment.place, [rule.id for rule in rules if rule.requires])
    lines = [_OWED]
    for rule in rules[:_MOST_TOLD]:
        lines.append(f"- {rule.text[:500]} ({rule.id})")
        if rule.requires:
            lines.append(f"  No command matching `{rule.requires}` has run since.")
    return moment.event.continuation("\n".join(lines))


def _hits(moment: Moment, action: Action) -> list[Hit]:
    summary = moment.index.summary
    if not (action.edits and summary.edit_checks) and not (
        action.command and summary.command_checks
    ):
        return []
    from lingxi_hooks.deliver.checks import Checker

    checker = Checker(moment.place, moment.index)
    hits = checker.on_action(action)
    if checker.too_slow:
        from lingxi_hooks.state.logs import Failure

        error = f"Checks skipped as too slow: {sorted(checker.too_slow)}"
        Failure(where=moment.event.name, error=error).log(moment.place)
    return hits


def _count(moment: Moment, record: ConversationRecord, hits: list[Hit]) -> list[Hit]:
    """The first hit of each rule that binds this agent. They are counted, and logged."""
    first: dict[str, Hit] = {}
    for hit in hits:
        if _binds(moment, record, hit.rule):
            first.setdefault(hit.rule.id, hit)
    if not first:
        return []
    from lingxi_hooks.state.usage import count_guard_hits

    count_guard_hits(moment.place, list(first))
    given = []
    for hit in first.values():
        record.give(moment.event.agent, hit.rule.id, hit.rule.text)
        effect = "blocked" if hit.blocks else "warned of"
        given.append((hit.rule, f"its check {effect} {hit.path or 'a command'}"))
    moment.log(given)
    return list(first.values())


def _binds(moment: Moment, record: ConversationRecord, rule: Rule) -> bool:
    return rule.is_for(moment.recipients) and not record.is_waived(rule.id)


def _told(heading: str, hits: list[Hit]) -> str:
    from lingxi_hooks.redact import redact

    lines = [heading]
    for hit in hits[:_MOST_TOLD]:
        lines.append(f"- {hit.rule.text[:500]} ({hit.rule.id})")
        if hit.rule.why:
            lines.append(f"  Why: {hit.rule.why}")
        found = redact(hit.text[:1000]).strip()[:160]
        lines.append(f"  In {hit.path[-100:] or 'the command'}: {found}")
    return "\n".join(lines)


def _on_files(moment: Moment, record: ConversationRecord, about: dict[int, str]) -> list[Offer]:
    """The notes whose paths match, the most specific first."""
    most = moment.index.settings.max_notes
    rules = [rule for rule in moment.index.in_rows(about) if rule.is_for(moment.recipients)]
    rules.sort(key=lambda rule: (-_specificity(rule), -rule.confidence, rule.id))
    unknown = moment.unknown_among(rules, record)[:most]
    record.mark_current([rule.id for rule in unknown or rules[:most]])
    return [(rule, f"its paths match {about[rule.row]}") for rule in unknown]


def _specificity(rule: Rule) -> int:
    return max(len(glob.replace("*", "")) for glob in rule.paths)
