"""A note's file name: its id, and words that say what the note is.

In any language, the part of a statement that is cut off may be the one that reverses it. So a name
is a whole statement, or it begins with `about` and states nothing.
"""

import os
import re
import unicodedata
from itertools import groupby

from lingxi_hooks.credentials import MARK
from lingxi_hooks.memory import stance
from lingxi_hooks.memory.note import Note
from lingxi_hooks.secrets import scrub

# With the id and a temporary file's additions, this fits the 143 bytes of an encrypted home.
_CHARACTERS, _BYTES = 60, 100
_TOPIC_CHARACTERS = 40
_PLAIN_ID = re.compile(r"MEM-[0-9A-Z]{1,12}(?=-|$)")
# Ours are random. Digits alone are more likely someone's numbering, such as MEM-202401-billing.
_RANDOM_ID = re.compile(r"MEM-(?!\d{6})[0-9A-HJKMNP-TV-Z]{6}(?=-)")
_TOKEN = re.compile(r"(?a)(?=\w{0,15}\d)\w{16,}")
"""A secret that nothing recognises looks so, and a name outlasts the edit that removes it."""


def for_note(note: Note) -> str:
    """The name for a new file. An id that could not be told from the words gets none."""
    words = _words_for(note) if _PLAIN_ID.fullmatch(note.id) else ""
    return f"{note.id}-{words}.md" if words else f"{note.id}.md"


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def without_words(path: str) -> str:
    """The file's stem, up to the end of the id that it begins with, if it does."""
    name = stem(path)
    match = _PLAIN_ID.match(name)
    return match[0] if match else name


def is_named_for(path: str, note_id: str) -> bool:
    return note_id in (stem(path), without_words(path))


def random_id_in(path: str) -> str:
    """The id in a name that lingxi made; empty for any other name."""
    match = _RANDOM_ID.match(stem(path))
    return match[0] if match else ""


def _words_for(note: Note) -> str:
    gist, title, rule = map(_speakable, (note.gist, note.title, note.one_liner))
    if stance.names_what_is_ruled_out(title, rule):
        title = ""
    for text in (gist, title, rule, stance.first_statement(gist), stance.first_statement(rule)):
        name = "-".join(_words(text))
        if name and _fits(name, _CHARACTERS) and not _needs_its_signs(text):
            return name
    return _topic(_words(gist) or _words(title) or _words(rule))


def _speakable(text: str) -> str:
    """Without secrets, and without the "no" of an answer, which needs its comma."""
    text = _TOKEN.sub(" ", scrub(text).replace(MARK, " "))
    return re.sub(r"(?i)^no, ", "", unicodedata.normalize("NFKC", text))


def _words(text: str) -> list[str]:
    """Letters and digits in lower case, with the marks by which many scripts write vowels."""
    text = unicodedata.normalize("NFC", re.sub("['’\ufe00-\ufe0f]", "", text).lower())
    runs = groupby(text, lambda character: unicodedata.category(character)[0] in "LMN")
    words = ("".join(run) for is_word, run in runs if is_word)
    return [word for word in words if word[0].isalnum()]


def _needs_its_signs(text: str) -> bool:
    """Whether it says something by a sign that no name can hold, as in `a != b` or `❌ mocks`."""
    has_symbol = any(unicodedata.category(character) in ("Sm", "So") for character in text)
    return has_symbol or bool(re.search(r"![\w(]|\?(?:\s|$)", text))


def _fits(name: str, characters: int) -> bool:
    return len(name) <= characters and len(name.encode()) <= _BYTES


def _topic(words: list[str]) -> str:
    if not words:
        return ""
    name = "-".join(["about", *words])[: _TOPIC_CHARACTERS + 1]
    while not _fits(name, _TOPIC_CHARACTERS):
        shorter = name.rpartition("-")[0]
        # Where a script has no spaces, one run of letters may be most of the sentence.
        name = shorter if len(shorter) >= _TOPIC_CHARACTERS // 2 else name[:-1]
    return name.rstrip("-")
