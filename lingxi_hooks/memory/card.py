"""A note as an agent is told of it."""

import os
import re

from lingxi_hooks.memory.check import Check
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import GIST_CHARACTERS, REPEATED, Note
from lingxi_hooks.memory.stance import names_what_is_ruled_out
from lingxi_hooks.search.index import Card
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line, wording

_HOST_TAG = re.compile(r"<(/?(?:system|developer|assistant|user|human|hook)(?:[-_][\w-]*)?)>")
_NARROW = ("troubleshooting", "domain", "business", "decision")


def card_of(note: Note, checks: list[Check], required_edits: list[str]) -> Card:
    """`checks` and `required_edits` are those of its checks and triggers that can be applied."""
    patterns = {check.target: check.pattern for check in checks}
    card = Card()
    card.text = safe(note.one_liner)
    card.gist = safe(note.gist)[: 2 * GIST_CHARACTERS]
    card.stand_in = _stand_in(card.text, safe(note.title))
    card.changed_at = os.stat(note.path).st_ctime
    card.is_repeated = _is_repeated(note)
    card.standing = _standing(note, is_brought=bool(note.paths or checks or required_edits))
    card.muted = note.overlay.muted
    card.holds = "on_command" in patterns or "on_tool" in patterns
    trusts_its_trigger = "on_added" in patterns and not _has_failed(note)
    card.waits_for_added_lines = trusts_its_trigger and note.timing == "pre"
    card.confidence = note.confidence
    card.kind = note.kind
    card.content_type = note.content_type
    card.scope = note.scope
    card.always = note.always
    card.recipients = note.recipients
    card.timing = note.timing
    card.paths = [safe(glob) for glob in note.paths[:5]]
    card.why = safe(_reason(note)[:2000])[:300] if note.check else ""
    card.requires = safe(patterns.get("finish", ""))
    card.required_edits = [safe(glob) for glob in required_edits[:5]]
    card.required_regexes = [compiled[1:] for compiled in compile_globs(required_edits)]
    card.bullet = "\n".join(map(scrub, _as_in_its_file(note))) or card.text
    return card


def _as_in_its_file(note: Note) -> list[str]:
    """The passages that an imported rule came from, unless it has been changed since."""
    if note.source not in ("import", "init"):
        return []
    rule = wording(note.one_liner)
    if note.overlay.imported:
        return note.evidence if note.overlay.imported == rule else []
    quoted = re.findall(r"\w+", wording(" ".join(note.evidence)))
    return note.evidence if set(quoted) <= set(re.findall(r"\w+", rule)) else []


def _stand_in(rule: str, title: str) -> str:
    if len(rule) <= GIST_CHARACTERS:
        return rule
    text = title if title and not names_what_is_ruled_out(title, rule) else rule
    return text if len(text) <= GIST_CHARACTERS else text[: GIST_CHARACTERS - 1].rstrip() + "…"


def _is_repeated(note: Note) -> bool:
    return note.confidence >= REPEATED or _has_failed(note)


def _has_failed(note: Note) -> bool:
    """Whether the user has had to repeat it although it was there."""
    return bool(note.overlay.repeated_in)


def _standing(note: Note, *, is_brought: bool) -> float:
    """Lowest for a note that something else will bring, and next for a narrow one."""
    if note.always:
        return 8 + note.confidence
    standing = note.confidence
    if not is_brought or note.overlay.muted:
        standing += 4
    if _is_repeated(note) or note.content_type not in _NARROW:
        standing += 1
    if _is_repeated(note):
        standing += 1
    return standing


def _reason(note: Note) -> str:
    quotes = (quote for quote in note.evidence if quote != note.one_liner)
    return note.decision or next(quotes, "")


def safe(text: str) -> str:
    """It is bound for a model, so it holds no secret and none of a host's tags."""
    return _HOST_TAG.sub(r"‹\1›", scrub(one_line(text)))
