"""What a model proposes about the moments of a note, and what code keeps of that."""

from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.memory.note import GIST_CHARACTERS
from lingxi_hooks.memory.triggers import MOST_OF_A_KIND, fires
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line


class DraftTrigger(BaseModel):
    kind: Literal["command", "tool", "added", "error"]
    pattern: str
    fires_on: str
    quiet_on: str = ""


def tried(drafts: list[DraftTrigger]) -> dict[str, list[str]]:
    """The triggers that tell their own two examples apart."""
    triggers: dict[str, list[str]] = {}
    for draft in drafts[:MOST_OF_A_KIND]:
        kind, pattern = draft.kind, draft.pattern
        if scrub(pattern) != pattern or not fires(kind, pattern, draft.fires_on):
            continue
        if not draft.quiet_on or not fires(kind, pattern, draft.quiet_on):
            triggers.setdefault(kind, []).append(pattern)
    return triggers


def whole_gist(text: str) -> str:
    """Nothing if it is too long, since a cut could change its meaning."""
    gist = one_line(text)
    return gist if len(gist) <= GIST_CHARACTERS else ""
