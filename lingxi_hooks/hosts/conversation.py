"""A transcript, in one form for all hosts."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from lingxi_hooks.hosts import prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.text import epoch

TURN_CHARACTERS = 12_000
_CONTEXT_CHARACTERS = 1400
_MOST_FILES = 12


@dataclass
class Turn:
    """Something that the human said, with what the assistant did just before."""

    id: str
    """The same in every copy of the conversation."""
    text: str
    at: float
    assistant: str = ""
    edited: list[str] = field(default_factory=list)
    question: str = ""
    options: list[str] = field(default_factory=list)
    skill: str = ""
    scripted: bool = False


@dataclass
class Conversation:
    host: str
    id: str = ""
    cwd: str = ""
    subagent: bool = False
    own: bool = False
    """One of our own model calls."""
    recognised: bool = False
    """Some record had a shape that we know as part of a dialogue."""
    records: int = 0
    turns: list[Turn] = field(default_factory=list)
    _assistant: str = ""
    _edited: list[str] = field(default_factory=list)

    def assistant_said(self, text: str) -> None:
        self.recognised = True
        text = clip(text.strip(), 4 * _CONTEXT_CHARACTERS)
        self._assistant = clip(f"{self._assistant}\n{text}".strip(), 4 * _CONTEXT_CHARACTERS)

    def assistant_edited(self, path: str) -> None:
        name = path.removeprefix(self.cwd + "/")
        if name not in self._edited and len(self._edited) < _MOST_FILES:
            self._edited.append(name[:200])

    def human_said(self, key: str, text: str, timestamp: object, **details: Any) -> None:
        """Add a turn, unless no human typed it. `key` gives its id; `details` are its fields."""
        self.recognised = True
        if text.lstrip().startswith(prompts.OWN_CALL):
            self.own = True
        text = prompts.typed(text)
        if prompts.is_machine_made(text):
            return
        skill, arguments = prompts.command(text)
        if skill:
            text = arguments
        if not text:
            return
        turn_id = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]
        at = epoch(str(timestamp))
        if not at and self.turns:
            at = self.turns[-1].at
        # Redacted before the last cut, which could leave half a secret that no pattern knows.
        context = clip(redact(self._assistant), _CONTEXT_CHARACTERS)
        text = clip(redact(clip(text, 8 * TURN_CHARACTERS)), TURN_CHARACTERS)
        self.turns.append(Turn(turn_id, text, at, context, self._edited, skill=skill, **details))
        self._assistant, self._edited = "", []


def clip(text: str, most: int) -> str:
    """The start and the end of a long text."""
    return text if len(text) <= most else f"{text[: most // 3]} […] {text[-2 * most // 3 :]}"
