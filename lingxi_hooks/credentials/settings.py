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
    r"(?:pass ?(?:word|wd|phrase|code|wort|e)|secret|(?:^| |require|ssh|store|key|db)pass|pwd?|psk"
    r"|(?:api|access|secret|private|account|master|signing|encryption|license) ?key)$"
)
_TOKEN_NAME = r"(?:token|auth|authorization|bearer|credentials?|creds|\bpat)$"
_PERHAPS_NAME = r"key\b|secret|password|token|\b(?:auth|cookie|session|sig|signature|salt)(?:id)?\b"
_NO_SECRET_KEY = r"(?:pub|public|cache|primary|foreign|idempotency|partition|sort|object) key$"
_QUALIFIER = r"(?: (?:\d+|base|value|prod|production|staging|dev|test|new|old|confirmation))+$"

_CLOSE = r"""(?:\\?["'`]|\*\*)?\]?"""
_SCHEME = r"(?:(?i:bearer|basic|token|bot|api-?key|oauth|ssws|key) +)"
_ASSIGNS = (
    rf"{_CLOSE}(?:: ?[\w&<>\[\]]{{3,20}}(?= = )| string(?= = ))?"
    r"[ \t]{0,60}(?:=>|[:?=!]?==?|[:：]|\|\||\?\?)(?:\*\*)?[ \t]{0,60}(?:[|>]-?\n\s{1,60})?"
)
_ELEMENT = (
    r"""(?:["']?(?: [\w:]{1,30}="[^"\n]{0,200}"){0,3}>|</key>\s{0,60}<string>)(?:<!\[CDATA\[)?"""
    r"(?=[^<\s]{1,400}</)"
)
_HOLDS = rf"""{_ELEMENT}|{_CLOSE}[ ,{{]{{0,3}}\s{{1,60}}["']?(?i:value|default)["']? ?[:=] ?"""
_WRAPPED = r"[\w:.]{1,40}\("
_PASSES = r"""(?:\(|["']\)? ?(?:,|\|\||\?\?|or) ?| (?i:by) )(?=["'])"""
_PAIRS = r""" ?[=:]? ?[(\[]{1,2}[^()\n]{1,160}["'], ?(?=["'][^\n,]{1,100}[)\]])"""
_BEFORE_ITS_NAME = r"(?<!\S)\S+ (?:as|is|for) (?:the|my|our|your|its) (?:\w+ )?$"
_LINKS = ("is", "are", "'s", "was", "to", "be", "now", "as", "=", "|")
_MOST_WORDS = 7


def find(text: str, lowered: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in _names(lowered):
        if spans and spans[-1][0] <= start < spans[-1][1]:
            continue
        if span := _value_of(text[start:end], text, start, end):
            spans.append(_to_its_end(span, text))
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


def _to_its_end(span: Span, text: str) -> Span:
    """A value is read only so far, and the rest of a very long one is secret too."""
    start, end = span
    if end - start < 390:
        return span
    rest = re.compile(r"[\w+/=.%-]*").match(text, end)
    return start, rest.end() if rest else end


def _meaning(name: str, before: str) -> int:
    if not name.isascii():
        return _PASSWORD
    if name.lower() == "key":
        name = f"{before} key"
    words = re.sub(_QUALIFIER, "", " ".join(values.pieces(name)).lower())
    if name in ("PWD", "OLDPWD") or re.search(_NO_SECRET_KEY, words):
        return _NOTHING
    if words == "identified" or re.search(_PASSWORD_NAME, words):
        return _TOKEN if name in ("pass", "PASS", "Pass") else _PASSWORD
    if re.search(_TOKEN_NAME, words):
        return _TOKEN
    return _PERHAPS if re.search(_PERHAPS_NAME, words) or _is_a_login(name) else _NOTHING


def _is_a_login(name: str) -> bool:
    return bool(
        re.search(r"(?i)(?:auth|authenticate|log ?in|credentials?|creds|connect(?:ion)?)$", name)
    )


def _value_of(name: str, text: str, start: int, end: int) -> Span | None:
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    meaning = _meaning(name, before[-12:])
    if meaning == _NOTHING:
        return None
    if _is_a_login(name) and (pair := re.compile(_PAIRS).match(text, end)):
        return _judged(name, _TOKEN if "onnect" in name else _PASSWORD, text, pair.end())
    if holds := re.compile(_HOLDS).match(text, end):
        # An element that only has the name in an attribute may be a label.
        is_sure = ">" not in holds[0] or re.search(r"<(?:\w+:|key>)?$", before)
        meaning = meaning if is_sure else min(meaning, _TOKEN)
        return _judged(name, meaning, text, holds.end(), is_literal=bool(is_sure))
    if assigns := re.compile(_ASSIGNS).match(text, end):
        return _assigned(name, meaning, before, assigns)
    if passes := re.compile(_PASSES).match(text, end):
        # In a list of names, or as a prompt, the next text is no value.
        is_a_value = passes[0].lower() == " by " or re.search(r"(?:^|\.)(?:set|with)", name)
        return _judged(name, meaning if is_a_value else min(meaning, _TOKEN), text, passes.end())
    if name.startswith("-") and text[end : end + 1] == " ":
        after = text[end + 1 : end + 200]
        is_a_command = " -" in before or re.match(r"\S+ -|\S{8,}(?:\n|$)", after)
        if after.startswith("-"):
            return None
        return _judged(name, meaning, text, end + 1, is_literal=bool(is_a_command))
    earlier = re.search(_BEFORE_ITS_NAME, before) if meaning == _PASSWORD else None
    if earlier and (span := _judged(name, _TOKEN, text, start - len(earlier[0]))):
        return span
    return _in_a_sentence(name, meaning, text, end)


def _assigned(name: str, meaning: int, before: str, assigns: re.Match[str]) -> Span | None:
    text, at = assigns.string, assigns.end()
    if scheme := re.compile(rf"""\\?["'`]?{_SCHEME}""").match(text, at):
        return _judged(name, min(meaning, _TOKEN), text, scheme.end(), is_literal=True)
    if wrapped := re.compile(_WRAPPED).match(text, at):
        span, is_quoted = values.read(text, wrapped.end())
        if is_quoted and meaning == _PASSWORD and not text[slice(*span)].isupper():
            return _judged(name, _TOKEN, text, wrapped.end())
    if span := _judged(name, meaning, text, at, _is_literal(name, before, assigns)):
        return span
    is_a_label = ":" in assigns[0] and _is_a_login(name)
    return _in_a_sentence(name, meaning, text, at - 1) if is_a_label else None


def _is_literal(name: str, before: str, assigns: re.Match[str]) -> bool:
    """Whether this is a variable of the environment, an option, a query or a line of settings."""
    if assigns[0] == "=":
        is_code = before.endswith(("(", ", ")) or (before and not before.strip())
        return name.isupper() or not is_code
    is_alone = not before.strip(" \t-") if ":" in assigns[0] else not before
    word = re.compile(r"[a-z-]{7,80}(?=\r?\n|$)").match(assigns.string, assigns.end())
    # A secret may also be an object with a name, as in Kubernetes.
    return bool(is_alone and word and not ("-" in word[0] and name.lower().endswith("secret")))


def _judged(name: str, meaning: int, text: str, at: int, is_literal: bool = False) -> Span | None:
    """`is_literal` says that the syntax has no variables, so a bare word is itself the value."""
    (start, end), is_quoted = values.read(text, at)
    value = text[start:end]
    if values.is_stand_in(value) or (not is_quoted and values.is_expression(value)):
        return None
    if meaning == _PERHAPS:
        is_a_label = re.search(r"(?i)(?:(?:key|token|session)[_-]id|sha|hash)$", name)
        is_secret = values.is_opaque(value) and not is_a_label
    elif _only_names_it(name, value):
        is_secret = False
    elif meaning == _TOKEN:
        is_long_word = len(value) >= 12 and value.isalpha() and (is_quoted or is_literal)
        is_secret = (is_long_word and value.islower()) or _is_a_token(value)
    elif is_quoted:
        is_secret = not _is_a_message(value)
    else:
        is_secret = (
            is_literal or _is_a_password(name, value) or (value.isdigit() and len(value) > 5)
        )
    return (start, end) if is_secret else None


def _is_a_password(name: str, value: str) -> bool:
    is_a_phrase = re.fullmatch(r"[a-z]{4,}(?:-[a-z]{4,}){2,}", value) and "pass" in name.lower()
    return bool(is_a_phrase) or values.is_odd(value)


def _is_a_token(value: str) -> bool:
    is_one_word = len(value) >= 7 and " " not in value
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
    if re.match(r"[a-z_]+(?:\|[a-z_]+(?::\w+)?)+$", value):  # rules for validating one
        return True
    if value != value.strip() or not value.isascii():
        return not re.search(r"\d", value)
    is_about_one = any(stem in value.lower() for stem in STEMS)
    return " " in value and (is_about_one or value[0].isupper()) and not re.search(r"\w\d", value)


def _in_a_sentence(name: str, meaning: int, text: str, at: int) -> Span | None:
    """The first of the next few words that could be a secret."""
    clause = re.split(r"\n|[.?;] |。", text[at : at + 100], maxsplit=1)[0]
    if name.isascii() and clause[:1].isascii() and clause[:1] not in (" ", "\t", "'"):
        return None
    earlier: list[str] = []
    for word in list(re.finditer(r"[!-~]+|[^\s!-~：]+", clause))[:_MOST_WORDS]:
        if span := _in_a_word(name, meaning, text, at + word.start(), earlier):
            return span
        earlier.append(word[0])
    return None


def _in_a_word(name: str, meaning: int, text: str, at: int, earlier: list[str]) -> Span | None:
    (start, end), is_quoted = values.read(text, at)
    value, last = text[start:end], earlier[-1].lower() if earlier else ":"
    is_named = last in _LINKS or last.endswith((":", "是", "为", "成"))
    if values.is_stand_in(value) or _only_names_it(name, value):
        return None
    if values.is_expression(value) and not (is_quoted and is_named):
        return None
    if _is_a_login(name):
        user = re.match(r"[A-Za-z][\w.@]*[:/](?!/)", value)
        if user and is_named and meaning == _TOKEN and values.is_odd(value[user.end() :]):
            return start + user.end(), end
        if last == "/" and len(earlier) > 1 and values.is_odd(value):
            return start, end
    if meaning == _PASSWORD and is_named:
        is_in_sql = is_quoted and not earlier and name == "PASSWORD"
        if is_in_sql or (_is_a_password(name, value) and " " not in value):
            return start, end
    return (start, end) if _stands_out(name, meaning, value, is_named) else None


def _stands_out(name: str, meaning: int, value: str, is_named: bool) -> bool:
    if "=" in value.rstrip("="):
        return False  # another setting, which its own name decides
    if values.is_opaque(value):
        return is_named or (meaning >= _TOKEN and not re.fullmatch(r"[\da-f]{40}", value))
    if meaning >= _TOKEN and is_named:
        return values.is_strong(value) or (
            values.is_odd(value) and bool(re.search(r"\d{3}", value))
        )
    if meaning == _PASSWORD:
        is_a_name = value.isalnum() and not re.search(r"\d\d", value)
        return values.is_generated(value) or (values.is_strong(value) and not is_a_name)
    return _is_a_login(name) and values.is_strong(value) and not value.isalnum()
