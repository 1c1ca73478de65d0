"""A note as an agent is told of it."""

import re

from lingxi_hooks.memory.note import Note
from lingxi_hooks.redact import redact
from lingxi_hooks.search.index import Card
from lingxi_hooks.text import one_line

_HOST_TAG = re.compile(r"<(/?(?:system|developer|assistant|user|human|hook)(?:[-_][\w-]*)?)>")


def card_of(note: Note, requires: str) -> Card:
    card = Card()
    card.text = _safe(note.one_liner)
    card.confidence = note.confidence
    card.kind = note.kind
    card.content_type = note.content_type
    card.scope = note.scope
    card.always = note.always
    card.recipients = note.recipients
    card.timing = note.timing
    card.paths = note.paths[:5]
    card.why = _safe(_reason(note)[:2000])[:300] if note.check else ""
    card.requires = _safe(requires)
    card.bullet = card.text
    if note.evidence and note.one_liner.endswith(f": {note.evidence[0]}"):
        card.bullet = note.evidence[0]
    return card


def _reason(note: Note) -> str:
    quotes = (quote for quote in note.evidence if quote != note.one_liner)
    return note.decision or next(quotes, "")


def _safe(text: str) -> str:
    """It is bound for a model, so it holds no secret and none of a host's tags."""
    return _HOST_TAG.sub(r"‹\1›", redact(one_line(text)))
