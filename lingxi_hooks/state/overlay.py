"""What this user's state knows about a note, beside its file."""

from dataclasses import dataclass, field, fields

from lingxi_hooks.files import read_state
from lingxi_hooks.place import Place


@dataclass
class Overlay:
    # Additions to a tracked note, kept here until the user publishes them.
    examples: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    confidence: float = 0
    check: dict[str, str] = field(default_factory=dict)

    requests: list[str] = field(default_factory=list)
    """The user's own requests for which the note was missed. They count as examples, and are never published."""
    missed: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The conversations in which the rule had to be repeated: it was not delivered, or it was."""
    verdicts: dict[str, list[str]] = field(default_factory=dict)
    """By another note's id: whether the two are rivals, and digests of how they were worded then."""
    confirmed_at: float = 0

    conversations: list[str] = field(default_factory=list)
    """Where the user said it; each counts once."""
    origin: str = ""
    """The conversation that it was learned from."""
    said_at: float = 0
    review: str = ""
    """Why the inbox shows the note; empty once the user has decided."""
    destination: str = ""
    """The scope that a waiting note asked for."""
    verbatim: bool = False
    """The rule is the raw text of a remember request, which a proper payload may replace."""
    imported: str = ""
    """The wording that it was imported with, by which a second import knows it after an edit."""
    enriched: str = ""
    """The digest of the rule that a model last wrote examples for."""


def overlay_path(place: Place, note_id: str) -> str:
    return place.at("overlay", note_id + ".json")


def read_overlay(place: Place, note_id: str) -> Overlay:
    state = read_state(overlay_path(place, note_id))
    return Overlay(
        **{known.name: state[known.name] for known in fields(Overlay) if known.name in state}
    )
