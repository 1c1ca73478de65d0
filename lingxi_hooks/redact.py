"""The light pattern set for secrets, cheap enough for a hook."""

from __future__ import annotations

import re

MARK = "[REDACTED]"

_NAMES = (
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "api_key",
    "apikey",
    "api-key",
    "api key",
    "access_key",
    "private_key",
    "accountkey",
    "_pass",
    "密码",
    "密钥",
)
_NAME = "(?:" + "|".join(_NAMES) + ")"
_PREFIXES = (
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "npm_",
    "pypi-",
    "hf_",
    "syt_",
)
_PREFIX = "(?:" + "|".join(_PREFIXES) + ")"
# In prose, a value is told from a word by a digit or a symbol.
_ODD_VALUE = r"(?=[!-~]{0,64}[0-9!@#%^&*+])(?![$<\[{(])([!#-&*+\--:<-_a-~]{6,})(?![\w(])"

# Compiling is what costs, so a pattern is tried only where one of its hints occurs.
# Group 1 is the secret.
_RULES = (
    (
        ("private key",),
        r"(?s)(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]+-----|\Z))",
    ),
    (("://",), r"://[^\s/:@]{0,128}:([^\s/]{1,256})@"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]+)"),
    (("bearer ", "basic "), r"(?i)\b(?:bearer|basic) (?=[\w.~+/-]{0,64}[0-9=])([\w.~+/=-]{12,})"),
    (
        _PREFIXES,
        rf"(?a)(?<![\w-])({_PREFIX}(?=[\w-]{{0,64}}[0-9A-Z]|\w{{20}})[\w-]{{12,}})",
    ),
    (("akia", "asia", "aiza"), r"((?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30,})"),
    (("eyj",), r"(?a)(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (_NAMES, rf"(?i){_NAME}(?:_?key)?[\"']? ?[:=] ?[\"']([^\"'\n$<{{]{{4,200}})[\"']"),
    (
        _NAMES,
        rf"(?i){_NAME}(?:_?key)?=(?![$<\[{{(\\]|(?:none|null|true|false)\b)"
        r"([^\s\"'`,;&()]{4,})(?![\w(])",
    ),
    (_NAMES, rf"(?ai){_NAME}(?:_?key)?(?: ?[:=：是为] ?| is:? | was )[\"'`]?{_ODD_VALUE}"),
    (("password ",), rf"(?ai)password (?:to |for \S{{1,40}} is )?[\"'`]?{_ODD_VALUE}"),
)


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, pattern in _RULES:
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, mask, text)
    if any(len(word) >= 32 for word in text.split()):
        text = re.sub(r"[A-Za-z0-9+/]{32,}={0,2}", _mask_if_random, text)
    return text


def mask(match: re.Match[str]) -> str:
    """The match, with its first group replaced."""
    before = match.string[match.start() : match.start(1)]
    after = match.string[match.end(1) : match.end()]
    return before + MARK + after


def _kind(character: str) -> str:
    if character.isdigit():
        return "digit"
    return "upper" if character.isupper() else "other"


def _mask_if_random(match: re.Match[str]) -> str:
    """Keys switch between digits and both cases far more often than identifiers and paths do."""
    kinds = [_kind(character) for character in match[0][:64]]
    switches = sum(1 for at in range(1, len(kinds)) if kinds[at] != kinds[at - 1])
    is_random = len(set(kinds)) == 3 and switches > 0.45 * len(kinds)
    return MARK if is_random else match[0]
