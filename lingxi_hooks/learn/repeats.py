"""Did it work? A correction that had to be repeated was either not delivered, or delivered and ignored."""

from lingxi_hooks.deliver.record import ledger_path
from lingxi_hooks.files import read_log, read_state
from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.extract import Finding
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import Place
from lingxi_hooks.text import union, wording

_MOST_REQUESTS, _MOST_REPEATS = 10, 50


def record(
    writer: Writer, note: Note, conversation: str, finding: Finding, payload: Payload
) -> None:
    overlay = note.overlay
    if conversation in overlay.missed + overlay.ignored:
        return
    if not _was_delivered(writer.place, note, conversation, finding):
        requests = union(overlay.requests, [finding.request] * bool(finding.request))[
            -_MOST_REQUESTS:
        ]
        writer.annotate(
            note, missed=[*overlay.missed, conversation][-_MOST_REPEATS:], requests=requests
        )
        return
    ignored = [*overlay.ignored, conversation][-_MOST_REPEATS:]
    if note.check:
        advice = (
            "let its check block"
            if note.check.get("mode") != "block"
            else "its check missed this; edit it"
        )
    elif wording(payload.one_liner) != wording(note.one_liner):
        advice = f'sharper wording may help: "{payload.one_liner}"'
    else:
        advice = "sharper wording or a check may help"
    review = f"ineffective: delivered, and you still had to repeat it ({len(ignored)}x); {advice}"
    writer.annotate(note, ignored=ignored, review=review)


def _was_delivered(place: Place, note: Note, conversation: str, finding: Finding) -> bool:
    """Before the correction, that is: the correction's own words often bring the note."""
    delivered_at = read_state(ledger_path(place, conversation)).get("first_given", {}).get(note.id)
    heard = (
        record
        for record in read_log(place.at("heard.jsonl"))
        if record["conversation"] == conversation
    )
    said = [
        record["at"]
        for record in heard
        if quotes.holds(quotes.own_words(record["text"]), finding.evidence[0])
    ]
    return delivered_at is not None and delivered_at < max(said, default=float("inf"))
