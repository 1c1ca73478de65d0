"""What a failed call means. Its status and type decide; its text is only passed on."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from lingxi_hooks.llm.protocol import Failure, ModelError

_BY_STATUS: dict[int | None, Failure] = {
    400: "reply",
    401: "auth",
    402: "quota",
    403: "auth",
    404: "unavailable",
    405: "unavailable",
    407: "unavailable",
    413: "reply",
    422: "reply",
    429: "quota",
}
# The vendors' types and codes that say more than the status with which they come.
_BY_TYPE: dict[str, Failure] = {
    "billing_error": "quota",
    "billing_hard_limit_reached": "quota",
    "insufficient_quota": "quota",
    "invalid_api_key": "auth",
    "rate_limit_error": "busy",
    "rate_limit_exceeded": "busy",
    "model_not_found": "unavailable",
    "context_length_exceeded": "reply",
    "exceed_context_size_error": "reply",
}
_WORDS: dict[Failure, str] = {
    "auth": "{name} could not sign in: {detail} Log in again, or correct the API key.",
    "quota": "{name} is at its usage limit: {detail} Jobs wait until it lifts.",
    "busy": "{name} is at a usage limit for now: {detail} Jobs wait until it lifts.",
    "reply": "{name} refused the request: {detail}",
    "unavailable": "{name} failed: {detail} Check `backend` and `model` in your config.",
    "unclear": "{name} failed: {detail}",
}


def kind_of(status: int | None, *types: object) -> Failure:
    for name in map(str, types):
        if name in _BY_TYPE:
            return _BY_TYPE[name]
    return _BY_STATUS.get(status, "unclear")


def failure(name: str, kind: Failure, detail: str, retry_after: float | None = None) -> ModelError:
    detail = " ".join(detail.split())[:300]
    return ModelError(kind, _WORDS[kind].format(name=name, detail=detail), retry_after)


def cut_off(name: str) -> ModelError:
    return ModelError(
        "reply", f"{name}'s answer was cut off at its limit of output tokens, or of its context."
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait. It may name those, or a date."""
    value = headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
