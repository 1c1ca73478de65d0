"""What a rule asks for and rules out, as far as its words show."""

import re
from typing import NamedTuple

from lingxi_hooks.search.terms import Analyzer, words

_CLAUSES = re.compile(r"[,;:(，；。：]|\.(?:\s|$)|\b(?:but|because|since)\b")
_PLAIN_NEGATION = r"\b(?:never|do not|not|don['’]?t|avoid)\b|不要|禁止|不能|不用|避免"
_NEGATION = re.compile(
    rf"(?i){_PLAIN_NEGATION}|\b(?:no|instead of|rather than|over|stop|without)\b|别"
)
_SENTENCES = re.compile(r"[;；。]|\.(?:\s|$)|[,:] (?=use\b)")
_GETS_RID = re.compile(
    r"(?i)\b(?:(?:replace|remove|migrate|deprecate)[ds]?|drop(?:ped)?|banned|forbidden|no longer"
    r"|(?:not|never) (?:be|allowed)|(?:away|move|switch) from)\b|代替|取代|替换|弃用"
)
_FILLER = re.compile(r"(?i)\b(?:always|use|using|prefer|we|ever|must|should)\b|一律|必须|使用")
_CHOOSES = r"^\W*(?:always |we )?(?:use|prefer)\b"
_NAMES_A_CHOICE = re.compile(rf"(?i){_CHOOSES}|\b(?:with|using|as) \S+$")
# After an aside between two commas, the statement is still to come.
_AFTER_A_STATEMENT = re.compile(
    r"(?i)[;；。]|(?<=\w\w\w)\. |, (?:never|not|because|instead of|rather than) (?![^.;]*,)"
)
_LONGEST = 1000


class Stance(NamedTuple):
    text: str
    asked: list[str]
    ruled_out: list[list[str]]
    """The terms of each thing that it rules out."""
    names_a_choice: bool

    @classmethod
    def of(cls, analyzer: Analyzer, rule: str) -> "Stance":
        rule = rule[:_LONGEST]
        asking, negated = _parts(rule)
        asked = analyzer.terms(_FILLER.sub(" ", " ".join(asking)))
        ruled_out = [analyzer.terms(_FILLER.sub(" ", part)) for part in negated]
        return cls(
            text=rule,
            asked=sorted(set(asked)),
            ruled_out=[sorted(set(terms)) for terms in ruled_out if terms],
            names_a_choice=bool(_NAMES_A_CHOICE.search(rule)),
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
        """The same sentence with one negation more, or with two choices changed round."""
        negations = [_NEGATION.findall(text) for text in (self.text, other.text)]
        if [len(found) for found in negations] == [1, 1]:
            return _is_a_swap(self.text, other.text)
        if len(both := negations[0] + negations[1]) != 1:
            return False
        # "Over" and "without" do not negate wherever they stand.
        is_plain = re.fullmatch(_PLAIN_NEGATION, both[0], re.IGNORECASE)
        ours, theirs = (_words(_NEGATION.split(text)) for text in (self.text, other.text))
        return bool(is_plain) and ours == theirs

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

    def phrases(self) -> list[str]:
        """What it asks for, from each word on: any of them may be a command, or a line of code."""
        found = []
        for part in _parts(self.text)[0]:
            spelled = part.replace("`", "").split()
            found += [" ".join(spelled[at:]) + " " for at in range(len(spelled))]
        return found

    def choices(self) -> list[str]:
        """The phrases that it says to use."""
        parts = (re.split(_CHOOSES, part, flags=re.IGNORECASE) for part in _parts(self.text)[0])
        return [split[1].replace("`", "").strip() + " " for split in parts if len(split) > 1]


def is_respelled_swap(one: str, other: str) -> bool:
    """Of two rules in the same wording: whether they exchange, say, `-d` and `-D`."""
    return one != other and sorted(one) == sorted(other) and bool(_NEGATION.search(one))


def asking(rule: str) -> str:
    """What the rule surely asks for. A negation may cover a list, so it holds to the full stop."""
    sentences = [one for one in _SENTENCES.split(rule) if not _GETS_RID.search(one)]
    return " ".join(_NEGATION.split(sentence)[0] for sentence in sentences)


def first_statement(rule: str) -> str:
    """The rule up to its reason, its rejected alternative or its second sentence."""
    return _AFTER_A_STATEMENT.split(rule, maxsplit=1)[0]


def names_what_is_ruled_out(title: str, rule: str) -> bool:
    """Whether the title, as "Force-push to main" may, reads as the opposite of its rule."""
    if _NEGATION.search(title) or _GETS_RID.search(title):
        return False
    ruled_out = set(words(rule)) - set(words(asking(rule)))
    named = set(words(title))
    return len(named & ruled_out) * 2 >= len(named)


def _parts(rule: str) -> tuple[list[str], list[str]]:
    """The stretches that ask for something, and those that follow a negation."""
    asking, negated = [], []
    for clause in _CLAUSES.split(rule):
        first, *rest = _NEGATION.split(clause)
        asking.append(first)
        negated += rest
    return asking, negated


def _words(parts: list[str]) -> list[str]:
    return words(_FILLER.sub(" ", " ".join(parts)))


def _is_a_swap(one: str, other: str) -> bool:
    (asked, negated), (asked_back, negated_back) = (map(_words, _parts(t)) for t in (one, other))
    chosen, chosen_back, after_chosen = _difference(asked, asked_back)
    dropped, dropped_back, after_dropped = _difference(negated, negated_back)
    if not chosen or not dropped or (chosen, chosen_back) != (dropped_back, dropped):
        return False
    # Otherwise it may be the subject that differs: "the frontend imports this, never the backend".
    return after_chosen in ([], after_dropped) or bool(re.match(_CHOOSES, one, re.IGNORECASE))


def _difference(one: list[str], other: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Each without the words that both begin or end with; and those that both end with."""
    start = _alike(one, other)
    one, other = one[start:], other[start:]
    end = _alike(one[::-1], other[::-1])
    return one[: len(one) - end], other[: len(other) - end], one[len(one) - end :]


def _alike(one: list[str], other: list[str]) -> int:
    """How many words both begin with."""
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))
