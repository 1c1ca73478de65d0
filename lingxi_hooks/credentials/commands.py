"""Secrets in a command line that no long option names.

A command may stand in a sentence or be cut short, so this reads words, and needs no valid shell.
"""

from __future__ import annotations

import re

from lingxi_hooks.credentials import Span, values

_USER_OPTION = r"-[uU]|-[a-zA-Z]{1,4}u(?= )|--(?:proxy-user|user|auth)(?=[ =])"
_OPTION = rf"(?<![^\s\"'])(?:-(?P<letter>[pPwakN])|{_USER_OPTION})(?P<gap>[ =]?)"
_PIPED = (
    r"\b(?:echo|printf) (?:-n )?(?=[^|\n]{1,200}\|[^|\n]{0,200}(?:-stdin|passwd|sudo -S|login))"
)
_LAST_ARGUMENT = (
    r"htpasswd (?=(?:-\w{1,8} ){0,3}-\w{0,4}b)(?:\S{1,100} ){2,6}?(?=\S{1,100}(?: [>|&]|\n|$))"
)
# A single letter means what its program says. Any other program needs a sign of logging in.
_TAKES_A_PASSWORD = {
    "p": r"\b(?:sshpass|mongo\w*|7za?|unrar|cqlsh)\b|\blogin (?:\S+ )?(?:-|$)",
    "P": r"\b(?:sqlcmd|bcp|mosquitto_\w+|ipmitool|(?:un)?zip)\b",
    "w": r"\b(?:ldap\w+|add-generic-password)\b",
    "a": r"\b(?:redis|valkey)-\w+",
    "N": r"\bssh-keygen\b",
    "k": r"\bopenssl\b",
}
_JOINS_ITS_PASSWORD = r"\b(?:mysql|mariadb)"
_SPEAKS_HTTP = r"\b(?:curl|wget|https?|xh|lftp|smbclient)\b"


def find(text: str) -> list[Span]:
    spans = []
    if "|" in text and ("echo " in text or "printf " in text):
        spans += [_literal_at(text, found.end()) for found in re.finditer(_PIPED, text)]
    if "htpasswd -" in text:
        spans += [_literal_at(text, found.end()) for found in re.finditer(_LAST_ARGUMENT, text)]
    if " -" in text:
        spans += map(_after, re.finditer(_OPTION, text))
    return [span for span in spans if span]


def _literal_at(text: str, at: int) -> Span | None:
    (start, end), _ = values.read(text, at)
    return None if values.is_stand_in(text[start:end]) else (start, end)


def _after(option: re.Match[str]) -> Span | None:
    text, letter = option.string, option["letter"]
    (start, end), is_quoted = values.read(text, option.end())
    if text.startswith(":", end) and not (letter or is_quoted):
        end += 1
    value = text[start:end]
    if len(value) < 4 or (option["gap"] and value.startswith("-")):
        return None
    before = text[max(0, option.start() - 300) : option.start()].replace("\\\n", " ")
    command = re.split(r"\n|&&|[|;] ", before)[-1]
    if not letter or (letter == "a" and re.search(_SPEAKS_HTTP, command)):
        return _of_a_user(command, value, start)
    if values.is_stand_in(value) or (not is_quoted and re.match(r"\$\w|[A-Z_]+$", value)):
        return None
    return (start, end) if _is_a_password(command, letter, value, not option["gap"]) else None


def _of_a_user(command: str, value: str, start: int) -> Span | None:
    """In `name:password`. To other programs, that is a user and a group."""
    pair = re.fullmatch(r"([^\s:%,]*)[:%,](.*)", value)
    if not pair:
        return None
    if values.is_opaque(pair[1]) and len(pair[2]) < 2:  # a key that serves as the name
        return start, start + pair.end(1)
    if values.is_stand_in(pair[2]):
        return None
    if re.search(_SPEAKS_HTTP, command) or values.is_strong(pair[2]):
        return start + pair.start(2), start + pair.end(2)
    return None


def _is_a_password(command: str, letter: str, value: str, is_joined: bool) -> bool:
    if letter == "p" and re.search(_JOINS_ITS_PASSWORD, command):
        is_another_option = re.fullmatch(r"assword.*|ort|rint|rune|ath|[\d.]+:[\d:]+", value)
        return not is_another_option if is_joined else values.is_strong(value)
    if re.fullmatch(r"[\d.:]+(?:/\w+)?", value) or (is_joined and re.fullmatch("[a-z-]+", value)):
        return False  # a port, or a long option with one dash
    if program := re.search(_TAKES_A_PASSWORD[letter], command):
        # What sshpass runs has options of its own, and a sentence may only mention the option.
        is_its_own = f" -{letter}" not in command[program.end() :]
        return is_its_own and (values.is_odd(value) or len(value) >= 8 or " -" in command)
    names_a_user = re.search(r" (?:-[uUD]|--user(?:name)?)[ =]?\w", command)
    if names_a_user and letter in "pP" and ":" not in value:
        return values.is_odd(value)
    return bool(names_a_user) and letter in "pPw" and values.is_strong(value)
