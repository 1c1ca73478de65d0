"""Masking secrets, cheaply enough for a hook.

Importing and compiling are what cost, so a finder is loaded only for a text that it could match.
"""

from __future__ import annotations

MARK = "[REDACTED]"

STEMS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "cred", "bearer", "cookie", "session"),
    *("sig", "salt", "login", "log in", "identified", "connect", "_pat"),
    *("密码", "密碼", "密钥", "口令", "令牌", "パスワード", "비밀번호", "пароль", "contraseña"),
)
"""Every name that may stand before a secret holds one of these."""

_DIGITS = frozenset("0123456789")
_SYNTAX = _DIGITS | frozenset("=:：>\"'`@#$%^&*+!")


def redact(text: str) -> str:
    return masked(text, find(text))


def masked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with one mark for each span, or for several that overlap."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def find(text: str) -> list[tuple[int, int]]:
    """Where secrets are."""
    spans: list[tuple[int, int]] = []
    lowered = text.replace("İ", "I").lower()  # the one letter that would become two
    has_flag = " -" in text or text.startswith("-")
    has_long_word = any(map(_could_be_a_token, text.split()))
    if has_long_word or "@" in text or "PRIVATE KEY" in text:
        from lingxi_hooks.credentials import tokens

        spans += tokens.find(text)
    has_syntax = has_flag or has_long_word or not _SYNTAX.isdisjoint(text)
    if "password" in lowered or (has_syntax and any(stem in lowered for stem in STEMS)):
        from lingxi_hooks.credentials import settings

        spans += settings.find(text, lowered)
    if has_flag or "|" in text:
        from lingxi_hooks.credentials import commands

        spans += commands.find(text)
    return spans


def _could_be_a_token(word: str) -> bool:
    if len(word) < 16:
        return False
    return not _DIGITS.isdisjoint(word) or sum(map(str.isupper, word[:200])) > 4
