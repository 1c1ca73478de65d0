"""Texts drawn from a pattern: those that a match must hold, and those that make it backtrack."""

import re
from collections.abc import Iterator

from lingxi_hooks.memory.pattern_tree import (
    USUAL_CHARACTERS,
    Character,
    Group,
    Node,
    Repeat,
    UnknownSyntaxError,
    Wildcard,
    parse,
)

_PUMPED = 250
# Where case is ignored, `re` also takes these for the letter: the dotless i, the dotted capital I
# and the long s. They are given as `str.lower` leaves them.
_ODD_FORMS = {"i": ["\u0131", "i\u0307"], "s": ["\u017f"]}

Run = list[Character]


def literals_and_probes(compiled: re.Pattern[str]) -> tuple[list[str], list[str]]:
    """Without a literal, no text may be ruled out."""
    try:
        tree = parse(compiled)
    except UnknownSyntaxError:
        characters = dict.fromkeys(USUAL_CHARACTERS + compiled.pattern)
        return [], [_pumped(character) for character in characters]
    literals = [text for run in _required([tree]) for text in _spellings(run)]
    return list(dict.fromkeys(literals)), list(dict.fromkeys(_probes([tree], "")))


def _required(nodes: list[Node]) -> list[Run]:
    """Runs of which every match holds one; of all such choices, that with the longest runs."""
    choices: list[list[Run]] = []
    run: Run = []
    for node in _flattened(nodes):
        if isinstance(node, Character) and _has_known_lower_case(node):
            run.append(node)
        else:
            choices += [[run], _required_inside(node)]
            run = []
    choices.append([run])
    usable = [runs for runs in choices if runs and all(runs)]
    return max(usable, key=lambda runs: min(map(len, runs)), default=[])


def _required_inside(node: Node) -> list[Run]:
    if isinstance(node, Repeat) and node.least > 0:
        return _required([node.item])
    if isinstance(node, Group) and not node.is_negative:
        per_branch = [_required(branch) for branch in node.branches]
        if all(per_branch):
            return [run for runs in per_branch for run in runs]
    return []


def _flattened(nodes: list[Node]) -> Iterator[Node]:
    """Parentheses that offer no choice do not interrupt a run."""
    for node in nodes:
        if isinstance(node, Group) and len(node.branches) == 1 and not node.looks_around:
            yield from _flattened(node.branches[0])
        else:
            yield node


def _has_known_lower_case(character: Character) -> bool:
    text = character.text
    if text == "\N{GREEK CAPITAL LETTER SIGMA}":  # it has another one at the end of a word
        return False
    if "\ud800" <= text <= "\udfff":  # the index cannot store half a surrogate pair
        return False
    if character.ignores_case and not text.isascii():
        return text.lower() == text.upper()
    return True


def _spellings(run: Run) -> list[str]:
    """The run in lower case, and the odd letters that could stand in a match without it."""
    spellings = ["".join(character.text.lower() for character in run)]
    for character in run:
        if character.ignores_case:
            spellings += _ODD_FORMS.get(character.text.lower(), [])
    return spellings


def _sample(node: Node) -> str:
    """A short text that is likely to match."""
    if isinstance(node, Character):
        return node.text
    if isinstance(node, Wildcard):
        return node.sample
    if isinstance(node, Repeat):
        return _sample(node.item)
    if node.looks_around:
        return ""
    return "".join(map(_sample, node.branches[0]))


def _probes(nodes: list[Node], lead: str) -> Iterator[str]:
    """Per repetition: a text that reaches it, feeds it, and then fails."""
    for node in nodes:
        if isinstance(node, Repeat):
            if node.most is None or node.most > 1:
                yield lead + _pumped(_sample(node.item))
            yield from _probes([node.item], lead)
        elif isinstance(node, Group):
            for branch in node.branches:
                yield from _probes(branch, lead)
        lead += _sample(node)


def _pumped(text: str) -> str:
    return text[:8] * _PUMPED + "\0"
