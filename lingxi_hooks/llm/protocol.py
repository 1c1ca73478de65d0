"""What a backend is."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from lingxi_hooks.errors import LingxiError

Failure = Literal["auth", "quota", "busy", "unavailable", "unclear", "budget", "timeout", "reply"]
"""`busy` is a limit that may lift in a moment. `unclear` may be the backend's or the request's."""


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
    def __init__(self, kind: Failure, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        """The seconds that the server has asked us to wait."""
        self.stops_all = not self.blames_the_request
        """Other work should not be tried now."""

    @property
    def blames_the_request(self) -> bool:
        """Other requests may still succeed."""
        return self.kind in ("timeout", "reply")


class Backend(Protocol):
    name: str

    def complete(self, request: Request) -> Reply:
        """One answer, from a model that has no tools. Raises ModelError."""
