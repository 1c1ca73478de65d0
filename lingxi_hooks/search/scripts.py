"""Cutting text that is not plain ASCII into words, each by the rules of its script."""

import unicodedata
from itertools import groupby

from lingxi_hooks.search import korean
from lingxi_hooks.search.terms import pairs, words

_RANGES = (
    ("latin", "\0", "\u036f"),
    ("greek", "\u0370", "\u03ff"),
    ("cyrillic", "\u0400", "\u052f"),
    ("armenian", "\u0530", "\u058f"),
    ("arabic", "\u0600", "\u06ff"),
    ("devanagari", "\u0900", "\u097f"),
    ("tamil", "\u0b80", "\u0bff"),
    ("latin", "\u1e00", "\u1eff"),
    ("han", "々", "々"),
    ("hiragana", "\u3040", "\u309f"),
    ("katakana", "\u30a0", "\u30ff"),
    ("han", "\u3400", "\u9fff"),
    ("hangul", "\uac00", "\ud7af"),
)


def script_of(character: str) -> str:
    """The script of a letter, digit or vowel mark, or "" for what stands between words."""
    if not character.isalnum() and not unicodedata.category(character).startswith("M"):
        return ""
    if "\ufe00" <= character <= "\ufe0f":  # marks that only choose how an emoji is drawn
        return ""
    for name, first, last in _RANGES:
        if first <= character <= last:
            return name
    return "other"


def split(text: str) -> list[str]:
    """The words in order, in lower case, without Japanese and Korean particles and endings."""
    found = []
    text = unicodedata.normalize("NFKC", text).replace("'", "")
    for script, characters in groupby(text, script_of):
        run = "".join(characters)
        if script == "han":
            found += pairs(run)
        elif script == "katakana":
            # The last long vowel is a matter of taste: サーバ and サーバー.
            found.append(run.rstrip("ー"))
        elif script == "hangul":
            found.append(korean.stem(run))
        elif run.isascii():
            found += words(run)
        # Japanese writes its grammar in hiragana, and nearly all that it speaks of otherwise.
        elif script not in ("", "hiragana"):
            found.append(run.replace("İ", "i").lower())
    return [word for word in found if word]


def unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
