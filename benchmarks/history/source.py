"""A history's folder: its labelled lessons, and its transcripts as today's client writes them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import rows
from lingxi_hooks.hosts.claude.transcripts import ClaudeReader
from lingxi_hooks.hosts.conversation import Turn
from lingxi_hooks.hosts.records import Record
from lingxi_hooks.text import epoch


@dataclass(frozen=True)
class Saying:
    conversation: int
    at: float
    is_correction: bool


@dataclass
class Lesson:
    id: str
    text: str
    is_habit: bool
    said: list[Saying]

    @property
    def taught_in(self) -> list[int]:
        """The conversations that its note may be written from."""
        conversations = sorted({saying.conversation for saying in self.said})
        return conversations[: 2 if self.is_habit else 1]

    @property
    def repeats(self) -> list[Saying]:
        first = self.taught_in[0]
        return [s for s in self.said if s.is_correction and s.conversation > first]


class History:
    def __init__(self, folder: Path) -> None:
        self.name = folder.resolve().name
        self.lessons = list(map(_lesson, rows(folder / "lessons.jsonl")))
        self.transcripts = {
            int(path.stem): path for path in sorted(folder.glob("transcripts/*.jsonl"))
        }
        self._turns: dict[int, list[Turn]] = {}

    def records(self, conversation: int) -> list[Record]:
        return list(_with_queued_prompts(rows(self.transcripts[conversation])))

    def turns(self, conversation: int) -> list[Turn]:
        if conversation not in self._turns:
            reader = ClaudeReader("claude")
            for record in self.records(conversation):
                reader.read(record)
            self._turns[conversation] = reader.conversation.turns
        return self._turns[conversation]


def _lesson(row: Record) -> Lesson:
    said = [Saying(s["conversation"], epoch(s["at"]), s["as"] == "correction") for s in row["said"]]
    return Lesson(row["id"], row["lesson"], row["form"] == "habit", said)


def _with_queued_prompts(records: list[Record]) -> Iterator[Record]:
    """Older clients record what was typed in mid-turn only as it enters and leaves their queue."""
    queue: deque[Record] = deque()
    for record in records:
        operation = record.get("operation")
        if record["type"] != "queue-operation":
            yield record
        elif operation == "enqueue":
            queue.append(record)
        elif operation == "popAll":
            queue.clear()
        elif queue:
            queued = queue.popleft()
            # One that is dequeued starts a turn, and has a record of its own.
            if operation == "remove" and queued.get("content"):
                attachment = {"type": "queued_command", "prompt": queued["content"]}
                yield record | {"type": "attachment", "attachment": attachment}
