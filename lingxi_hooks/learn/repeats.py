"""Did it work? A repeated correction's note was either not delivered, or delivered and ignored."""

from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.extract import Finding
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import Place
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.logs import Heard
from lingxi_hooks.text import union, wording

_MOST_REQUESTS, _MOST_REPEATS = 10, 50


def count(
    writer: Writer, note: Note, conversation: str, finding: Finding, payload: Payload
) -> None:
    overlay = note.overlay
    if conversation in overlay.missed + overlay.ignored:
        return
    if _was_delivered(writer.place, note, conversation, finding):
        ignored = [*overlay.ignored, conversation][-_MOST_REPEATS:]
        review = f"ineffective: delivered, and you still had to repeat it ({len(ignored)}x)"
        writer.annotate(note, ignored=ignored, review=f"{review}; {_advice(note, payload)}")
        return
    requests = overlay.requests
    if finding.request:
        requests = union(requests, [finding.request])[-_MOST_REQUESTS:]
    missed = [*overlay.missed, conversation][-_MOST_REPEATS:]
    writer.annotate(note, missed=missed, requests=requests)


def _advice(note: Note, payload: Payload) -> str:
    if note.blocks:
        return "its check missed this; edit it"
    if note.check:
        return "let its check block"
    if wording(payload.one_liner) != wording(note.one_liner):
        return f'sharper wording may help: "{payload.one_liner}"'
    return "sharper wording or a check may help"


def _was_delivered(place: Place, note: Note, conversation: str, finding: Finding) -> bool:
    """Before the correction, that is: the correction's own words often bring the note."""
    delivered_at = ConversationRecord.recover(place, conversation).first_given.get(note.id)
    said = [
        heard.at
        for heard in Heard.read(place)
        if heard.conversation == conversation
        and quotes.holds(quotes.own_words(heard.text), finding.evidence[0])
    ]
    return delivered_at is not None and delivered_at < max(said, default=float("inf"))
