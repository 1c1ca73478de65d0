"""Noticing that a server has cut a request to fit its context, as Ollama does without a word.

All that shows of it is the count of prompt tokens, which is that of what was left.
"""

import re

from lingxi_hooks.llm.protocol import ModelError, Request

_SMALLEST_WINDOW = 1000
"""A lower count is no window's size. It leaves out what the server had in its cache."""
_EDGE_TOKENS = 4
_MOST_BYTES_PER_TOKEN = 5
_IDEOGRAPHS = r"\u3040-\u9fff\uac00-\ud7af"
# Tokenizers split text into such pieces first, and make at least one token of nearly each.
_PIECE = re.compile(rf"[{_IDEOGRAPHS}]{{1,3}}|[^\W\d{_IDEOGRAPHS}]+|\d{{1,3}}|[^\w\s]{{2,}}")


def check(name: str, request: Request, read: int, *, is_ollama: bool) -> None:
    """Raises ModelError unless the `read` tokens can be the whole request."""
    if read < _SMALLEST_WINDOW:
        return
    if read < _fewest_tokens(f"{request.system}\n{request.text}") or (is_ollama and _is_full(read)):
        raise ModelError(
            "reply",
            f"{name}'s server cut the input to {read} tokens, so its answer was not used. "
            "Give the model a context of 32768 tokens (Ollama: OLLAMA_CONTEXT_LENGTH), "
            "then run `lingxi distill --backfill`.",
        )


def _fewest_tokens(text: str) -> int:
    return min(len(_PIECE.findall(text)), len(text.encode()) // _MOST_BYTES_PER_TOKEN)


def _is_full(read: int) -> bool:
    """A small cut shows only in that the count is a window's size, which is a power of two."""
    return any(abs(read - 2**power) <= _EDGE_TOKENS for power in range(11, 19))
