"""What this user's state knows about a note, beside its file."""

from lingxi_hooks.state.sightings import Sighting, from_reviews
from lingxi_hooks.state.stored import StateFile


class Overlay(StateFile):
    NAME = "overlay/{}.json"

    # Additions to a tracked note, kept here until the user publishes them.
    examples: list[str] = []
    evidence: list[str] = []
    confidence: float = 0
    check: dict[str, object] = {}
    gist: str = ""
    triggers: dict[str, list[str]] = {}

    muted: bool = False
    """The user wants it in the summary, and no reminder of it."""
    moments_for: str = ""
    """The digest of the rule that a model last wrote a gist and triggers for."""

    requests: list[str] = []
    """The user's requests for which the note was missed. They are examples, never published."""
    missed: list[str] = []
    ignored: list[str] = []
    """The conversations in which the rule had to be repeated: it was not delivered, or it was."""
    sharpened: list[str] = []
    """The conversations after which a repeat led to a new wording or moment."""
    verdicts: dict[str, tuple[str, str]] = {}
    """By another note's id: how the two are related, and digests of how they were worded then."""
    to_compare: bool = False
    """No model has yet set it against its neighbours."""
    confirmed_at: float = 0
    reviewed_at: float = 0
    """When the user last decided on it, whatever had brought it up."""
    created_at: float = 0
    """When a command or the worker stored it here; 0 if that is not known."""

    conversations: list[str] = []
    """Where the user said it; each counts once."""
    sightings: list[Sighting] = []
    """Each time that they asked for it, oldest first, without the context."""
    origin: str = ""
    """The conversation that it was learned from."""
    said_at: float = 0
    said: str = ""
    """A digest of the rule as it was worded then."""
    acted_at: float = 0
    """When the user last typed or confirmed this very rule, with no model in between."""
    review: str = ""
    """Why the inbox shows the note; empty once the user has decided."""
    destination: str = ""
    """The scope that a waiting note asked for."""
    verbatim: bool = False
    """The rule is the raw text of a request to remember, which a write-up may replace."""
    imported: str = ""
    """The wording that it was imported with, by which a second import knows it after an edit."""
    written_up: bool = False
    """That wording is a model's, made from the passages that its evidence quotes."""
    enriched: str = ""
    """The digest of the rule that a model last wrote examples for."""

    # Of a note that this user put into a tracked scope, and of which they keep a copy.
    copy: list[str] = []
    """Digests of the copy's last texts. A local file with another text is a note of its own."""
    checkout: str = ""
    tracked_path: str = ""
    """Where the tracked file was written: the checkout's root, and the path from there."""
    published_at: float = 0
    uncommitted_loss: str = ""
    """What it means if the file goes before git has seen it: "kept", "deleted", or not known."""

    @property
    def repeated_in(self) -> list[str]:
        """The conversations in which the rule had to be repeated, for either reason."""
        return self.missed + self.ignored

    @property
    def rests_on_reviews(self) -> bool:
        """Whether reviewers asked for it, and the user has neither stated nor confirmed it."""
        return not self.said_at and bool(from_reviews(self.sightings))
