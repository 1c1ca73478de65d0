"""The hook's share of capture: note what was heard, and wake the worker. All else happens in the worker."""

from __future__ import annotations

import os
import time

from lingxi_hooks.files import read_state, write_state, write_text
from lingxi_hooks.place import Place, digest
from lingxi_hooks.posix import detach
from lingxi_hooks.redact import redact

HEARD_CHARACTERS = 8000


def hear(place: Place, conversation: str, text: str, *, skill: str = "", answer: bool = False) -> None:
    """Keep the human's words for a while, so that an agent's quote can be checked against them."""
    text = redact(text[: 2 * HEARD_CHARACTERS])[:HEARD_CHARACTERS]
    place.log("heard", conversation=conversation, text=text, skill=skill, answer=answer)
    if skill == "remember" and text:
        request = {"text": text, "conversation": conversation, "at": time.time()}
        write_state(place.at("queue", "remember", digest(text) + ".json"), request)


def note_work(place: Place) -> None:
    """There is something for the worker, so it need not wait out an interval in which it called no model."""
    write_text(place.at("queue", "work"), "", durable=False)


def has_passed(minutes: float, since: float) -> bool:
    """Also true when the clock was set back."""
    return not 0 <= time.time() - since < 60 * minutes


def wake(place: Place, host: str, interval_minutes: float) -> None:
    """Detach the worker if it is due."""
    last = read_state(place.at("worker.json"))
    since = last.get("called_at" if os.path.exists(place.at("queue", "work")) else "ran_at", 0)
    requests = place.at("queue", "remember")
    if has_passed(interval_minutes, since) or (os.path.isdir(requests) and os.listdir(requests)):
        # A worker that is already running sees this, and looks once more.
        write_text(place.at("queue", "woken"), "", durable=False)
        detach(place.at("locks", "worker"), "lingxi_hooks.capture.worker", place.root, host)


def register_checkout(place: Place) -> None:
    """Remember this checkout, so that its conversations are still found after it is removed."""
    path = place.at("checkouts", digest(place.root))
    if not os.path.exists(path):
        write_state(path, {"root": place.root}, durable=False)
