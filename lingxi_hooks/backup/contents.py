"""What a backup holds, and under which names."""

from fnmatch import fnmatchcase

from lingxi_hooks.state import damage, logs
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.label import Label
from lingxi_hooks.state.opening import PAUSE_MARKER
from lingxi_hooks.state.pauses import PauseSwitch
from lingxi_hooks.state.receipt import Receipt
from lingxi_hooks.state.removals import Removals
from lingxi_hooks.state.spending import Spending

HOME = "home"
CONFIG = "config.toml"

_OF_THIS_MACHINE = (Label, Activity, Removals, Spending, Receipt)
KINDS = tuple(kind for kind in damage.FILES if kind not in _OF_THIS_MACHINE)
"""A new kind of state file is saved unless it is named above."""
HISTORY = (logs.Change, logs.Distilled, logs.Delivery)

_PAUSES = (PAUSE_MARKER, PauseSwitch.NAME, PauseSwitch.NAME + ".1")
IN_THE_HOME = ("memory/*.[mM][dD]", CONFIG, *_PAUSES)
IN_THE_STATE = (
    "local/*.[mM][dD]",
    "inbox/*.[mM][dD]",
    "drafts/*.md",
    "drafts/*.base",
    *(kind.NAME.format("*") for kind in KINDS),
    *(kind.NAME + ending for kind in HISTORY for ending in ("", ".1")),
    *_PAUSES,
)


def folder_of(number: int) -> str:
    """Of the manifest's repository with this index."""
    return f"repository-{number + 1}"


def is_known(name: str, repositories: int) -> bool:
    """Whether a backup can hold this name. None that it can leads out of its folder."""
    folder, _, rest = name.partition("/")
    if folder != HOME and folder not in map(folder_of, range(repositories)):
        return False
    if any(part.startswith(".") or not part.isprintable() for part in rest.split("/")):
        return False
    return any(
        fnmatchcase(rest, pattern) and rest.count("/") == pattern.count("/")
        for pattern in (IN_THE_HOME if folder == HOME else IN_THE_STATE)
    )
