"""The notes that shaped a task come back when the work on it starts."""

from __future__ import annotations

import os
import re

from lingxi_hooks.errors import LingxiError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.moment import Moment, Offer

_FOLDER = ".lingxi/tasks/"
_MENTION = r"(?i)\btask\s{0,3}#?(\d{1,6})\b|\b(\d{1,6})\.task\."
_MOST_TASKS = 3


def offers(moment: Moment, text: str) -> list[Offer]:
    """For the tasks that a prompt or a path names: the notes under "Memory applied"."""
    if "task" not in text.lower() or not os.path.isdir(os.path.join(moment.place.root, _FOLDER)):
        return []
    numbers = dict.fromkeys(int(word or name) for word, name in re.findall(_MENTION, text))
    found: list[Offer] = []
    for number in list(numbers)[:_MOST_TASKS]:
        ids = _applied(moment, number)
        rules = moment.index.with_ids(ids) + moment.index.replacing(ids)
        found += [(rule, f"task {number:03} applies it") for rule in rules]
    return found


def files_among(paths: list[str]) -> str:
    return " ".join(path for path in paths if path.startswith(_FOLDER))


def _applied(moment: Moment, number: int) -> list[str]:
    from lingxi_hooks.memory import taskfile

    try:
        entries = taskfile.read(taskfile.find(moment.place, str(number)))["memory_applied"]
    except (LingxiError, OSError):  # the user may mean a task of some other kind
        return []
    return re.findall(r"[\w.-]*\w", " ".join(entries))
