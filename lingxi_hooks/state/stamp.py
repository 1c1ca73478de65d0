"""The state folder's stamp: its format, and whose it is."""

from lingxi_hooks.state.stored import StateFile

FORMAT = 2


class Stamp(StateFile):
    NAME = "format.json"

    format: int = 1
    """The first format had no stamp."""
    root: str = ""
    birthmark: str = ""
    """Outside git: the folder that this state belongs to, and what a new name leaves of it."""
