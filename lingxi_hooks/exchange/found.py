"""What reading other tools' files yields."""

from dataclasses import dataclass, field
from pathlib import Path

from lingxi_hooks.exchange.passages import Passage
from lingxi_hooks.memory.note import Note


@dataclass(frozen=True)
class Source:
    path: Path
    scope: str = ""
    """Set if the file is private."""
    folder: str = ""
    """The subfolder to which its rules are confined."""
    is_loaded: bool = False
    """A host loads it by itself, for this repository."""


@dataclass
class Document:
    """A rule file that a person wrote."""

    source: Source
    lines: list[str]
    passages: list[Passage]
    paths: list[str]
    description: str


@dataclass
class Found:
    note: Note
    """Its `scope` is set where the source asks for one."""
    path: Path
    original: str = ""
    """The text of a whole note, whose unknown parts are kept."""
    passage: Passage | None = None
    """Where it stands in a rule file."""
    by_model: bool = False


@dataclass
class Reading:
    found: list[Found] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
