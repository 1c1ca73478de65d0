"""Joining a saved state file with the one that is here. Where both have a value, ours stays.

Each function changes `ours`, and changes nothing when it is called again.
"""

from typing import Any

from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.sightings import Lessons, Sighting, in_order
from lingxi_hooks.state.stored import Stored
from lingxi_hooks.state.tally import Tally
from lingxi_hooks.state.usage import Usage

# The fields of an overlay that mean something only together.
OF_THE_COPY = ("copy", "checkout", "tracked_path", "published_at", "uncommitted_loss")
_OF_THE_REVIEW = ("review", "destination", "verbatim")
_OF_THE_WORDING = ("said_at", "said", "acted_at")
_TOGETHER = (
    OF_THE_COPY,
    _OF_THE_REVIEW,
    _OF_THE_WORDING,
    ("gist", "triggers", "moments_for"),
    ("imported", "written_up"),
    ("check",),
)


def without(overlay: Overlay, names: tuple[str, ...]) -> Overlay:
    return Overlay.from_json({k: v for k, v in overlay.to_json().items() if k not in names})


def overlay(ours: Overlay, theirs: Overlay) -> None:
    if ours.reviewed_at > theirs.reviewed_at:  # the user has decided since
        theirs = without(theirs, _OF_THE_REVIEW)
    for group in _TOGETHER:
        if any(getattr(ours, name) for name in group):
            theirs = without(theirs, group)
    ours.confirmed_at = max(ours.confirmed_at, theirs.confirmed_at)
    ours.reviewed_at = max(ours.reviewed_at, theirs.reviewed_at)
    sightings = _sightings(ours.sightings, theirs.sightings)
    _fill(ours, theirs)
    ours.sightings = sightings


def record(ours: ConversationRecord, theirs: ConversationRecord) -> None:
    ours.paused_until = max(ours.paused_until, theirs.paused_until)
    _fill(ours, theirs.replace(ended=0) if ours.started else theirs)
    ours.paused_prompts.sort()


def usage(ours: Usage, theirs: Usage) -> None:
    """Not the sum: one count may include the other."""
    ours.delivered = max(ours.delivered, theirs.delivered)
    ours.guard_hits = max(ours.guard_hits, theirs.guard_hits)


def tally(ours: Tally, theirs: Tally) -> None:
    for day, counts in theirs.days.items():
        _raise_to(ours.days.setdefault(day, {}), counts)
    for day, notes in theirs.notes.items():
        for note_id, counts in notes.items():
            _raise_to(ours.notes.setdefault(day, {}).setdefault(note_id, {}), counts)


def _raise_to(ours: dict[str, int], theirs: dict[str, int]) -> None:
    ours.update({name: max(number, ours.get(name, 0)) for name, number in theirs.items()})


def progress(ours: Progress, theirs: Progress) -> None:
    for key, entry in theirs.sessions.items():
        here = ours.sessions.setdefault(key, entry)
        here.seen = list(dict.fromkeys(here.seen + entry.seen))
    ours.comparing |= theirs.comparing
    ours.compared = list(dict.fromkeys(ours.compared + theirs.compared))


def lessons(ours: Lessons, theirs: Lessons, in_notes: list[Sighting]) -> None:
    """A lesson that has become a note here does not come back."""
    closed = {sighting.occasion for sighting in in_notes}
    for key, lesson in theirs.lessons.items():
        if here := ours.lessons.get(key):
            here.sightings = _sightings(here.sightings, lesson.sightings)
            here.turned_down = max(here.turned_down, lesson.turned_down)
            here.turned_down_with_reviews = max(
                here.turned_down_with_reviews, lesson.turned_down_with_reviews
            )
        elif not lesson.sightings or any(one.occasion not in closed for one in lesson.sightings):
            ours.lessons[key] = lesson


def _sightings(ours: list[Sighting], theirs: list[Sighting]) -> list[Sighting]:
    return in_order(theirs, ours) if ours and theirs and ours != theirs else ours or theirs


def _fill(ours: Stored, theirs: Stored) -> None:
    """Lists and tables are united, and a value that is not set here is taken."""
    for name, value in vars(theirs).items():
        here: Any = getattr(ours, name)
        if isinstance(here, list):
            setattr(ours, name, here + [item for item in value if item not in here])
        elif isinstance(here, dict):
            setattr(ours, name, value | here)
        elif not here:
            setattr(ours, name, value)
