"""What an agent owes before it finishes."""

from __future__ import annotations

from lingxi_hooks.deliver.checks import Checker
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule
from lingxi_hooks.state.conversation import ConversationRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.hosts.actions import Action


def track(place: Place, index: Index, record: ConversationRecord, action: Action) -> None:
    """An edit under a note's paths opens its obligation, and the required command closes it."""
    owed = set(record.owed)
    edited = (place.relative(action.absolute(edit.path)) for edit in action.edits)
    if paths := [path for path in edited if path and not path.startswith(".lingxi/")]:
        covered = {row for path in paths for row in index.covering(path)}
        for rule in index.obligations():
            is_in_play = rule.requires or rule.always or rule.id in record.first_given
            if rule.row in covered or (not rule.paths and is_in_play):
                owed.add(rule.id)
    if owed:
        owed -= {hit.rule.id for hit in Checker(place, index).on_command(action.command, "finish")}
    record.owed = sorted(owed)


def collect(index: Index, record: ConversationRecord) -> list[Rule]:
    """The open obligations, which are then closed. One that no command can meet comes once."""
    due = set(record.owed) - set(record.reminded)
    rules = [rule for rule in index.obligations() if rule.id in due] if due else []
    record.owed = []
    record.reminded += [rule.id for rule in rules if not rule.requires]
    return rules
