"""What `resolve` needs to know of a note. The index keeps it, so that no file is parsed twice."""

from typing import Any, NamedTuple

from lingxi_hooks.memory.check import Check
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
    acted_at: float
    is_own_act: bool
    is_from_elsewhere: bool
    """A personal note that was made in another repository, whose ids mean nothing here."""
    is_stated: bool
    """Someone said it in so many words; it was not only inferred."""
    always: bool
    forbids: str
    literals: list[str]
    """The pattern of a check that blocks, and texts of which each of its matches holds one."""
    paths: list[str]
    recipients: list[str]
    rule_digest: str
    verdicts: dict[str, tuple[str, str]]
    stance: Stance

    @classmethod
    def of(cls, note: Note, checks: list[Check], analyzer: Analyzer) -> "Claim":
        block = next((c for c in checks if c.mode == "block" and c.target != "finish"), None)
        is_known_here = note.overlay.said_at or note.is_hand_written
        return cls(
            id=note.id,
            shared_id=note.shared_id,
            scope=note.scope,
            status=note.status,
            supersedes=note.supersedes,
            confidence=note.confidence,
            updated=epoch(note.updated_at),
            said_at=note.said_at,
            acted_at=note.acted_at,
            is_own_act=note.is_own_act,
            is_from_elsewhere=note.scope == "personal" and not is_known_here,
            is_stated=bool(note.evidence) or note.source != "heartbeat",
            always=note.always,
            forbids=block.pattern if block else "",
            literals=block.literals if block else [],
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
    def blocks(self) -> bool:
        return bool(self.forbids)

    @property
    def is_private(self) -> bool:
        return self.scope not in TRACKED

    @property
    def is_foreign(self) -> bool:
        """It came with the clone, and this user never said it."""
        return not self.is_private and not self.said_at
