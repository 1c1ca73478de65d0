"""What the hooks leave for later: the human's words, requests to remember, and word that there is work."""

from __future__ import annotations

import os
import time

from lingxi_hooks.files import write_state
from lingxi_hooks.place import Place, digest
from lingxi_hooks.redact import redact

_HEARD_CHARACTERS = 8000


def hear(
    place: Place, conversation: str, text: str, *, skill: str = "", answer: bool = False
) -> None:
    """Keep the human's words for a while, so that an agent's quote can be checked against them."""
    text = redact(text[: 2 * _HEARD_CHARACTERS])[:_HEARD_CHARACTERS]
    place.log("heard", conversation=conversation, text=text, skill=skill, answer=answer)
    if skill == "remember" and text:
        request = {"text": text, "conversation": conversation, "at": time.time()}
        try:
            write_state(place.at("queue", "remember", digest(text) + ".json"), request)
        except OSError:  # the agent and the transcript still have it
            pass


def requests(place: Place) -> list[str]:
    """The files of the requests to remember that are still open."""
    folder = place.at("queue", "remember")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def note_work(place: Place) -> None:
    """There is something for the worker, so it need not wait out an interval in which it called no model."""
    write_state(place.at("queue", "work"), {"at": time.time()}, durable=False)
