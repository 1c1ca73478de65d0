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
        good = sum(note in prompt["must"] + prompt["may"] for note in given)
        required += len(prompt["must"])
        hits += sum(note in prompt["must"] for note in given)
        delivered, right = delivered + len(given), right + good
        if not prompt["must"]:
            quiet_prompts, quiet = quiet_prompts + 1, quiet + (good == len(given))
    shares = ((hits, required), (right, delivered), (quiet, quiet_prompts))
    return Quality(*(part / whole if whole else float("nan") for part, whole in shares))
