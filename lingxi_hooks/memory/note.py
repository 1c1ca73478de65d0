"""A note: one piece of judgment."""

import re
import secrets
import zlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from lingxi_hooks.place import TRACKED
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import epoch

REPEATED, STATED, INFERRED_THRICE, INFERRED = 0.95, 0.85, 0.70, 0.50
ONE_LINER_BYTES = 1000
ID_PATTERN = re.compile(r"\w[\w.-]{0,63}")
_ID_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


@dataclass
class Note:
    one_liner: str
    id: str = ""
    title: str = ""
    kind: str = ""
    content_type: str = ""
    category: str = ""
    source: str = ""
    status: str = "active"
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
    check: dict[str, str] = field(default_factory=dict)

    decision: str = ""
    evidence: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    counter_signals: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)

    # Not in the file: where it is, and what this user's state adds.
    scope: str = ""
    path: str = ""
    overlay: Overlay = field(default_factory=Overlay)

    @property
    def tracked(self) -> bool:
        return self.scope in TRACKED

    @property
    def active(self) -> bool:
        return self.status == "active" and self.scope != "inbox"

    @property
    def said_at(self) -> float:
        """When this user last stated the rule; 0 if it is not known to be theirs."""
        return self.overlay.said_at or (epoch(self.updated_at) if self.scope == "personal" else 0)

    def publishable(self) -> "Note":
        """Without the user's own requests among its examples."""
        return replace(
            self,
            examples=[example for example in self.examples if example not in self.overlay.requests],
        )

    def public(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        return {key: value for key, value in asdict(self).items() if key != "overlay"}


def new_id(seed: str = "") -> str:
    """A random id or, for a file that names none, one that follows from its name."""
    number = zlib.crc32(seed.encode(errors="replace")) if seed else secrets.randbits(30)
    return "MEM-" + "".join(_ID_LETTERS[number >> shift & 31] for shift in range(0, 30, 5))
