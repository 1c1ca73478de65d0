"""The terms of a text in any language.

A word's script tells its language, unless it is Latin. Then the function words around it do, which
vocabulary.py has put in the index.
"""

from __future__ import annotations

import json
import sqlite3

from lingxi_hooks.search.terms import STOP_WORDS, Analyzer, split_elisions, words

ENGLISH = "english"
# Where the function words leave a choice, the earlier language is taken.
LATIN = """
    spanish portuguese french german italian dutch turkish polish indonesian vietnamese swedish
    czech romanian danish norwegian finnish hungarian catalan
    """.split()  # noqa: SIM905
_BY_SCRIPT = {
    "cyrillic": "russian",
    "greek": "greek",
    "arabic": "arabic",
    "armenian": "armenian",
    "devanagari": "hindi",
    "tamil": "tamil",
}
# The lists also hold nouns, such as "cuenta". A note keeps the longer words, so that "cuentas"
# finds it.
_SURELY_GRAMMAR = 4
# Per script that joins nouns without a space: its range, and the length of the shortest noun.
_COMPOUNDING = (("\u30a0", "\u3100", 3), ("\uac00", "\ud7b0", 2))


def search_words(text: str) -> list[str]:
    """The words to search by. `words` keeps the grammar, and so a negation, in every script."""
    text = split_elisions(text)
    if text.isascii():
        return [word[:40] for word in words(text)]
    from lingxi_hooks.search import scripts

    return [word[:40] for word in scripts.split(text)]


class Text:
    """Words, and the languages in which each of them is a function word."""

    def __init__(self, db: sqlite3.Connection, text: str) -> None:
        self.words = search_words(text)
        query = "SELECT * FROM function_words WHERE word IN (SELECT value FROM json_each(?))"
        rows = db.execute(query, (json.dumps(self.words),)).fetchall()
        self._listed = {word: languages.split() for word, languages, _ in rows}
        self._clues = [word for word, _, is_clue in rows if is_clue]

    def language(self, expected: str = "") -> str:
        """Of the words in Latin letters. One clue may be chance: "die" and "con" are English."""
        latin = {word for word in self.words if _is_latin(word)}
        is_accented = not all(map(str.isascii, latin))
        likely = []
        for name in dict.fromkeys([expected, *LATIN]) if self._clues else ():
            clues = [word for word in self._clues if name in self._listed[word]]
            needed = 1 if name == expected or is_accented else 2
            if len(clues) >= max(needed, min(len(latin) // 8, 4)) and self.lead(name) > 0:
                likely.append(name)
        return max(likely, key=self.lead, default=ENGLISH)

    def lead(self, language: str) -> int:
        """How many more function words it has of this language than of English."""
        own = [word for word, languages in self._listed.items() if language in languages]
        return len(own) - len(STOP_WORDS.intersection(self.words))

    def content(self, languages: list[str], longest: int = 40) -> list[str]:
        """Without the function words, up to that length, of these languages and other scripts."""
        dropped = {
            word
            for word, listed in self._listed.items()
            if len(word) <= longest and (not _is_latin(word) or set(listed) & set(languages))
        }
        return [word for word in self.words if word not in dropped and word not in STOP_WORDS]


def note_terms(
    db: sqlite3.Connection, analyzer: Analyzer, lines: list[str]
) -> tuple[str, list[list[str]]]:
    """A note's language, and the terms of each line. The rule comes first; others may differ."""
    texts = [Text(db, line) for line in lines]
    shown = [text.language() for text in texts]
    votes = [name for name in shown if name != ENGLISH]
    language = max(votes, key=votes.count, default=ENGLISH)
    english = [text for text in texts if text.lead(language) < 0]
    # Among many English lines, one may look otherwise by chance: "EU sale" could be Romanian.
    if shown[0] == ENGLISH and len(english) > 3 * len(votes):
        language = ENGLISH
    found = []
    for text in texts:
        own = language if text.lead(language) >= 0 else ENGLISH
        found.append(stems(analyzer, text.content([own], _SURELY_GRAMMAR), own))
    return language, found


def request_terms(db: sqlite3.Connection, analyzer: Analyzer, request: str) -> list[str]:
    """Each word in the form that notes hold, since a request may mix languages or show none."""
    query = "SELECT language, count(*) FROM languages GROUP BY 1 ORDER BY 2 DESC, 1"
    in_store = dict(db.execute(query))
    (size,) = db.execute("SELECT count(*) FROM rules").fetchone()
    text = Text(db, request)
    language = text.language(next((name for name in in_store if 2 * in_store[name] >= size), ""))
    kept = text.content([] if language == ENGLISH else [language, *in_store])
    forms = [stems(analyzer, kept, name) for name in dict.fromkeys([language, ENGLISH, *in_store])]
    query = "SELECT term FROM terms WHERE notes AND term IN (SELECT value FROM json_each(?))"
    wanted = json.dumps(list(set().union(*forms)))
    held = {term for (term,) in db.execute(query, (wanted,))}
    terms: list[str] = []
    for choices in zip(*forms, strict=True):
        found = [term for term in choices if term in held]
        terms += found[:1] or _compounds(db, choices[0]) or choices[:1]
    return terms


def stems(analyzer: Analyzer, words: list[str], language: str) -> list[str]:
    names = [language if _is_latin(word) else _language_by_script(word) for word in words]
    found = list(words)
    for name in set(names) - {ENGLISH, "", "vietnamese"}:
        from Stemmer import Stemmer  # type: ignore[import-not-found]

        stemmer = Stemmer(name)
        for at, word in enumerate(words):
            if names[at] == name:
                found[at] = stemmer.stemWord(word) or word
    # Porter's stemmer follows, because programmers borrow English words. It also drops accents.
    latin = iter(analyzer.stems([word for word in found if _is_latin(word)]))
    return [next(latin) if _is_latin(word) else word for word in found]


def _is_latin(word: str) -> bool:
    return word < "\u0370" or "\u1e00" <= word < "\u1f00"


def _language_by_script(word: str) -> str:
    from lingxi_hooks.search.scripts import script_of

    return _BY_SCRIPT.get(script_of(word[0]), "")


def _compounds(db: sqlite3.Connection, word: str) -> list[str]:
    """The notes' words that begin or end this one, or that this one begins or ends."""
    query = (
        "SELECT term FROM terms WHERE term BETWEEN ?2 AND ?3 AND notes AND length(term) >= ?4"
        " AND (term IN (substr(?1, 1, length(term)), substr(?1, -length(term)))"
        " OR ?1 IN (substr(term, 1, length(?1)), substr(term, -length(?1)))) LIMIT 2"
    )
    for first, last, shortest in _COMPOUNDING:
        if first <= word < last and len(word) >= shortest:
            return [term for (term,) in db.execute(query, (word, first, last, shortest))]
    return []
