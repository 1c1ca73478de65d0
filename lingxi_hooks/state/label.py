"""The state folder's label: its format, and whose it is."""

from lingxi_hooks.state.stored import StateFile

FORMAT = 2


class Label(StateFile):
    NAME = "format.json"

    format: int = 1
    """The first format had no label."""
    root: str = ""
    birthmark: str = ""
    """Outside git: the folder that this state belongs to, and what a new name leaves of it."""
