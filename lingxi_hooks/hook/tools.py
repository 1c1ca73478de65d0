"""The agent uses a tool."""

from __future__ import annotations

from lingxi_hooks.capture import trigger
from lingxi_hooks.hook.context import Context
from lingxi_hooks.hosts.actions import Action
from lingxi_hooks.recall.index import Rule
from lingxi_hooks.recall.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def before(context: Context) -> dict[str, Any]:
    action = Action(context.event)
    files = [path for path in map(context.place.relative, action.files()) if path]
    about = {row: path for path in files for row in context.index.covering(path)}
    if not about:
        return {}
    with context.ledger() as ledger:
        return context.event.reply(context.deliver(ledger, _on_files(context, ledger, about), context.brief_bytes))


def _on_files(context: Context, ledger: Ledger, about: dict[int, str]) -> list[tuple[Rule, str]]:
    """The notes whose paths match, the most specific first."""
    rules = [rule for rule in context.index.among("row", about) if rule.is_for(context.recipients)]
    rules.sort(key=lambda rule: (-max(len(glob.replace("*", "")) for glob in rule.paths), -rule.confidence, rule.id))
    fresh = context.news_among(rules, ledger)[: context.most_notes]
    ledger.mark_current([rule.id for rule in fresh or rules[: context.most_notes]])
    return [(rule, f"its paths match {about[rule.row]}") for rule in fresh]


def after(context: Context) -> None:
    for answer in context.event.answers():
        trigger.hear(context.place, context.event.session, answer, answer=True)
