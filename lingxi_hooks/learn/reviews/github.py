"""GitHub's REST API, through the user's `gh`. Their token never passes through lingxi."""

import io
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.client import parse_headers
from typing import TypeVar
from urllib.parse import quote, urlencode, urlsplit

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line, timestamp

_TIMEOUT_SECONDS = 120
_NEEDS_LOGIN = 4
"""The exit code of `gh`."""
_SHAPES_OUTPUT = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_NO_LOGIN = "`gh` is not logged in to GitHub, or its login has expired. Run `gh auth login`."

Shape = TypeVar("Shape")


class GitHubError(LingxiError):
    pass


class Account(BaseModel):
    login: str
    type: str


class Comment(BaseModel):
    id: int
    user: Account | None = None
    """None if the account was deleted."""
    body: str = ""
    path: str = ""
    in_reply_to_id: int | None = None
    pull_request_url: str = Field(pattern=r"/[0-9]+$")
    created_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def pull_request(self) -> int:
        return int(self.pull_request_url.rpartition("/")[2])


class _Repository(BaseModel):
    url: str = Field(pattern=r"^https?://\w[\w.:-]*/[\w.-]+/[\w.-]+$")


class _Access(BaseModel):
    permission: str


class _Refusal(BaseModel):
    message: str


@dataclass
class _Response:
    status: int
    headers: Message
    body: bytes

    @property
    def message(self) -> str:
        with suppress(ValidationError):
            return _shown(_Refusal.model_validate_json(self.body).message)
        return "no reason given"

    @property
    def next_query(self) -> str:
        link = re.search(r'<([^>]*)>;\s*rel="next"', self.headers.get("Link", ""))
        return urlsplit(link[1]).query if link else ""


class GitHub:
    """The repository that `gh` takes a checkout for. All methods raise GitHubError."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout
        done = self._gh("repo", "view", "--json", "url")
        if done.returncode:
            raise _why_no_repository(done)
        self.url = _parsed(_Repository, done.stdout).url
        address = urlsplit(self.url)
        self._host, self.name = address.netloc, address.path.strip("/")
        self._writers: dict[str, bool] = {}

    def comments(self, since: float) -> Iterator[Comment]:
        """Those that were made or edited from that second on, in that order. Some come twice.

        Page numbers shift when a comment is edited or deleted meanwhile. So the next page is
        asked for by time, and by its link only where a whole page was of one moment.
        """
        query = _from(since)
        while True:
            response = self._get(f"pulls/comments?{query}")
            page = self._content(response, list[Comment])
            yield from page
            if not page or not response.next_query:
                return
            last = page[-1].updated_at.timestamp()
            query = _from(last) if last > since else response.next_query
            since = max(since, last)

    def can_write(self, login: str) -> bool:
        """A comment's `author_association` does not tell: a member may only be able to read."""
        if login not in self._writers:
            response = self._get(f"collaborators/{quote(login, safe='')}/permission")
            if response.status == 403:
                raise GitHubError(
                    f"GitHub does not say who can write to {self.name} ({response.message}), "
                    "so no comment can count. Log `gh` in to an account with write access."
                )
            role = "none" if response.status == 404 else self._content(response, _Access).permission
            self._writers[login] = role in ("admin", "write")  # which "maintain" is given as
        return self._writers[login]

    def link(self, comment: Comment) -> str:
        return f"{self.url}/pull/{comment.pull_request}#discussion_r{comment.id}"

    def _content(self, response: _Response, shape: type[Shape]) -> Shape:
        if response.status != 200:
            raise GitHubError(
                f"GitHub answered {response.status} for {self.name}: {response.message}. "
                "Check `gh auth status`, or try later."
            )
        return _parsed(shape, response.body)

    def _get(self, path: str) -> _Response:
        done = self._gh("api", "--include", "--hostname", self._host, f"repos/{self.name}/{path}")
        output = io.BytesIO(done.stdout)
        status = re.match(rb"HTTP/\S+ (\d{3})", output.readline())
        if not status:
            raise _failure(done)
        response = _Response(int(status[1]), parse_headers(output), output.read())
        if response.status == 401:
            raise GitHubError(_NO_LOGIN)
        if when := _end_of_rate_limit(response):
            raise _rate_limit(when)
        return response

    def _gh(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        kept = {name: value for name, value in os.environ.items() if name not in _SHAPES_OUTPUT}
        try:
            return subprocess.run(
                ["gh", *arguments],
                cwd=self._checkout,
                env=kept | {"GH_NO_UPDATE_NOTIFIER": "1", "GH_PROMPT_DISABLED": "1"},
                capture_output=True,
                stdin=subprocess.DEVNULL,
                timeout=_TIMEOUT_SECONDS,
            )
        except FileNotFoundError:
            raise GitHubError(
                "Review comments are read with GitHub's `gh`, which is not on PATH. "
                "Install it from https://cli.github.com, and run `gh auth login`."
            ) from None
        except subprocess.TimeoutExpired:
            raise GitHubError(f"`gh` gave no answer in {_TIMEOUT_SECONDS} s.") from None


def _from(since: float) -> str:
    """GitHub documents `since` as "after", so it is set a second earlier."""
    query = {"sort": "updated", "direction": "asc", "per_page": "100"}
    return urlencode(query | {"since": timestamp(since - 1)} if since else query)


def _parsed(shape: type[Shape], body: bytes) -> Shape:
    try:
        return TypeAdapter(shape).validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]["msg"]
        raise GitHubError(f"GitHub's answer could not be read ({fault}). Try later.") from None


def _end_of_rate_limit(response: _Response) -> str:
    """In words. Nothing if it is no rate limit."""
    if response.status not in (403, 429):
        return ""
    headers = response.headers
    with suppress(ValueError, OverflowError, OSError):
        if wait := headers.get("Retry-After"):
            return f"in {int(wait)} seconds"
        if headers.get("X-RateLimit-Remaining") == "0":
            reset = int(headers.get("X-RateLimit-Reset", ""))
            return time.strftime("after %H:%M", time.localtime(reset + 59))
    is_limited = response.status == 429 or "rate limit" in response.message.lower()
    return "in a few minutes" if is_limited else ""


def _rate_limit(when: str) -> GitHubError:
    return GitHubError(f"GitHub's rate limit is reached. Try again {when}.")


def _why_no_repository(done: subprocess.CompletedProcess[bytes]) -> GitHubError:
    """`gh repo view` tells its failures apart only in words."""
    said = done.stderr.lower()
    if b"git remotes" in said or b"not a git repository" in said:
        return GitHubError(
            "This folder has no GitHub remote that `gh` knows. Add one with `git remote add`; "
            "for GitHub Enterprise, run `gh auth login --hostname HOST`."
        )
    if b"rate limit" in said:
        return _rate_limit("within an hour")
    return GitHubError(_NO_LOGIN) if b"http 401" in said else _failure(done)


def _failure(done: subprocess.CompletedProcess[bytes]) -> GitHubError:
    if done.returncode == _NEEDS_LOGIN:
        return GitHubError(_NO_LOGIN)
    said = _shown(done.stderr.decode(errors="replace"))
    return GitHubError(f"`gh` failed: {said}. Check your connection and `gh auth status`.")


def _shown(text: str) -> str:
    return scrub(one_line(text))[:300].rstrip(".")
