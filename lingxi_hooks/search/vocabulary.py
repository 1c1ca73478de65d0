"""Writing what the index knows of words: the common ones, and each note's language and requests."""

import os
import sqlite3
from functools import cache

from lingxi_hooks.search import languages, scripts
from lingxi_hooks.search.terms import STOP_WORDS, Analyzer
from lingxi_hooks.search.turn import wordings

TABLES = ("languages", "requests")
"""Those in which a note has rows."""

_SCHEMA = """
CREATE TABLE function_words(word PRIMARY KEY, languages, is_clue) WITHOUT ROWID;
CREATE TABLE languages(row INTEGER PRIMARY KEY, language);
CREATE TABLE requests(wording, row, PRIMARY KEY (wording, row)) WITHOUT ROWID;
"""
_OTHER_SCRIPTS = """
    russian ukrainian bulgarian greek arabic persian hebrew hindi japanese korean
    """.split()  # noqa: SIM905


def create(db: sqlite3.Connection) -> None:
    """Needs the table `terms`."""
    db.executescript(_SCHEMA)
    db.executemany("INSERT INTO function_words VALUES (?, ?, ?)", _function_words())
    for number, paragraph in enumerate(_common_words(), 1):
        terms = languages.stems(Analyzer(), paragraph, languages.ENGLISH)
        rows = [(term, number) for term in terms]
        db.executemany("INSERT OR IGNORE INTO terms(term, common) VALUES (?, ?)", rows)


def add(
    db: sqlite3.Connection, analyzer: Analyzer, row: int, own: list[str], examples: list[str]
) -> list[str]:
    """Enter a note. Returns the terms of its own lines and of its examples, a line for each."""
    language, terms = languages.note_terms(db, analyzer, own + examples)
    if language != languages.ENGLISH:
        db.execute("INSERT INTO languages VALUES (?, ?)", (row, language))
    rows = [(wording, row) for example in examples for wording in wordings(example)]
    db.executemany("INSERT OR IGNORE INTO requests VALUES (?, ?)", rows)
    lines = [" ".join(line) for line in terms]
    return ["\n".join(lines[: len(own)]), "\n".join(lines[len(own) :])]


def everyday_words() -> frozenset[str]:
    return frozenset(STOP_WORDS).union(*_common_words())


def _common_words() -> list[list[str]]:
    """Words that say little, in the paragraphs that query.py weighs."""
    with open(os.path.join(os.path.dirname(__file__), "common.txt"), encoding="utf-8") as file:
        paragraphs = map(languages.search_words, file.read().split("\n\n"))
    return [[word for word in words if word not in STOP_WORDS] for words in paragraphs]


@cache
def _function_words() -> list[tuple[str, str, bool]]:
    """Each with its languages, and whether it is a clue that a text is not English."""
    from stop_words import get_stop_words  # type: ignore[import-untyped]

    listed: dict[str, dict[str, None]] = {}
    for language in languages.LATIN + _OTHER_SCRIPTS:
        for entry in get_stop_words(language):
            spellings = {entry.lower().rstrip("'")}
            # People leave accents out. In Vietnamese, that makes another word.
            if language in languages.LATIN and language != "vietnamese":
                spellings.add(scripts.unaccented(entry))
            for word in spellings:
                if " " not in word:
                    listed.setdefault(word, {})[language] = None
    english = everyday_words()
    return [
        (word, " ".join(names), len(word) > 1 and word not in english)
        for word, names in sorted(listed.items())
    ]
