"""How far the repository's review comments have been read."""

from lingxi_hooks.state.stored import StateFile


class ReviewProgress(StateFile):
    """Only the holder of the worker's lock saves it."""

    NAME = "reviews.json"

    repository: str = ""
    """The address of the one that the three times are for."""
    began_at: float = 0
    read_to: float = 0
    """Comments that were last changed between these two times are done with."""
    backfilled_to: float = 0
    """So are those that were last changed before this time."""
    seen: list[str] = []
    """The ids of the comments that a model has read. An edit brings a comment up again."""
    findings: list[dict[str, object]] = []
    cases: list[dict[str, object]] = []
    """The answers that were paid for, as in a conversation's checkpoint."""
    failures: int = 0
    """How often in a row the model has failed at the next step, through the request's fault."""
