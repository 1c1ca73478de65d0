"""What an agent owes before it finishes."""

from __future__ import annotations

from lingxi_hooks.deliver.checks import Checker
from lingxi_hooks.deliver.record import Ledger
from lingxi_hooks.hosts.actions import Action
from lingxi_hooks.search.index import Index, Rule


def track(checker: Checker, ledger: Ledger, action: Action) -> None:
    """An edit under a note's paths opens its obligation, and the command that it requires closes it."""
    index, owed = checker.index, set(ledger.facts.get("owed", ()))
    edited = (checker.place.relative(action.absolute(edit.path)) for edit in action.edits)
    if paths := [path for path in edited if path and not path.startswith(".lingxi/")]:
        covered = {row for path in paths for row in index.covering(path)}
        for rule in index.rules("owed"):
            if rule.row in covered or (
                not rule.paths and (rule.requires or rule.always or ledger.has_had(rule.id))
            ):
                owed.add(rule.id)
    if owed:
        owed -= {hit.rule.id for hit in checker.on_command(action.command, "finish")}
    if owed or "owed" in ledger.facts:
        ledger.facts["owed"] = sorted(owed)


def collect(index: Index, ledger: Ledger) -> list[Rule]:
    """The open obligations, which are then closed. One that no command can meet comes once per conversation."""
    reminded = ledger.facts.get("reminded", [])
    rules = [
        rule for rule in index.among("id", ledger.facts.pop("owed", ())) if rule.id not in reminded
    ]
    ledger.facts["reminded"] = reminded + [rule.id for rule in rules if not rule.requires]
    return rules
