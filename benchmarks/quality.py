"""The measures of recall quality."""

from collections.abc import Iterable
from typing import Any, NamedTuple

Prompt = dict[str, Any]


class Quality(NamedTuple):
    recall: float
    """Required notes that were delivered."""
    precision: float
    """Delivered notes that were required or acceptable."""
    silence: float
    """Prompts without a required note that got nothing unacceptable."""


def quality(results: Iterable[tuple[Prompt, list[str]]]) -> Quality:
    required = hits = delivered = right = quiet_prompts = quiet = 0
    for prompt, given in results:
        good = [note for note in given if note in prompt["must"] + prompt["may"]]
        required += len(prompt["must"])
        hits += sum(1 for note in given if note in prompt["must"])
        delivered += len(given)
        right += len(good)
        if not prompt["must"]:
            quiet_prompts += 1
            if len(good) == len(given):
                quiet += 1
    return Quality(_share(hits, required), _share(right, delivered), _share(quiet, quiet_prompts))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else float("nan")
