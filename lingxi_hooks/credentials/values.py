"""What a value looks like: a stand-in, words, a password, or the output of a generator."""

from __future__ import annotations

import re

from lingxi_hooks.credentials import MARK, Span

_JUDGED = 200
"""So many characters of a value show what it is."""

_QUOTED = (
    r"""[bruN@]?("{3}|'{3}|\\?["'`])((?:\\.|[^\\\n]){0,400}?)\1"""
    r"|[“‘「]([^\n”’」]{0,400})[”’」]"
)
_BARE = r"""[!#-&(-_a-~]{1,400}"""
_STAND_IN = (
    r"(?i)^(?:\$[{(]|\{[{%\w]*\}|\{\{|#\{|%[({]|%\w+%$|%s|<.*>$|\[.*\]$|[~.]*/[a-z_.-]+(?:/|$)|!\w+$"
    r"|(?:[a-z]+://|arn:|(?:env|file|vault):)|your|\$\d$)"
    r"|\$\{|\{\{|\.\.\.|…|xxxx|\*\*\*|[_-]here$|placeholder|redacted|\\[swd][*+{]|\.[*+]$|\][*+{]"
)
_TERM = (
    r"(?i)(?:sha|md|base|b|utf|aes|rsa|[hre]s|ed|argon|pbkdf|pkcs|oauth|tls|v|x|u?int|rfc|iso)"
    r"-?\d+(?:id|[id])?(?:(?![a-z])|(?-i:(?=[A-Z][a-z]{3})))"
    r"|\b\d{1,4}-?(?:bit|byte|char|digit|sec|min|hour|day|[smhd]\b)"
)
_KEYWORDS = (
    *("none", "null", "true", "false", "undefined", "unknown", "empty", "default", "hidden"),
    *("required", "optional", "string", "boolean", "include", "omit", "inherit"),
    *("enabled", "disabled", "pass", "passwd", "password", "secret", "token"),
)


def read(text: str, at: int) -> tuple[Span, bool]:
    """The value that starts here, and whether it is in quotes."""
    if quoted := re.compile(_QUOTED).match(text, at):
        return quoted.span(2 if quoted[1] else 3), True
    if text[at : at + 1] in ("'", '"'):  # the text was cut before the closing quote
        at += 1
    bare = re.compile(_BARE).match(text, at)
    value = bare[0] if bare else ""
    # The next setting of a query, a list or a connection string, a closing tag, or a line's end.
    value = re.split(r"[;&,][A-Za-z_][a-z_]+[A-Za-z_]*=|&&|</|\\[n\"]", value, maxsplit=1)[0]
    trimmed = value.rstrip(".,;:\\")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in trimmed:
            trimmed = trimmed.rstrip(closing + ",;")
    return (at, at + len(trimmed)), False


def pieces(value: str) -> list[str]:
    """The words and numbers of an identifier, in any style of writing one."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value[:_JUDGED])


def is_stand_in(value: str) -> bool:
    """A variable, a template, a path, a pattern or a keyword: it only says where the secret is."""
    if len(value) < 4 or len(set(value)) < 2 or value.lower() in _KEYWORDS or MARK[:-1] in value:
        return True
    if value[0] == "$" and re.fullmatch(r"\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_][A-Za-z_.:>-]*)", value):
        return True
    return bool(re.search(_STAND_IN, value[:_JUDGED]))


def is_expression(value: str) -> bool:
    """Whether, without quotes, it reads as code: a call, an index, an attribute or a variable."""
    head = re.match(r"[*&!@(\[{]*([A-Za-z_][\w.:>?-]*)?", value)
    name, rest = (head[1] or "", value[head.end() :]) if head else ("", value)
    if is_generated(name) or is_generated(value):
        return False
    if rest[:1] in ("(", "[", "<"):
        return bool(re.search(r"[._]|[a-z]{4}$", name)) or _is_words(name.rstrip("0123456789"))
    if not name:
        return value[0] in "([{"
    if rest.strip("!)]}"):
        return False
    # Code seldom has a year in a name, digits within a word, or a number on a capitalised word.
    if re.search(r"\d\d|[a-z]\d[a-z]|[A-Z][a-z]+\d$", re.sub(_TERM, "", name)):
        return False
    is_snake_case = "_" in name and (name.islower() or name.isupper())
    return is_snake_case or bool(re.search(r"\w(?:\??\.|->|::)[A-Za-z_]", name))


def _is_words(value: str) -> bool:
    plain = re.sub(_TERM, "", value[:_JUDGED])
    return not re.search(r"[\d!@#$%^&*+=?~]", plain) and not is_generated(value)


def is_odd(value: str) -> bool:
    """It has a digit or a symbol that no word has, and is no mere number."""
    is_number = not re.search(r"[A-Za-z]", value) or re.fullmatch(r"0x\w{1,8}|v?[\d.]+\w?", value)
    words = value.removesuffix("**").rstrip("!?")
    return len(value) >= 6 and not is_number and not _is_words(words)


def is_strong(value: str) -> bool:
    """It is odd in a way that names, versions and paths are not, so it needs little context."""
    if is_opaque(value):
        return True
    if len(value) < 8 or " " in value or not is_odd(value) or is_expression(value):
        return False
    if re.search(r"[!@#$%^&*]", value):
        return bool(re.search(r"\d", value))
    has_both_cases = value not in (value.lower(), value.upper())
    return has_both_cases and "/" not in value and not re.search(r"[:=.]", value)


def is_chosen(value: str) -> bool:
    """Made as people make passwords: words with a number, or with digits for letters."""
    if len(value) < 8 or not is_odd(value) or is_expression(value):
        return False
    if re.search(r"[\s.:=]|/[a-z]|^[A-Z]+-\d+$|^[\da-f]+$", value):  # a path, a ticket, a commit
        return False
    return bool(re.search(r"\d\d[^\w\s]?$|\d[a-z].*\d|(?:-[a-z]+){2}-\d$", value))


def is_opaque(value: str) -> bool:
    """Long, and drawn by chance from any alphabet. A hash is too, so this needs a name."""
    if len(value) < 16 or " " in value:
        return False
    if re.search(r"(?i)(?=[\d-]{0,30}[a-f])(?=[a-f-]{0,30}\d)[\da-f][\da-f-]{15}", value[:_JUDGED]):
        return True
    runs = re.findall(r"[A-Za-z\d]{14,}", value[:_JUDGED])
    return is_generated(value) or any(len(re.findall(r"\d[A-Za-z]", run)) > 1 for run in runs)


def is_generated(value: str) -> bool:
    """Chance switches between cases and digits far more often than identifiers and paths do."""
    parts = pieces(value)
    characters = "".join(parts)
    if len(characters) < 10:
        return False
    upper, lower = sum(map(str.isupper, characters)), sum(map(str.islower, characters))
    if min(upper, lower) < 0.12 * len(characters):
        return False
    in_words = sum(len(part) for part in parts if _is_pronounceable(part))
    return len(characters) < 3.2 * len(parts) and in_words < 0.45 * len(characters)


def _is_pronounceable(part: str) -> bool:
    vowels = sum(map(part.lower().count, "aeiouy"))
    return len(part) >= (5 if part.isupper() else 3) and 4 * vowels >= len(part)
