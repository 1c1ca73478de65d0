"""No quote, no note: finding a claimed quote in what the human typed."""

import re

from lingxi_hooks.credentials import MARK
from lingxi_hooks.memory.note import Note
from lingxi_hooks.search.terms import STOP_WORDS, words
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import wording

# Code blocks, quotations, and lines copied from one of our briefs are someone else's words.
_NOT_THEIRS = re.compile(
    r"(?ms)```.*?(?:```|\Z)|^[ \t]*>[^\n]*|^- [^\n]*\(MEM-[\w.-]+\)$|\[pasted text\]"
)


def own_words(text: str) -> list[str]:
    """The stretches of a prompt that may be quoted, ready for `holds`."""
    return [stretch for part in _NOT_THEIRS.split(text) if (stretch := wording(part))]


def holds(stretches: list[str], quote: str) -> bool:
    """Whether the quote is there. One that says nothing by itself must be all that was typed."""
    needle = wording(quote)
    if is_substantial(quote):
        return any(needle in stretch for stretch in stretches)
    return stretches == [needle]


def is_substantial(quote: str) -> bool:
    found = words(quote.replace(MARK, ""))
    return (
        len(found) >= 2
        and any(word not in STOP_WORDS for word in found)
        and len(quote.encode()) >= 6
    )


def is_kept(request: str, notes: list[Note]) -> bool:
    """Whether one of the notes quotes this request to remember."""
    asked = wording(scrub(request))
    found = (quote for note in notes for quote in note.evidence if wording(quote) in asked)
    return any(is_substantial(quote) or wording(quote) == asked for quote in found)
