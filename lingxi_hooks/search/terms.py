"""From text to search terms: identifiers split, English stemmed, Chinese cut into pairs."""

from __future__ import annotations

import re
import sqlite3

STOP_WORDS = frozenset(
    """
    a about again all also am an and any are as at be because been being both but by can cannot cant
    could d did didnt do does doesnt doing don dont each for from get gets got had has have having
    he her here him his how i if ill im in into is isn isnt it its itself ive just let lets like ll
    m may me might more most much must my need needs no nor not now of ok okay on only or other our
    ours please pls re s she should so some something such t than that thats the their them then
    there theres these they theyre thing things this those to too us ve very want wants was way we
    well were what whats when where whether which while who why will with won wont would you your
    yours
    """.split()  # noqa: SIM905
)
_STOP_CHARACTERS = "的了吗呢吧啊呀么和与及把被就也都还又很是在这那我你他她它们个"
_VOWELS = "aeiouhyàâéèêîô"
# "PRs" and "e2e" are one word each.
_WORD = re.compile(r"[A-Z]{2,}s\b|\b[A-Za-z][0-9]+[A-Za-z]\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def words(text: str) -> list[str]:
    """The words of a text in order, in lower case, before stemming."""
    if text.isascii():
        return " ".join(_WORD.findall(text.replace("'", ""))).lower().split()
    import unicodedata

    found = []
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    # By script, and without a regular expression: compiling a class of ideographs takes
    # milliseconds.
    spaced = "".join("\0" + c + "\0" if _unspaced(c) else c for c in text).replace("\0\0", "")
    for at, run in enumerate(spaced.split("\0")):
        if at % 2:
            found += pairs(run)
            continue
        for word in re.findall(r"[^\W_]+", run.replace("'", "")):
            found += words(word) if word.isascii() else [word.lower()]
    return found


def split_elisions(text: str) -> str:
    """Before a vowel, an apostrophe stands between two words, as in "l'index"."""
    first, *rest = text.replace("’", "'").split("'")
    return first + "".join(f" {part}" if part[:1].lower() in _VOWELS else part for part in rest)


def _unspaced(character: str) -> bool:
    """Chinese, Japanese and Korean."""
    return "\u3040" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7af"


def pairs(run: str) -> list[str]:
    pieces = "".join(" " if c in _STOP_CHARACTERS else c for c in run).split()
    return [piece[at : at + 2] for piece in pieces for at in range(max(len(piece) - 1, 1))]


class Analyzer:
    """Stems with SQLite's own Porter tokenizer, through a table that never keeps a row."""

    def __init__(self) -> None:
        self._stems: dict[str, str] = {}
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.executescript(
            "CREATE VIRTUAL TABLE word USING fts5(text, tokenize=porter, content='', columnsize=0);"
            "CREATE VIRTUAL TABLE stem USING fts5vocab(word, instance)"
        )

    def terms(self, text: str) -> list[str]:
        """For comparing two statements. Only English loses its function words and endings."""
        found = words(text.replace("\0", " "))
        return self.stems([word[:40] for word in found if word not in STOP_WORDS])

    def stems(self, kept: list[str]) -> list[str]:
        if new := list({word for word in kept if word not in self._stems}):
            self._db.executemany("INSERT INTO word(rowid, text) VALUES (?, ?)", enumerate(new))
            for row, stem in self._db.execute("SELECT doc, term FROM stem"):
                self._stems[new[row]] = stem
            self._db.rollback()
        return [self._stems.get(word, word) for word in kept]
