"""Secrets that a name announces: in a setting, a header, a long option, a call or a sentence.

The more surely the name means a secret, and the syntax a literal, the less the value has to show.
"""

from __future__ import annotations

import re

from lingxi_hooks.credentials import Span, values
from lingxi_hooks.redact import STEMS

# What a name says of its value.
_NOTHING, _PERHAPS, _TOKEN, _PASSWORD = range(4)

_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_PASSWORD_NAME = (
    r"(?:pass ?(?:word|wd|phrase|code|wort)|secret|(?:^| |require|ssh|store|key|db)pass|pwd?|psk"
    r"|(?:api|access|secret|private|account|master|signing|encryption|license) ?key)$"
)
_TOKEN_NAME = r"(?:token|auth|authorization|bearer|credentials?|creds)$"
_PERHAPS_NAME = r"key\b|secret|password|token|\b(?:auth|cookie|session|sig|signature|salt)(?:id)?\b"
_QUALIFIER = r"(?: (?:\d+|base|value|prod|production|staging|dev|test|new|old|confirmation))+$"

_CLOSE = r"""(?:\\?["'`]|\*\*)?\]?"""
_SCHEME = r"(?:(?i:bearer|basic|token|bot|api-?key|oauth|ssws|key) +)"
_ASSIGNS = (
    rf"{_CLOSE}(?:: ?[\w&<>\[\]]{{3,20}}(?= = )| string(?= = ))?"
    r"[ \t]{0,60}(?:=>|[:?=!]?==?|[:：]|\|\||\?\?)(?:\*\*)?[ \t]{0,60}(?:[|>]-?\n\s{1,60})?"
)
_HOLDS = rf"""(?:>(?:<!\[CDATA\[)?|{_CLOSE},?\s{{1,60}}["']?(?i:value)["']? ?[:=] ?)"""
_PASSES = r"""(?:\(|["']\)? ?(?:,|\|\||\?\?|or) ?| (?i:by) )(?=["'])"""
_PAIRS = r""" ?[=:]? ?[(\[]{1,2}["'][^"'\n]{1,80}["'], ?(?=["'])"""
_LINKS = ("is", "was", "to", "be", "now", "as", "是", "为", "成")


def find(text: str, lowered: str) -> list[Span]:
    spans = []
    for start, end in _names(lowered):
        name = text[start:end]
        if span := _value_of(name, text, start, end):
            spans.append(_to_its_end(span, text, spans))
    return spans


def _names(lowered: str) -> list[Span]:
    names = set()
    for stem in STEMS:
        at = lowered.find(stem)
        while at >= 0:
            start, end = at, at + len(stem)
            if stem.isascii():
                before, after = lowered[max(0, at - 60) : at], lowered[end : end + 40]
                start -= len(before) - len(before.rstrip(_LETTERS))
                end += len(after[: len(after) - len(after.lstrip(_LETTERS))].rstrip("."))
            names.add((start, end))
            at = lowered.find(stem, end)
    return sorted(names)


def _to_its_end(span: Span, text: str, earlier: list[Span]) -> Span:
    """A value is read only so far, and the rest of a very long one is secret too."""
    start, end = span
    if end - start < 390 or (earlier and earlier[-1][1] >= end):
        return span
    rest = re.compile(r"[\w+/=.%-]*").match(text, end)
    return start, rest.end() if rest else end


def _meaning(name: str, before: str) -> int:
    if not name.isascii():
        return _PASSWORD
    if name.lower() == "key":
        name = f"{before} key"
    words = re.sub(_QUALIFIER, "", " ".join(values.pieces(name)).lower())
    if name in ("PWD", "OLDPWD") or words.endswith(("public key", "pub key")):
        return _NOTHING
    if words == "identified" or re.search(_PASSWORD_NAME, words):
        return _TOKEN if name in ("pass", "PASS", "Pass") else _PASSWORD
    if re.search(_TOKEN_NAME, words):
        return _TOKEN
    return _PERHAPS if re.search(_PERHAPS_NAME, words) or _is_a_login(name) else _NOTHING


def _is_a_login(name: str) -> bool:
    return bool(re.search(r"(?i)(?:auth|authenticate|log ?in|credentials?|creds)$", name))


def _value_of(name: str, text: str, start: int, end: int) -> Span | None:
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    meaning = _meaning(name, before[-12:])
    if meaning == _NOTHING:
        return None
    if _is_a_login(name) and (pair := re.compile(_PAIRS).match(text, end)):
        return _judged(name, _PASSWORD, text, pair.end(), is_literal=False)
    if holds := re.compile(_HOLDS).match(text, end):
        is_tag = before.endswith("<") and "</" in text[end : end + 400]
        if is_tag or not holds[0].startswith(">"):
            return _judged(name, meaning, text, holds.end(), is_literal=True)
    if assigns := re.compile(_ASSIGNS).match(text, end):
        return _assigned(name, meaning, before, assigns)
    if passes := re.compile(_PASSES).match(text, end):
        # In a list of names, or as a prompt, the next text is no value.
        is_a_value = passes[0].lower() == " by " or re.search(r"(?:^|\.)(?:set|with)", name)
        return _judged(name, meaning if is_a_value else min(meaning, _TOKEN), text, passes.end())
    if name.startswith("-") and text[end : end + 1] == " ":
        after = text[end + 1 : end + 200]
        is_a_command = " -" in before or re.match(r"\S+(?: -|$)", after)
        if after.startswith("-"):
            return None
        return _judged(name, meaning, text, end + 1, is_literal=bool(is_a_command))
    return _in_a_sentence(name, meaning, text, end)


def _assigned(name: str, meaning: int, before: str, assigns: re.Match[str]) -> Span | None:
    text, at = assigns.string, assigns.end()
    if scheme := re.compile(rf"""\\?["'`]?{_SCHEME}""").match(text, at):
        return _judged(name, min(meaning, _TOKEN), text, scheme.end(), is_literal=True)
    is_tight = assigns[0] == "="
    in_a_list = before.endswith((";", "?", "&"))
    is_alone = not before.strip(" \t-") and re.compile(r"[a-z-]{7,80}\r?(?:\n|$)").match(text, at)
    is_literal = is_tight and (name.isupper() or name.startswith("-") or in_a_list or not before)
    if span := _judged(name, meaning, text, at, is_literal=bool(is_literal or is_alone)):
        return span
    return _in_a_sentence(name, meaning, text, at - 1) if _is_a_login(name) else None


def _judged(name: str, meaning: int, text: str, at: int, is_literal: bool = False) -> Span | None:
    """`is_literal` says that the syntax has no variables, so a bare word is itself the value."""
    (start, end), is_quoted = values.read(text, at)
    value = text[start:end]
    if values.is_stand_in(value) or (not is_quoted and values.is_expression(value)):
        return None
    if meaning == _PERHAPS:
        is_secret = values.is_opaque(value) and not re.search(r"(?i)(?:id|sha|hash)$", name[-4:])
        is_secret = is_secret or (values.is_opaque(value) and "sess" in name.lower())
    elif _only_names_it(name, value):
        is_secret = False
    elif meaning == _TOKEN:
        is_long_word = len(value) >= 12 and value.isalpha() and (is_quoted or is_literal)
        is_secret = (is_long_word and value.islower()) or _is_a_token(value)
    elif is_quoted:
        is_secret = not _is_a_message(value)
    else:
        is_secret = is_literal or values.is_odd(value) or (value.isdigit() and len(value) >= 6)
    return (start, end) if is_secret else None


def _is_a_token(value: str) -> bool:
    is_one_word = len(value) >= 8 and " " not in value
    return values.is_opaque(value) or (is_one_word and values.is_odd(value))


def _only_names_it(name: str, value: str) -> bool:
    """As in `password=new_password2`, or `API_KEY = "x-api-key"`."""
    if re.search(r"[^\w .:-]|\d\d|\d[A-Za-z]", value):
        return False
    words = [word.lower() for word in values.pieces(value) if not word.isdigit()]
    if not words or values.is_generated(value):
        return False
    is_a_variable = value.isupper() and "_" in value
    return is_a_variable or (len(words[-1]) > 1 and name.lower().endswith(words[-1]))


def _is_a_message(value: str) -> bool:
    """Text for people, or the code between two strings."""
    if value != value.strip() or not value.isascii():
        return not re.search(r"\d", value)
    is_about_one = any(stem in value.lower() for stem in STEMS)
    return " " in value and (is_about_one or value[0].isupper()) and not re.search(r"\w\d", value)


def _in_a_sentence(name: str, meaning: int, text: str, at: int) -> Span | None:
    """The first of the next few words that could be a secret."""
    clause = re.split(r"\n|[.?;] |。", text[at : at + 100], maxsplit=1)[0]
    if name.isascii() and clause[:1].isascii() and clause[:1] not in (" ", "\t"):
        return None
    last = ""
    for number, word in enumerate(re.finditer(r"[!-~]+|[^\s!-~：]+", clause)):
        if number > 6:
            break
        (start, end), is_quoted = values.read(text, at + word.start())
        value = text[start:end]
        is_named = not number or last.rstrip(":").lower() in _LINKS or last.endswith(_LINKS[-3:])
        is_named = is_named or last.endswith(":")
        follows_a_user, last = last == "/", word[0]
        if values.is_stand_in(value) or _only_names_it(name, value):
            continue
        if values.is_expression(value) and not (is_quoted and is_named):
            continue
        if follows_a_user and _is_a_login(name) and values.is_odd(value):
            return start, end
        if meaning == _PASSWORD and is_named:
            is_in_sql = is_quoted and not number and name == "PASSWORD"
            if is_in_sql or (values.is_odd(value) and " " not in value):
                return start, end
        if _stands_out(name, meaning, value, is_named):
            return start, end
    return None


def _stands_out(name: str, meaning: int, value: str, is_named: bool) -> bool:
    if "=" in value.rstrip("="):
        return False  # another setting, which its own name decides
    if values.is_opaque(value):
        return is_named or (meaning >= _TOKEN and not re.fullmatch(r"[\da-f]{40}", value))
    if meaning == _PASSWORD or (meaning == _TOKEN and is_named):
        return values.is_strong(value)
    return _is_a_login(name) and values.is_strong(value) and not value.isalnum()
