"""What agents were given on each day. It outlasts the log of deliveries that it is counted from."""

from lingxi_hooks.state.stored import StateFile


class Tally(StateFile):
    """Only the holder of the worker's lock saves it."""

    NAME = "tally.json"

    days: dict[str, dict[str, int]] = {}
    """By date, and by what was counted."""
    notes: dict[str, dict[str, dict[str, int]]] = {}
    """By date, by a note's id, and by what was counted."""
