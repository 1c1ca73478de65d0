"""The agent uses a tool, or wants to finish."""

from __future__ import annotations

from lingxi_hooks.deliver import obligations, usage
from lingxi_hooks.deliver.checks import Checker, Hit
from lingxi_hooks.deliver.moment import Context
from lingxi_hooks.deliver.record import Ledger
from lingxi_hooks.redact import redact
from lingxi_hooks.search.index import Rule
from lingxi_hooks.state import queue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_TOLD = 5


def before(context: Context) -> dict[str, Any]:
    event, action, checker = (
        context.event,
        context.event.action(),
        Checker(context.place, context.index),
    )
    hits = checker.on_action(action)
    if checker.too_slow:
        context.place.log(
            "errors",
            where=event.name,
            error=f"Checks skipped as too slow: {sorted(checker.too_slow)}",
        )
    files = [path for path in map(context.place.relative, action.files()) if path]
    about = {row: path for path in files for row in context.index.covering(path)}
    if not about and not hits:
        return {}
    with context.ledger() as ledger:
        hits = list(
            {
                hit.rule.id: hit for hit in reversed(hits) if _binds(context, ledger, hit.rule)
            }.values()
        )
        usage.count(context.place, [hit.rule.id for hit in hits], "guard_hits")
        for hit in hits:
            ledger.record(hit.rule)
        context.log(
            [
                (
                    hit.rule,
                    f"its check {'blocked' if hit.blocks else 'warned of'} {hit.path or 'a command'}",
                )
                for hit in hits
            ]
        )
        if blocking := [hit for hit in hits if hit.blocks]:
            advice = (
                "Follow the rule and try again. Only the user can lift it, by typing: waive "
                + blocking[0].rule.id
            )
            return event.denial(
                f"{_told('This breaks a rule of the repository:', blocking)}\n{advice}"
            )
        warning = _told(
            "That goes against a rule of the repository. Correct it, or tell the user why not:",
            hits,
        )
        notes = context.deliver(ledger, _on_files(context, ledger, about), context.brief_bytes)
        return event.reply(f"{warning}\n{notes}".strip())


def after(context: Context) -> None:
    for answer in context.event.answers():
        queue.hear(context.place, context.event.session, answer, answer=True)
    action = context.event.action()
    if (
        context.event.name == "PostToolUseFailure"
    ):  # a failed command has run, but a failed edit has not happened
        action.edits = []
    if (action.edits or action.command) and context.index.meta.get("obligations"):
        with context.ledger() as ledger:
            obligations.track(Checker(context.place, context.index), ledger, action)


def stop(context: Context) -> dict[str, Any]:
    if context.event.was_continued or not context.index.meta.get("obligations"):
        return {}
    with context.ledger() as ledger:
        rules = [
            rule
            for rule in obligations.collect(context.index, ledger)
            if _binds(context, ledger, rule)
        ]
    usage.count(context.place, [rule.id for rule in rules if rule.requires], "guard_hits")
    lines = [
        f"- {rule.text[:500]} ({rule.id})"
        + f"\n  No command matching `{rule.requires}` has run since." * bool(rule.requires)
        for rule in rules[:_MOST_TOLD]
    ]
    heading = "After your edits, the repository's rules ask for this. Do what is still open, or say why not:"
    return context.event.continuation("\n".join([heading, *lines])) if lines else {}


def _binds(context: Context, ledger: Ledger, rule: Rule) -> bool:
    return rule.is_for(context.recipients) and not ledger.is_waived(rule.id)


def _told(heading: str, hits: list[Hit]) -> str:
    lines = [heading] * bool(hits)
    for hit in hits[:_MOST_TOLD]:
        lines.append(f"- {hit.rule.text[:500]} ({hit.rule.id})")
        lines += [f"  Why: {hit.rule.why}"] * bool(hit.rule.why)
        lines.append(
            f"  In {hit.path[-100:] or 'the command'}: {redact(hit.text[:1000]).strip()[:160]}"
        )
    return "\n".join(lines)


def _on_files(context: Context, ledger: Ledger, about: dict[int, str]) -> list[tuple[Rule, str]]:
    """The notes whose paths match, the most specific first."""
    rules = [rule for rule in context.index.among("row", about) if rule.is_for(context.recipients)]
    rules.sort(
        key=lambda rule: (
            -max(len(glob.replace("*", "")) for glob in rule.paths),
            -rule.confidence,
            rule.id,
        )
    )
    fresh = context.news_among(rules, ledger)[: context.most_notes]
    ledger.mark_current([rule.id for rule in fresh or rules[: context.most_notes]])
    return [(rule, f"its paths match {about[rule.row]}") for rule in fresh]
