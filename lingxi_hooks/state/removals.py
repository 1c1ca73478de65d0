"""A cache: which of the names in the notes have left the repository."""

from lingxi_hooks.state.stored import StateFile


class Removals(StateFile):
    NAME = "removals.json"
    DURABLE = False

    question: str = ""
    """A digest of the commit and the names that this answers for."""
    anywhere: dict[str, float] = {}
    """By name, when it was last removed from any file."""
    from_settings: dict[str, float] = {}
    """The same for the files that set up the repository and its tools."""
