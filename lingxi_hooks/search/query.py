"""A request as the ranker sees it: its weighted terms, and its paths."""

from __future__ import annotations

import json
import math
from itertools import pairwise

from lingxi_hooks.search.index import Index
from lingxi_hooks.search.terms import STOP_WORDS, Analyzer, split_elisions, words
from lingxi_hooks.search.turn import TYPED_LINES, wordings

USUAL_SIZE = 50
"""Weights are scaled to a store of this size, so a score means the same among 1 note or 1,000."""

# Per paragraph of common.txt, after "not listed": the weight of a word, and how many notes of 50
# would hold it.
_COMMONNESS = ((1.0, 0.0), (0.6, 10.0), (0.85, 4.0), (1.0, 1.0), (0.7, 3.0))
_COUNTER = 0.15
_MOST_ON_A_FILE = 4
_FIRST_TERMS, _LAST_TERMS, _MOST_PATHS, _MOST_TYPOS = 50, 20, 8, 6
_PUNCTUATION = str.maketrans(dict.fromkeys("\"'`,;:<>{}=，。：；、“”", " "))
# Stems of the talk that goes with any work.
_SHOP_TALK = frozenset(
    """
    commit push pull pr branch merg main review comment test fix ci check plan phase todo issu
    ticket draft run build local manual bug session agent github address resolv
    """.split()  # noqa: SIM905
)


class Query:
    def __init__(self, index: Index, analyzer: Analyzer, text: str, root: str) -> None:
        if len(text) >= 4000:
            text = f"{text[:2800]} {text[-1200:]}"
        self.example_of = _example_of(index, text)
        text = text.replace(root + "/", "")
        self.has_paste = text.count("\n") > TYPED_LINES
        sequence = _terms(index, analyzer, text)
        if self.has_paste:
            sequence = [term for term in sequence if not term.isdigit()]
        terms = list(dict.fromkeys(sequence))
        if len(terms) > _FIRST_TERMS + _LAST_TERMS:
            # Around a paste, people write at the start and the end.
            terms = terms[:_FIRST_TERMS] + terms[-_LAST_TERMS:]
        known = _look_up(index, terms)
        strange = [
            term for term in terms if term not in known and len(term) >= 5 and term.isascii()
        ]
        mended = {term: word for term in strange[:_MOST_TYPOS] if (word := _mend(index, term))}
        if mended:
            known |= _look_up(index, list(mended.values()))
            sequence = [mended.get(term, term) for term in sequence]
            terms = [mended.get(term, term) for term in terms]

        size = index.summary.size
        self.weights = {term: _weight(size, *known.get(term, (0, 0))) for term in terms}
        # "Do 2 and 3" points at a list in the conversation, whereas 404 is a word.
        self.weights |= {term: _COUNTER for term in terms if len(term) < 3 and term.isdigit()}
        self.shop_talk = _SHOP_TALK.intersection(terms)
        self.length = math.hypot(*self.weights.values()) or 1.0
        self.pairs = set(pairwise(sequence))
        # A word that most of a large store holds finds nothing, and is what makes a search slow.
        present = [term for term in self.weights if known.get(term, (0, 0))[0]]
        telling = [term for term in present if known[term][0] <= max(size // 10, 100)]
        self.searched = telling or present[:3]
        self.paths = _paths(text)
        coverings = [index.covering(path) for path in self.paths]
        self.covered = {row for covering in coverings for row in covering}
        # A file that many notes cover singles out none, and they all come when it is opened.
        uncrowded = [covering for covering in coverings if len(covering) <= _MOST_ON_A_FILE]
        self.placed = {row for covering in uncrowded for row in covering if covering[row]}
        """The rows of notes whose glob names the file or its folder. `*.go` matches too much."""
        self.names_a_folder = any("/" in path for path in self.paths)
        self.asks = "?" in text and not self.has_paste


def _terms(index: Index, analyzer: Analyzer, text: str) -> list[str]:
    """English among English notes, the usual case, is spared the import of other languages."""
    if text.isascii():
        kept = [word[:40] for word in words(split_elisions(text)) if word not in STOP_WORDS]
        query = (
            "SELECT 1 FROM languages UNION ALL SELECT 1 FROM function_words"
            " WHERE is_clue AND word IN (SELECT value FROM json_each(?)) LIMIT 1"
        )
        if not index.db.execute(query, (json.dumps(kept),)).fetchone():
            return analyzer.stems(kept)
    from lingxi_hooks.search.languages import request_terms

    return request_terms(index.db, analyzer, text)


def _example_of(index: Index, text: str) -> set[int]:
    """The rows of the notes that have this very request among their examples."""
    query = "SELECT row FROM requests WHERE wording IN (SELECT value FROM json_each(?))"
    return {row for (row,) in index.db.execute(query, (json.dumps(wordings(text)),))}


def _look_up(index: Index, terms: list[str]) -> dict[str, tuple[int, int]]:
    """Per term that the index knows: how many notes hold it, and its paragraph in common.txt."""
    query = "SELECT term, notes, common FROM terms WHERE term IN (SELECT value FROM json_each(?))"
    return {
        term: (notes, common)
        for term, notes, common in index.db.execute(query, (json.dumps(terms),))
    }


def _weight(size: int, notes: int, common: int) -> float:
    """Inverse document frequency. A small store says little, so imagined notes fill it up."""
    factor, usual = _COMMONNESS[common]
    imagined = usual * max(1 - size / USUAL_SIZE, 0.4)
    size = max(size, USUAL_SIZE)
    rarity = math.log((size + 11) / (notes + imagined + 0.5)) / math.log(2 * size + 22)
    return factor * rarity


def _mend(index: Index, term: str) -> str:
    """The notes' word that this one becomes by swapping two letters, or adding or dropping one."""
    guesses = set()
    for at in range(1, len(term) - 1):
        guesses.add(term[:at] + term[at + 1] + term[at] + term[at + 2 :])
    for at in range(1, len(term)):
        if term[at] == term[at - 1]:
            guesses.add(_without(term, at))
    query = (
        "SELECT term FROM terms WHERE term > ?1 AND term < ?1 || '~' "
        "AND notes AND length(term) BETWEEN ?2 AND ?3"
    )
    for (word,) in index.db.execute(query, (term[:2], len(term) - 1, len(term) + 1)):
        if word in guesses or _lacks_a_letter(term, word):
            return str(word)
    return ""


def _lacks_a_letter(term: str, word: str) -> bool:
    return len(word) > len(term) and any(_without(word, at) == term for at in range(2, len(term)))


def _without(word: str, at: int) -> str:
    return word[:at] + word[at + 1 :]


def _paths(text: str) -> list[str]:
    words = (
        word.strip("()@.?!").removeprefix("/") for word in text.translate(_PUNCTUATION).split()
    )
    paths = (word[:300] for word in words if "/" in word or "." in word or word.endswith("file"))
    return sorted(dict.fromkeys(paths), key=lambda path: "/" not in path)[:_MOST_PATHS]
