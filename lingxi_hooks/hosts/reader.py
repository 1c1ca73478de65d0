"""What a reader of a host's transcripts is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.hosts.records import Record


class Reader(ABC):
    """Builds one conversation from a transcript's records."""

    def __init__(self, host: str) -> None:
        self.conversation = Conversation(host)

    @staticmethod
    @abstractmethod
    def find(roots: Iterable[str]) -> Iterator[Path]:
        """The host's transcripts that may belong to the checkouts with these roots."""

    @staticmethod
    @abstractmethod
    def claims(path: Path, first: Record) -> bool:
        """Whether a transcript's name or first record bears the host's mark."""

    @abstractmethod
    def read(self, record: Record) -> None:
        """Take in the next record. One of an unknown shape may raise what indexing it raises."""

    def finish(self) -> None:  # noqa: B027
        """There is no further record."""
