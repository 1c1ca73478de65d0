"""A history's folder: its labelled lessons, and its transcripts."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import rows
from lingxi_hooks.hosts import transcripts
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
        return rows(self.transcripts[conversation])

    def turns(self, conversation: int) -> list[Turn]:
        if conversation not in self._turns:
            self._turns[conversation] = transcripts.read(self.transcripts[conversation]).turns
        return self._turns[conversation]


def _lesson(row: Record) -> Lesson:
    said = [Saying(s["conversation"], epoch(s["at"]), s["as"] == "correction") for s in row["said"]]
    return Lesson(row["id"], row["lesson"], row["form"] == "habit", said)
