"""What `resolve` needs to know of a note. The index keeps it, so that no file is parsed twice."""

from typing import Any, NamedTuple

from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.stance import Stance
from lingxi_hooks.place import TRACKED
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.text import epoch


class Claim(NamedTuple):
    id: str
    shared_id: str
    scope: str
    status: str
    supersedes: list[str]
    confidence: float
    updated: float
    said_at: float
    is_own_act: bool
    is_stated: bool
    """Someone said it in so many words; it was not only inferred."""
    always: bool
    blocks: bool
    paths: list[str]
    recipients: list[str]
    rule_digest: str
    verdicts: dict[str, tuple[str, str]]
    stance: Stance

    @classmethod
    def of(cls, note: Note, analyzer: Analyzer) -> "Claim":
        return cls(
            id=note.id,
            shared_id=note.shared_id,
            scope=note.scope,
            status=note.status,
            supersedes=note.supersedes,
            confidence=note.confidence,
            updated=epoch(note.updated_at),
            said_at=note.said_at,
            is_own_act=note.is_own_act,
            is_stated=bool(note.evidence) or note.source != "heartbeat",
            always=note.always,
            blocks=note.blocks,
            paths=sorted(note.paths),
            recipients=sorted(note.recipients),
            rule_digest=note.rule_digest,
            verdicts=note.overlay.verdicts,
            stance=Stance.of(analyzer, note.one_liner),
        )

    @classmethod
    def from_json(cls, values: list[Any]) -> "Claim":
        return cls._make([*values[:-1], Stance(*values[-1])])

    @property
    def is_private(self) -> bool:
        return self.scope not in TRACKED

    @property
    def is_foreign(self) -> bool:
        """It came with the clone, and this user never said it."""
        return not self.is_private and not self.said_at
