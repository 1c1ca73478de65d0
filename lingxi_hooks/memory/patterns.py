"""Vetting a check's regular expression, and finding text without which it cannot match."""

import re
import warnings

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.posix import TimeLimit

_LONGEST = 500
_PROBE_SECONDS = 0.04


def required_literals(pattern: str) -> list[str]:
    """Lower-case strings of which every text that matches holds one, once it is in lower case.

    Raises if the pattern is invalid, matches everything or can run away.
    """
    # Every refresh of the index imports this module, and most notes have no check.
    from lingxi_hooks.memory.pattern_texts import literals_and_probes

    if len(pattern) > _LONGEST:
        raise LingxiError(f"the pattern is longer than {_LONGEST} characters")
    if "\b" in pattern:
        raise LingxiError("the pattern holds a backspace; in double quotes, write `\\\\b`")
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(pattern)
            literals, probes = literals_and_probes(compiled)
        with TimeLimit(_PROBE_SECONDS):
            matches_anything = compiled.search("") and compiled.search("a")
            for probe in probes:
                compiled.search(probe)
    except (re.error, OverflowError, RecursionError) as error:
        raise LingxiError(f"the pattern is not a valid regular expression ({error})") from None
    except TimeoutError:
        raise LingxiError(
            "the pattern can take very long to fail; do not nest or chain repetitions"
        ) from None
    if matches_anything:
        raise LingxiError("the pattern matches every line")
    return literals or [""]
