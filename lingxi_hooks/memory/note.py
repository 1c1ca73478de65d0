"""A note: one piece of judgment."""

import re
import secrets
import zlib
from dataclasses import dataclass, field, fields, replace
from typing import Any

from lingxi_hooks.memory.states import State
from lingxi_hooks.place import TRACKED, digest
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import epoch, wording

REPEATED, STATED, INFERRED_THRICE, INFERRED = 0.95, 0.85, 0.70, 0.50
ONE_LINER_BYTES = 1000
GIST_CHARACTERS = 70
ID_PATTERN = re.compile(r"\w[\w.-]{0,63}")
_ID_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_NOT_IN_THE_FILE = ("scope", "path", "shared_id", "is_copy", "overlay", "state")


@dataclass
class Note:
    one_liner: str
    id: str = ""
    title: str = ""
    gist: str = ""
    kind: str = ""
    content_type: str = ""
    category: str = ""
    source: str = ""
    status: str = "active"
    """What its file says, which is one of the things that decide its `state`."""
    supersedes: list[str] = field(default_factory=list)
    confidence: float = STATED
    layer: str = ""
    pattern_hint: str = ""
    updated_at: str = ""
    always: bool = False
    recipients: list[str] = field(default_factory=list)
    timing: str = "pre"
    when_to_load: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    triggers: dict[str, list[str]] = field(default_factory=dict)
    check: dict[str, Any] = field(default_factory=dict)
    """Each value is a text, except that `require_edit` is a list."""

    decision: str = ""
    evidence: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    counter_signals: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)

    scope: str = ""
    path: str = ""
    shared_id: str = ""
    """The id in its file, where another file has kept that."""
    is_copy: bool = False
    """It stands in for a note that the user published, whose file this checkout lacks."""
    overlay: Overlay = field(default_factory=Overlay)
    state: State = State.LIVE

    @property
    def tracked(self) -> bool:
        return self.scope in TRACKED

    @property
    def active(self) -> bool:
        return self.state.is_active

    @property
    def blocks(self) -> bool:
        return bool(self.check.get("forbid")) and self.check.get("mode", "").lower() == "block"

    @property
    def rule_digest(self) -> str:
        return digest(wording(self.one_liner))

    @property
    def said_at(self) -> float:
        """When this user last stated the rule; 0 if it is not known to be theirs."""
        if self.tracked and self.overlay.said not in ("", self.rule_digest):
            return 0  # it may be a teammate who reworded it
        if self.scope == "personal":  # an overlay knows only of this repository
            return self.overlay.said_at or epoch(self.updated_at)
        return self.overlay.said_at

    @property
    def is_hand_written(self) -> bool:
        """Whether it is a private file that no command made."""
        return not (self.tracked or self.source or self.overlay.said_at or self.overlay.imported)

    @property
    def acted_at(self) -> float:
        return self.overlay.acted_at if self.said_at else 0

    @property
    def is_only_reviewers(self) -> bool:
        """Whether it waits, or was turned down, with nobody but reviewers behind it."""
        return not self.active and not self.tracked and self.overlay.rests_on_reviews

    @property
    def is_own_act(self) -> bool:
        """Whether the user wrote or confirmed it, and not a model from what they said."""
        return bool(self.acted_at) or self.is_hand_written

    def publishable(self) -> "Note":
        """Without the user's own requests among its examples."""
        examples = [example for example in self.examples if example not in self.overlay.requests]
        return replace(self, examples=examples)

    def content(self) -> dict[str, Any]:
        """The fields that its file holds."""
        names = (known.name for known in fields(self) if known.name not in _NOT_IN_THE_FILE)
        return {name: getattr(self, name) for name in names}

    def public(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        status = self.state.value if self.state.is_retired else "active"
        placed = {"scope": self.scope, "path": self.path, "state": self.state.value}
        return self.content() | {"status": status} | placed


def new_id(seed: str = "") -> str:
    """A random id or, for a file that names none, one that follows from its name."""
    number = zlib.crc32(seed.encode(errors="replace")) if seed else secrets.randbits(30)
    return "MEM-" + "".join(_ID_LETTERS[number >> shift & 31] for shift in range(0, 30, 5))
