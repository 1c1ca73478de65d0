import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.pattern_tree import parse
from lingxi_hooks.memory.patterns import required_literals

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")

LONG_S, DOTLESS_I, DOTTED_I, KELVIN = "\u017f", "\u0131", "\u0130", "\u212a"
SIGMAS = "\u03a3\u03c3\u03c2"
# Pieces of patterns, each with texts that it may match.
ATOMS = {
    **{character: [character, character.upper()] for character in "ab1,}]{é密"},
    "s": ["s", "S", LONG_S],
    "I": ["I", "i", DOTLESS_I, DOTTED_I],
    "k": ["k", KELVIN],
    **{sigma: list(SIGMAS) for sigma in SIGMAS},
    **{filler: [filler, ""] for filler in (" ", "\n", "#", "#b\n", "#\\\nb\n")},
    **{empty: [""] for empty in ("^", "$", r"\b", r"\B", r"\Z", "(?#a)", r"(?#\)a)")},
    **{a: ["a", "A"] for a in (r"\x61", r"\141", r"\u0041", r"\N{LATIN SMALL LETTER A}", "[a]")},
    **{wide: ["a", "b", "]"] for wide in (".", r"\w", "[]a]", "[^]b]", r"[a\]]", "[a-b]", "[(|a]")},
    **{reference: ["a", "b", ""] for reference in (r"\1", "(?P=n)")},
    r"\.": ["."],
    r"\ ": [" "],
    r"\\": ["\\"],
    "[ ]": [" "],
    "[#]": ["#"],
    r"[\b]": ["\b"],
    r"[\1]": ["\1"],
    r"\01": ["\1"],
    "{}": ["{}"],
    "{1, 2}": ["{1, 2}", "{1,2}"],
}
OPENINGS = ["(", "(?:", "(?P<n>", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?(1)"]
OPENINGS += ["(?i:", "(?-i:", "(?x:", "(?-x:", "(?a:", "(?s-x:"]
QUANTIFIERS = ["*", "+", "?", "*?", "++", "?+", "{2}", "{0}", "{,3}", "{,}", "{1,}?", " ?"]


def generate(chance, depth=0):
    """A pattern, which may be invalid, and texts that stand a chance of matching it."""
    pattern, texts = "", [""] * 12
    for _ in range(chance.randint(1, 4)):
        if depth < 2 and chance.random() < 0.25:
            piece, fitting = generate(chance, depth + 1)
            if chance.random() < 0.5:
                other, more = generate(chance, depth + 1)
                piece, fitting = f"{piece}|{other}", fitting + more
            piece, fitting = f"{chance.choice(OPENINGS)}{piece})", [*fitting, "", ""]
        else:
            piece, fitting = chance.choice(list(ATOMS.items()))
        times = [1]
        if chance.random() < 0.25:
            piece, times = piece + chance.choice(QUANTIFIERS), [0, 1, 2]
        pattern += piece
        texts = [text + chance.choice(fitting) * chance.choice(times) for text in texts]
    return pattern, texts


def valid_patterns(seed, attempts):
    chance = random.Random(seed)
    for _ in range(attempts):
        pattern, texts = generate(chance)
        try:
            yield re.compile(chance.choice(["", "", "(?i)", "(?x)", "(?xi)"]) + pattern), texts
        except re.error:
            continue


@pytest.mark.parametrize("seed", range(3))
def test_the_literals_never_rule_out_a_match(seed):
    tried = 0
    for compiled, texts in valid_patterns(seed, 600):
        try:
            literals = required_literals(compiled.pattern)
        except LingxiError:
            continue
        for text in filter(compiled.search, texts):
            assert any(literal in text.lower() for literal in literals), (compiled, text)
            if literals != [""]:
                tried += 1
    assert tried > 1000


def test_every_valid_pattern_is_understood():
    for compiled, _ in valid_patterns(3, 1500):
        assert parse(compiled).branches


@pytest.mark.parametrize(
    ("pattern", "literals"),
    [
        (r"\bFloat\(", ["float("]),
        (r"(?:pip|conda) +\w", ["pip", "conda"]),
        (r"foo|\d", [""]),
        (r"colou?r", ["colo"]),
        (r"a(?P<n>bc)[.]d", ["abc.d"]),
        (r"[]abc]x", ["x"]),
        (r"[^]abc]x", ["x"]),
        (r"xy(?:long){,3}", ["xy"]),
        (r"a{b}{}{1, 2}", ["a{b}{}{1, 2}"]),
        (r"\101\x42\u0043\N{DIGIT ONE}\t", ["abc1\t"]),
        (r"(a)\1bc", ["bc"]),
        (r"(a)?(?(1)long)xy", ["xy"]),
        (r"(a)?(?(1)yes|no)", ["yes", "no"]),
        (r"(?>abc)++d", ["abc"]),
        (r"(?!long)x(?=ab)", ["ab"]),
        (r"abc(?#note)?", ["ab"]),
        ("(?x) a b \\  c  # note\n d ?", ["ab c"]),
        ("(?x: a b ) c", ["ab c"]),
        (r"(?i)TODO|密码", ["todo", "密码"]),
        (r"(?i)select", ["select", LONG_S]),
        (r"ab\ud800c", ["ab"]),
    ],
)
def test_the_literals_are_the_longest_that_a_match_needs(pattern, literals):
    assert required_literals(pattern) == literals


def test_every_realistic_check_has_literals():
    lines = (Path(__file__).parents[1] / "deliver/checks.jsonl").read_text("utf-8").splitlines()
    assert all(all(required_literals(json.loads(line)["forbid"])) for line in lines)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("a(", "not a valid regular expression"),
        ("a{99999999999}", "not a valid regular expression"),
        ("a" * 501, "longer than 500"),
        ("\bword", "backspace"),
        ("a|", "matches every line"),
        (r"(a+)+$", "very long"),
        (r"key=(\w+\s?)*;", "very long"),
        (r"x|(?=(\d+)*;)", "very long"),
        (r"(?x) go \s ( [b-z] + ) {2,} ;", "very long"),
        (r"([^a]+)+;", "very long"),
        (r"(x)(?(1)(b+)+;)", "very long"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_reason(pattern, message):
    with pytest.raises(LingxiError, match=message):
        required_literals(pattern)


def test_a_pattern_that_is_not_understood_rules_nothing_out_and_is_still_probed():
    def nested(pattern):
        return "(" * 60 + pattern + ")" * 60

    assert required_literals(nested("word")) == [""]
    with pytest.raises(LingxiError, match="very long"):
        required_literals(nested("(z+)+;"))


def test_the_parser_is_not_imported_until_a_pattern_is_vetted():
    code = "import sys, lingxi_hooks.memory.patterns; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lingxi_hooks.memory.pattern_tree" not in modules
