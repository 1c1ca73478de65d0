"""Did it work? A repeated correction's note was either not delivered, or delivered and ignored."""

from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.habits import HABIT_CONVERSATIONS, MOST_SHARPENINGS, Dossier
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import Place
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.logs import Heard
from lingxi_hooks.state.sightings import (
    Sighting,
    conversations_of,
    from_reviews,
    in_order,
    latest,
    users_own,
)
from lingxi_hooks.text import union, wording

MOST_SIGHTINGS = 100
_MOST_REQUESTS, _MOST_REPEATS = 10, 50


def record(writer: Writer, note: Note, dossier: Dossier, *, is_merged: bool) -> None:
    """The note takes over the case's sightings. To do so again changes nothing.

    `is_merged` says that admission found the case to restate the note, which grouping may miss.
    """
    overlay, conversation = note.overlay, dossier.conversation
    new = [sighting.without_context() for sighting in dossier.all_sightings]
    absorbed = dossier.notes if dossier.case.rewords else []
    sightings = in_order(overlay.sightings, *(old.overlay.sightings for old in absorbed), new)
    conversations = dict.fromkeys(overlay.conversations + conversations_of(users_own(sightings)))
    is_grouped = note.id in dossier.case.notes
    is_repeat = note.active and (is_grouped or is_merged) and overlay.origin != conversation
    if is_repeat:  # first, since these came before any sharpening that the case brings
        for sighting in _overlooked(writer.place, note, dossier):
            note = _count(writer, note, sighting)
    sharpened = overlay.sharpened
    if is_repeat and is_grouped and dossier.sharpens and dossier.case.is_judged:
        sharpened = [*sharpened, conversation]
    note = writer.annotate(
        note,
        sightings=latest(sightings, MOST_SIGHTINGS),
        conversations=list(conversations)[-_MOST_REPEATS:],
        sharpened=sharpened,
    )
    if is_repeat and (correction := dossier.case.correction):
        sighting = correction.sighting(conversation, dossier.provider)
        _count(writer, note, sighting, correction.request if is_grouped else "")
    is_out_of_sight = note.state is State.WAITING and not note.overlay.review
    if is_out_of_sight and len(conversations_of(from_reviews(sightings))) >= HABIT_CONVERSATIONS:
        writer.annotate(note, review="reviewers keep asking for it")


def times(note: Note) -> list[float]:
    """When the user had to repeat it although it existed: the first time in each conversation."""
    overlay = note.overlay
    first: dict[str, float] = {}
    for sighting in overlay.sightings:
        if sighting.is_correction and sighting.at >= int(overlay.created_at):
            first.setdefault(sighting.conversation, sighting.at)
    return [at for name, at in first.items() if name in overlay.repeated_in]


def _overlooked(place: Place, note: Note, dossier: Dossier) -> list[Sighting]:
    """Corrections of other conversations that were kept as a lesson, though the note existed."""
    overlay = note.overlay
    return [
        sighting
        for sighting in users_own(dossier.all_sightings)
        if sighting.is_correction
        and sighting.conversation not in (dossier.conversation, overlay.origin)
        and (0 < int(overlay.created_at) <= sighting.at or _was_delivered(place, note, sighting))
    ]


def _count(writer: Writer, note: Note, sighting: Sighting, request: str = "") -> Note:
    """If the note was missed, the `request` becomes one of its examples."""
    overlay, conversation = note.overlay, sighting.conversation
    if conversation in overlay.repeated_in:
        return note
    if _was_delivered(writer.place, note, sighting):
        ignored, review = [*overlay.ignored, conversation][-_MOST_REPEATS:], overlay.review
        if len(overlay.sharpened) >= MOST_SHARPENINGS and conversation not in overlay.sharpened:
            review = f"ineffective: delivered, and you still had to repeat it ({len(ignored)}x)"
            review += f"; {_advice(note)}"
        return writer.annotate(note, ignored=ignored, review=review)
    requests = overlay.requests
    if request:
        requests = union(requests, [request])[-_MOST_REQUESTS:]
    missed = overlay.missed
    if not 0 < sighting.at < int(overlay.created_at):  # it cannot be missed before it exists
        missed = [*missed, conversation][-_MOST_REPEATS:]
    return writer.annotate(note, missed=missed, requests=requests)


def _advice(note: Note) -> str:
    if note.blocks:
        return "its check missed this; edit it"
    if note.check.get("forbid"):
        return "let its check block"
    return "your own wording or a check may help"


def _was_delivered(place: Place, note: Note, sighting: Sighting) -> bool:
    """Before the correction, that is: the correction's own words often bring the note."""
    conversation = sighting.conversation
    delivered_at = ConversationRecord.recover(place, conversation).first_given.get(note.id)
    if delivered_at is None:
        return False
    said = [
        heard.at
        for heard in Heard.read(place)
        if heard.conversation == conversation and _is_where_it_was_said(heard, sighting)
    ]
    return delivered_at < max(said, default=float("inf"))


def _is_where_it_was_said(heard: Heard, sighting: Sighting) -> bool:
    if sighting.quotes:
        return quotes.holds(quotes.own_words(heard.text), sighting.quotes[0])
    return wording(heard.text) == wording(sighting.human)
