"""What a backend is."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from lingxi_hooks.errors import LingxiError

Failure = Literal["auth", "quota", "unavailable", "budget", "timeout", "reply"]

_SIGNS_OF_AUTH = ("status 401", "status 403", "not logged in", "api key", "environment variable")
_SIGNS_OF_QUOTA = ("429", "usage limit", "rate limit", "quota", "credit balance")


@dataclass(frozen=True)
class Request:
    purpose: str
    system: str
    text: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0


class ModelError(LingxiError):
    def __init__(self, kind: Failure, message: str) -> None:
        super().__init__(message)
        self.kind = kind

    @property
    def blames_the_request(self) -> bool:
        """Other requests may still succeed."""
        return self.kind in ("timeout", "reply")


class Backend(Protocol):
    name: str

    def complete(self, request: Request) -> Reply:
        """One answer, from a model that has no tools. Raises ModelError."""


def failure(name: str, status: int | None, detail: str) -> ModelError:
    """The error for an HTTP status or, where a client hides that, for its message."""
    lowered, detail = detail.lower(), " ".join(detail.split())[:300]
    if status in (401, 403) or any(sign in lowered for sign in _SIGNS_OF_AUTH):
        return ModelError(
            "auth", f"{name} could not sign in: {detail} Log in again, or correct the API key."
        )
    if status in (402, 429) or any(sign in lowered for sign in _SIGNS_OF_QUOTA):
        return ModelError(
            "quota", f"{name} is at its usage limit: {detail} Jobs wait until it lifts."
        )
    if status in (400, 413, 422) or "context window" in lowered:
        return ModelError("reply", f"{name} refused the request: {detail}")
    return ModelError(
        "unavailable", f"{name} failed: {detail} Check `backend` and `model` in your config."
    )
