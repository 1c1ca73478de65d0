"""A transcript, in one form for both hosts."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import orjson
import zstandard

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.text import epoch

LINE_BYTES = 8_000_000
"""A longer record is a tool's output or an image, and is passed over."""
TURN_CHARACTERS = 12_000
_CONTEXT_CHARACTERS = 1400
_MOST_FILES = 12

Record = dict[str, Any]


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

    def human_said(self, key: str, text: str, record: Record, **details: Any) -> None:
        self.recognised = True
        self.own |= text.lstrip().startswith(prompts.OWN_CALL)
        text = prompts.typed(text)
        if not text or prompts.is_machine_made(text):
            return
        skill, arguments = prompts.command(text)
        if text := arguments if skill else text:
            turn_id = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]
            at = epoch(str(record.get("timestamp"))) or (self.turns[-1].at if self.turns else 0)
            # Redacted before the last cut, which could leave half a secret that no pattern knows.
            context = clip(redact(self._assistant), _CONTEXT_CHARACTERS)
            text = clip(redact(clip(text, 8 * TURN_CHARACTERS)), TURN_CHARACTERS)
            self.turns.append(
                Turn(turn_id, text, at, context, self._edited, skill=skill, **details)
            )
            self._assistant, self._edited = "", []


def clip(text: str, most: int) -> str:
    """The start and the end of a long text."""
    return text if len(text) <= most else f"{text[: most // 3]} […] {text[-2 * most // 3 :]}"


def texts(content: Any) -> list[str]:
    """The text of a message, whether it is a string or blocks."""
    if isinstance(content, str):
        return [content]
    kinds = ("text", "Text", "input_text", "output_text")
    return [block["text"] for block in content or () if block.get("type") in kinds]


def records(path: Path) -> Iterator[Record]:
    """A transcript's records, one at a time. A line that is cut off or is no JSON object is skipped."""
    try:
        with _open(path) as file:
            while line := file.readline(LINE_BYTES):
                whole = True
                while len(line) == LINE_BYTES and not line.endswith(b"\n"):
                    line, whole = file.readline(LINE_BYTES), False
                try:
                    record = orjson.loads(line.removeprefix(b"\xef\xbb\xbf")) if whole else None
                except orjson.JSONDecodeError:
                    continue
                if isinstance(record, dict):
                    yield record
    except (OSError, zstandard.ZstdError) as error:
        raise LingxiError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def _open(path: Path) -> IO[bytes]:
    if path.suffix == ".zst":
        reader: Any = zstandard.ZstdDecompressor().stream_reader(
            path.open("rb"), read_across_frames=True
        )
        return io.BufferedReader(reader)
    return path.open("rb")
