"""The one line for the user: what was learned and how to undo it, or that learning fails."""

from lingxi_hooks import posix
from lingxi_hooks.memory.cache import open_index
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import Index, Rule
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.text import one_line

_QUOTED_CHARACTERS, _CAUSE_CHARACTERS = 100, 240


def tell(place: Place, seen: Activity) -> str:
    """The line, which then counts as told. `seen` was read without its lock."""
    # Opened after `seen` was read, so that it holds every note that is named there.
    index = open_index(place)
    with Activity.changing(place) as activity:
        parts = _of_failures(place, activity)
        is_current = (activity.learned, activity.reworded) == (seen.learned, seen.reworded)
        if activity.has_news and is_current and not index.outdated:
            parts = _of_notes(index, activity) + parts
            activity.clear_news()
        # What is not on record as told would be told at every turn.
        return "lingxi: " + "; ".join(parts) if parts and activity.try_to_save() else ""


def _of_notes(index: Index, activity: Activity) -> list[str]:
    parts = []
    learned, reworded = index.with_ids(activity.learned), index.with_ids(activity.reworded)
    if learned:
        parts.append(f"learned {_quoted(learned[0])} (undo: {_undoing(index, learned[0])})")
    elif reworded:
        name = reworded[0].id
        advice = f"before: `lingxi history {name}`, undo: `lingxi edit {name}`"
        parts.append(f"reworded a rule to {_quoted(reworded[0])} ({advice})")
    if len(changed := learned + reworded) > 1:
        parts.append(f"{len(changed) - 1} more in `lingxi log`")
    waiting = max(activity.waiting, index.summary.to_review)
    if waiting == 1 and [rule.id for rule in changed] == activity.announced:
        parts.append("review it with `lingxi inbox`")
    elif waiting:
        parts.append(f"{waiting} to review with `lingxi inbox`")
    return parts


def _undoing(index: Index, rule: Rule) -> str:
    """Forgetting a rule does not bring back those that it reversed."""
    commands = [f"lingxi forget {rule.id}"]
    commands += [f"lingxi restore {name}" for name in index.replaced_by(rule.id)]
    return f"`{' && '.join(commands)}`"


def _of_failures(place: Place, activity: Activity) -> list[str]:
    if activity.has_untold_crashes and not posix.is_held(place.lock("worker")):
        activity.told_of_crashes = True
        return ["learning is failing: the worker keeps crashing (`lingxi distill` shows why)"]
    if activity.has_untold_outage:
        activity.told_of_outage = True
        cause = _shortened(activity.outage, _CAUSE_CHARACTERS)
        return [f"learning is failing: {cause} (see `lingxi status`)"]
    return []


def _quoted(rule: Rule) -> str:
    return f'"{_shortened(rule.text, _QUOTED_CHARACTERS)}"'


def _shortened(text: str, most: int) -> str:
    text = one_line(text)
    return text if len(text) <= most else text[: most - 1] + "…"
