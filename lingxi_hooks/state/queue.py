"""Work that waits for the worker."""

import time

from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.conversation import Submission
from lingxi_hooks.state.stored import StateFile


class RememberRequest(StateFile):
    """The text of a `/remember`, until a note holds it."""

    NAME = "queue/remember/{}.json"

    text: str = ""
    conversation: str = ""
    at: float = 0
    submission: Submission = Submission()

    @classmethod
    def add(cls, place: Place, conversation: str, text: str, submission: Submission) -> None:
        request = cls(text=text, conversation=conversation, at=time.time(), submission=submission)
        try:  # a scheduled request must not take the place of the user's in the same words
            request.save(place, digest(text + submission.turn_id))
        except OSError:  # the agent and the transcript still have it
            pass


class Checkpoint(StateFile):
    """The answers that were paid for, of a conversation that is not done yet."""

    NAME = "queue/jobs/{}.json"

    transcript: str = ""
    read_turns: list[str] = []
    """The ids of the turns that extraction has seen."""
    findings: list[dict[str, object]] = []
    cases: list[dict[str, object]] = []
    """What extraction found, and what grouping has made of it, each in its step's own form."""
    passed: list[dict[str, object]] = []
    """Findings with their payloads, as the first release left them."""
    retracted: list[str] = []
    """The ids of notes from this conversation that the human took back."""
