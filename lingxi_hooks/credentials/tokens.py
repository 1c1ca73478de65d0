"""Secrets that show by their own form: key blocks, addresses with a password, and tokens."""

from __future__ import annotations

import re

from lingxi_hooks.credentials import Span, values

_KEY_BLOCK = r"(?s)-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{1,40}-----|\Z)"
_ADDRESS = r"(://)?(?<![\w.%+-])[\w.%+-]{0,128}:(?!//)([^\s\"'`]{1,256})@(?=[\w\[$/{<])"
_PASSWORD_FILE = r"(?m)^[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,64}:[\w*-]{1,64}:(\S{4,200})$"
_ISSUED = (
    r"(?:sk|glpat|xox[a-z]|xapp|pypi)-"
    r"|(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|npm|hf|syt)_"
)
_WHOLE = r"(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
_PUBLIC = r"(?:sha\d+[-:=]|h1:|base64,|ssh-\w+ |nistp\d+ )$"


def find(text: str) -> list[Span]:
    spans = []
    if "PRIVATE KEY" in text:
        spans += [block.span() for block in re.finditer(_KEY_BLOCK, text)]
    if "@" in text:
        spans += [found.span(2) for found in re.finditer(_ADDRESS, text) if _has_password(found)]
        users = re.finditer(r"://([\w+=-]{16,256})(?::[\w-]{0,16})?@", text)
        spans += [user.span(1) for user in users if values.is_opaque(user[1])]
    if text.count(":") >= 4:
        spans += [found.span(1) for found in re.finditer(_PASSWORD_FILE, text)]
    for word in re.finditer(r"(?a)[\w+/.~-]{16,}={0,2}", text):
        if not word[0].islower() or re.search(r"\d|[a-z]{20}", word[0]):
            spans += _tokens_in(word)
    return spans


def _has_password(address: re.Match[str]) -> bool:
    password = address[2]
    if not address[1]:  # as in a database's source name, or in what scp takes
        if address.string.startswith(("tcp(", "unix("), address.end()):
            return not values.is_stand_in(password)
        return "://" not in password and "/" not in password and values.is_strong(password)
    is_port_and_path = re.match(r"\d{1,5}(?:[/?#]|$)", password) and not password.isdigit()
    is_stand_in = len(password) > 3 and values.is_stand_in(password)
    return not (is_port_and_path or is_stand_in or password in ("%s", "{}", "***"))


def _tokens_in(word: re.Match[str]) -> list[Span]:
    text, start = word.string, word.start()
    if re.match(r"sha\d+[-/]", word[0]) or re.search(_PUBLIC, text[max(0, start - 16) : start]):
        return []
    if word[0].lstrip("/").startswith("hooks.slack.com/") and values.is_opaque(word[0]):
        return [(text.index(".com/", start) + len(".com/"), word.end())]
    if "://" not in text[max(0, start - 1) : start + 2] and _is_token(word[0]):
        return [(start, start + len(word[0].rstrip(".")))]
    found = [*re.finditer(rf"(?<![\w-])(?:{_WHOLE})", word[0])]
    for part in (r"[\w+/-]{20,}={0,2}", r"[\w-]{16,}", r"[A-Za-z\d]{24,}"):
        found += [run for run in re.finditer(part, word[0]) if _is_token(run[0])]
    return [(start + run.start(), start + run.end()) for run in found]


def _is_token(run: str) -> bool:
    if issued := re.match(_ISSUED, run):
        body = run[issued.end() :]
        if re.search(r"[a-z]{20}|\d{8}", body) or values.is_opaque(body):
            return not values.is_stand_in(body)
        if values.is_generated(body):
            return True
    # An issuer's short prefix tells a key from a hash.
    if re.fullmatch(r"[a-z]{2,8}_(?:[a-z\d]{2,8}_){0,2}[a-z\d]{32,}|(?:key|api)-[a-z\d]{32,}", run):
        return values.is_opaque(run[-32:])
    return len(run) >= 24 and values.is_generated(run) and _has_a_long_stretch(run)


def _has_a_long_stretch(run: str) -> bool:
    """Dates, versions and names of files switch often too, but fall into short parts."""
    stretches = re.findall(r"[A-Za-z\d]{12,}", run[:400])
    return any(map(values.is_generated, stretches))
