"""The states that a note can be in. `resolve` gives each note its own."""

from enum import StrEnum


class State(StrEnum):
    LIVE = "live"
    DUPLICATE = "duplicate"
    OUTRANKED = "outranked"
    UNSURE = "unsure"
    WAITING = "waiting"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"

    @property
    def is_retired(self) -> bool:
        return self in (State.SUPERSEDED, State.ARCHIVED)

    @property
    def is_active(self) -> bool:
        """Admitted to the store, and not retired."""
        return not self.is_retired and self is not State.WAITING

    @property
    def guards(self) -> bool:
        """Whether the note's check is applied."""
        return self in (State.LIVE, State.DUPLICATE)
