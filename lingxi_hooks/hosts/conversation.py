"""A transcript, in one form for all hosts."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from lingxi_hooks.hosts import prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.text import epoch

TURN_CHARACTERS = 12_000
_CONTEXT_CHARACTERS = 1400
_REPLY_CHARACTERS = 240
_MOST_FILES = 12
_MOST_ACTS, _ACT_CHARACTERS = 12, 120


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
    did_before: list[str] = field(default_factory=list)
    did_after: list[str] = field(default_factory=list)
    """The assistant's last acts before this turn, and its first ones after it."""
    reply: str = ""
    """How its answer began."""
    cwd: str = ""
    author: str = ""
    link: str = ""
    pull_request: int = 0
    replies_to: str = ""
    """Of a review comment. A turn without an author is the user's."""


@dataclass
class Conversation:
    host: str
    id: str = ""
    cwd: str = ""
    latest_cwd: str = ""
    """Where it started, and where it has got to."""
    provider: str = ""
    model: str = ""
    """As far as the transcript names them."""
    subagent: bool = False
    own: bool = False
    """One of our own model calls."""
    recognised: bool = False
    """Some record had a shape that we know as part of a dialogue."""
    unsure: str = ""
    """Why its turns that count as scripted may have been typed after all."""
    records: int = 0
    turns: list[Turn] = field(default_factory=list)
    abandoned: list[Turn] = field(default_factory=list)
    path: str = ""
    ended_at: float = 0
    """The time of its last record."""
    ancestors: list[str] = field(default_factory=list)
    holds_copies: bool = False
    """The conversations that it was forked from, if it names them, and whether it repeats them."""
    _assistant: str = ""
    _edited: list[str] = field(default_factory=list)
    _acts: list[str] = field(default_factory=list)

    def assistant_said(self, text: str) -> None:
        self.recognised = True
        text = clip(text.strip(), 4 * _CONTEXT_CHARACTERS)
        if text and self.turns and not self.turns[-1].reply:
            self.turns[-1].reply = redact(text[: 4 * _REPLY_CHARACTERS])[:_REPLY_CHARACTERS]
        self._assistant = clip(f"{self._assistant}\n{text}".strip(), 4 * _CONTEXT_CHARACTERS)

    def assistant_edited(self, path: str) -> None:
        name = path.removeprefix(self.cwd + "/")
        if name not in self._edited and len(self._edited) < _MOST_FILES:
            self._edited.append(name[:200])
        self._assistant_did(f"edit: {name}")

    def assistant_ran(self, command: str) -> None:
        """Only its first line is kept: the rest is mostly a script or a message."""
        self._assistant_did(command.strip().partition("\n")[0])

    def assistant_called(self, tool: str) -> None:
        self._assistant_did(f"tool: {tool}")

    def _assistant_did(self, act: str) -> None:
        act = act[: 8 * _ACT_CHARACTERS]
        if not act or act in self._acts:
            return
        self._acts = [*self._acts, act][-_MOST_ACTS:]
        if self.turns and len(self.turns[-1].did_after) < _MOST_ACTS:
            self.turns[-1].did_after.append(_shortened(act))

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
        turn = Turn(turn_id, text, at, context, self._edited, skill=skill, **details)
        turn.did_before = list(map(_shortened, self._acts))
        turn.cwd = self.latest_cwd or self.cwd
        self.turns.append(turn)
        self._assistant, self._edited, self._acts = "", [], []

    def go_back(self, turns: int) -> None:
        """The human has abandoned all but the first so many turns."""
        if abandoned := self.turns[turns:]:
            first = abandoned[0]
            self._assistant, self._edited = first.assistant, first.edited
            self._acts = first.did_before
            self.abandoned += abandoned
            del self.turns[turns:]


def _shortened(act: str) -> str:
    return redact(act)[:_ACT_CHARACTERS]


def clip(text: str, most: int) -> str:
    """The start and the end of a long text."""
    return text if len(text) <= most else f"{text[: most // 3]} […] {text[-2 * most // 3 :]}"
