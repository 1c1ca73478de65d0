"""What a rule asks for and rules out, as far as its words show."""

import re
from typing import NamedTuple

from lingxi_hooks.search.terms import Analyzer, words

_CLAUSES = re.compile(r"[,;:(，；。：]|\.(?:\s|$)|\b(?:but|because|since)\b")
_PLAIN_NEGATION = r"\b(?:never|do not|not|don['’]?t|avoid)\b|不要|禁止|不能|不用|避免"
_NEGATION = re.compile(
    rf"(?i){_PLAIN_NEGATION}|\b(?:no|instead of|rather than|over|stop|without)\b|别"
)
_FILLER = re.compile(r"(?i)\b(?:always|use|using|prefer|we|ever|must|should)\b|一律|必须|使用")
_NAMES_A_CHOICE = re.compile(r"(?i)^\W*(?:always |we )?(?:use|prefer)\b|\b(?:with|using|as) \S+$")
_LONGEST = 1000


class Stance(NamedTuple):
    asked: list[str]
    ruled_out: list[list[str]]
    """The terms of each thing that it rules out."""
    names_a_choice: bool
    sequence: list[str]
    """Its words in order, without negations and filler."""
    negations: int
    plain_negations: int
    """Those that negate wherever they stand, unlike "over" or "without"."""

    @classmethod
    def of(cls, analyzer: Analyzer, rule: str) -> "Stance":
        rule = rule[:_LONGEST]
        asked: set[str] = set()
        ruled_out = []
        for clause in _CLAUSES.split(rule):
            parts = [analyzer.terms(_FILLER.sub(" ", part)) for part in _NEGATION.split(clause)]
            asked.update(parts[0])
            ruled_out += [sorted(set(terms)) for terms in parts[1:] if terms]
        return cls(
            asked=sorted(asked),
            ruled_out=ruled_out,
            names_a_choice=bool(_NAMES_A_CHOICE.search(rule)),
            sequence=words(_FILLER.sub(" ", _NEGATION.sub(" ", rule))),
            negations=len(_NEGATION.findall(rule)),
            plain_negations=len(re.findall(_PLAIN_NEGATION, rule, re.IGNORECASE)),
        )

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.asked).union(*self.ruled_out)

    def rules_out(self, other: "Stance") -> bool:
        """Whether it rules out something that the other asks for."""
        wanted, own = set(other.asked), set(self.asked)
        for terms in map(set, self.ruled_out):
            if wanted and (terms <= wanted or wanted <= terms) and not terms <= own:
                return True
        return False

    def is_opposite_of(self, other: "Stance") -> bool:
        """The same sentence with one negation more, or with what is negated changed round."""
        if sorted(self.sequence) != sorted(other.sequence):
            return False
        if self.negations == other.negations == 1:
            return self.rules_out(other) and other.rules_out(self)
        is_negated_once = self.negations + other.negations == 1
        is_plain = self.plain_negations + other.plain_negations == 1
        return is_negated_once and is_plain and self.sequence == other.sequence

    def differs_in_one_choice(self, other: "Stance") -> bool:
        ours, theirs = self.terms, other.terms
        differing = ours ^ theirs
        return (
            self.names_a_choice
            and other.names_a_choice
            and len(ours) == len(theirs) > 1
            and len(differing) == 2
            and differing <= {*self.asked, *other.asked}
        )
