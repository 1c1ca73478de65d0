"""The logs: one JSON object to a line, each log bounded in size."""

import json
import os
import time

from lingxi_hooks.errors import BusyError
from lingxi_hooks.place import Place
from lingxi_hooks.posix import Flock
from lingxi_hooks.redact import redact
from lingxi_hooks.state.conversation import Submission
from lingxi_hooks.state.stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

LOG_BYTES = 1_000_000
BLOCKED = "its check blocked"
"""How the reason begins for a note that denied a call."""
_HEARD_CHARACTERS = 8000
_TRACE_FRAMES = 12


class Logged(Stored):
    """One line of a log. Every kind has the field `at`."""

    NAME = ""

    def append_to(self, folder: str) -> None:
        """A full log becomes `.1`, replacing the one before."""
        path = os.path.join(folder, self.NAME)
        line = json.dumps(self.to_json(defaults=True) | {"at": time.time()}, ensure_ascii=False)
        with open(path, "ab", buffering=0) as file:  # one write, which no other can split
            # The break comes first, so that a line cut off by a full disk cannot spoil the next.
            file.write(f"\n{line}".encode(errors="replace"))
            is_full = file.tell() > LOG_BYTES
        if is_full:
            with Flock(os.path.join(folder, "locks", self.NAME), wait=1):
                if os.path.exists(path) and os.path.getsize(path) > LOG_BYTES:
                    os.replace(path, path + ".1")

    def log(self, place: Place) -> None:
        """The work that it tells of does not fail for want of a line."""
        try:
            place.prepare()
            self.append_to(place.state)
        except (OSError, BusyError):
            pass

    @classmethod
    def lines(cls, folder: str) -> "list[Self | None]":
        """Oldest first, with None for each line that is damaged."""
        path = os.path.join(folder, cls.NAME)
        found: list[Self | None] = []
        for part in filter(os.path.isfile, (path + ".1", path)):
            with open(part, "rb") as file:
                for line in filter(bytes.strip, file):
                    try:
                        found.append(cls.from_json(json.loads(line)))
                    except ValueError:
                        found.append(None)
        return found

    @classmethod
    def read(cls, place: Place) -> "list[Self]":
        """The whole lines, oldest first."""
        return [line for line in cls.lines(place.state) if line]


class Change(Logged):
    """Something was done to a note."""

    NAME = "memory-ops.jsonl"
    at: float = 0
    op: str = ""
    id: str = ""
    scope: str = ""
    one_liner: str = ""
    why: str = ""


class Distilled(Logged):
    """What came of a conversation, or of one thing said in it."""

    NAME = "distill-journal.jsonl"
    at: float = 0
    conversation: str = ""
    outcome: str = ""
    id: str = ""
    rule: str = ""
    reason: str = ""
    turns: int = 0


class Given(Stored):
    id: str = ""
    reason: str = ""


class Delivery(Logged):
    """What one event brought an agent, for `lingxi why`."""

    NAME = "deliveries.jsonl"
    at: float = 0
    event: str = ""
    host: str = ""
    conversation: str = ""
    prompt: str = ""
    given: list[Given] = []
    withheld: list[str] = []
    effect: str = ""
    """If it did more or less than give rules: held, blocked, owed, or named in the summary."""


class Heard(Logged):
    """The human's words, kept for a while so that an agent's quote can be checked against them."""

    NAME = "heard.jsonl"
    at: float = 0
    conversation: str = ""
    text: str = ""
    skill: str = ""
    answer: bool = False
    submission: Submission = Submission()


def hear(
    place: Place,
    conversation: str,
    text: str,
    *,
    skill: str = "",
    answer: bool = False,
    submission: Submission = Heard.submission,
) -> str:
    """Log the human's words. Returns them as they were logged."""
    text = redact(text[: 2 * _HEARD_CHARACTERS])[:_HEARD_CHARACTERS]
    Heard(
        conversation=conversation, text=text, skill=skill, answer=answer, submission=submission
    ).log(place)
    return text


class Failure(Logged):
    NAME = "errors.jsonl"
    at: float = 0
    where: str = ""
    error: str = ""
    trace: str = ""

    @classmethod
    def of(cls, where: str, error: BaseException) -> "Failure":
        import traceback

        message = redact(f"{type(error).__name__}: {error}"[:2000])[:500]
        frames = traceback.format_tb(error.__traceback__)[-_TRACE_FRAMES:]
        trace = "".join(["Traceback (most recent call last):\n", *frames])
        return cls(where=where, error=message, trace=trace)
