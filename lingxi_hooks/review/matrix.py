"""A Matrix room as a channel.

Replies are read from the room's history, so none is missed while we are away.
"""

import asyncio
import logging
import os
import re
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from lingxi_hooks import runtime
from lingxi_hooks.config import Config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.posix import run_contained
from lingxi_hooks.review.matrix_replies import OURS, Replies
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.question import Question

_POLL_SECONDS, _REQUEST_SECONDS = 1.5, 15
_PAGE, _MOST_PAGES, _MOST_MESSAGES = 50, 400, 2000
_SHORTEST_REST, _USUAL_REST = 0.1, 5


class UnreachableError(LingxiError):
    """The server may be back in a moment."""


def is_set_up(config: Config) -> bool:
    return bool(config.matrix_homeserver_url and config.matrix_default_room)


async def ask(config: Config, questions: Questions, question: Question) -> None:
    """Post the question and watch for the reply. After posting, a lost connection is waited out."""
    try:
        async with _connect(config, questions) as room:
            await room.post_open_questions()
            while True:
                with suppress(UnreachableError):
                    await room.collect()
                await asyncio.sleep(_POLL_SECONDS)
    except LingxiError as error:
        raise LingxiError(
            f"{error} The question is kept as {question.id}: `lingxi answer` takes it, "
            "and it is posted when Matrix works."
        ) from None


async def exchange(config: Config, questions: Questions, seconds: float = 300) -> None:
    """Post what is not posted yet, and take in the replies that came after their asker had gone."""
    if not (is_set_up(config) and questions.unanswered()):
        return
    try:
        async with asyncio.timeout(seconds), _connect(config, questions) as room:
            await room.post_open_questions()
            await room.collect()
    except TimeoutError:
        raise LingxiError(
            f"The Matrix server took too long, or asked to wait for over {seconds:g} s. "
            "The questions are kept. Try again later."
        ) from None


def _token(config: Config) -> str:
    if token := os.environ.get("MATRIX_ACCESS_TOKEN"):
        return token
    if not config.matrix_token_command:
        raise LingxiError(
            "Matrix has no token. "
            "Set MATRIX_ACCESS_TOKEN, or `matrix_token_command` in your config."
        )
    with suppress(subprocess.TimeoutExpired):
        command = ["/bin/sh", "-c", config.matrix_token_command]
        done = run_contained(
            command, "", cwd=os.path.expanduser("~"), env=runtime.environment(), timeout=30
        )
        if not done.returncode and len(done.stdout.split()) == 1:
            return done.stdout.strip()
    raise LingxiError(
        "`matrix_token_command` failed, or printed more than a token. Try it in a terminal."
    )


@asynccontextmanager
async def _connect(config: Config, questions: Questions) -> AsyncIterator["_Room"]:
    try:
        import nio
    except ImportError:
        raise LingxiError(
            "Matrix needs its extra. Run: LINGXI_EXTRAS=matrix ./install.sh"
        ) from None
    if not config.matrix_user_id:
        raise LingxiError(
            "Set MATRIX_USER_ID to the account whose replies count, such as @you:example.org."
        )
    logging.getLogger("nio").setLevel(logging.CRITICAL)
    # The library would wait out a rate limit by itself, but does not read `Retry-After`.
    options = nio.AsyncClientConfig(
        max_timeouts=1,
        max_limit_exceeded=0,
        request_timeout=_REQUEST_SECONDS,
        encryption_enabled=False,
    )
    client = nio.AsyncClient(config.matrix_homeserver_url.rstrip("/"), config=options)
    client.access_token = _token(config)
    try:
        yield await _Room(client, config, questions).enter()
    finally:
        await client.close()


def _expected_reply(question: Question) -> str:
    if question.about:
        return "a number"
    if question.options:
        return "a number or your own words"
    return "your answer"


def _rest_asked_for(response: Any) -> float | None:
    """The seconds after which to send the request again, if the server says to."""
    http = response.transport_response
    is_limited = http.status == 429 or getattr(response, "status_code", "") == "M_LIMIT_EXCEEDED"
    if is_limited or http.status == 503:
        header = http.headers.get("Retry-After", "").strip()
        if header.isdecimal():
            return int(header)
        with suppress(ValueError):
            return float(parsedate_to_datetime(header).timestamp() - time.time())
    if not is_limited:
        return None
    milliseconds = getattr(response, "retry_after_ms", None)
    return milliseconds / 1000 if milliseconds else _USUAL_REST


class _Room:
    def __init__(self, client: Any, config: Config, questions: Questions) -> None:
        self.client = client
        self.questions = questions
        self.id = config.matrix_default_room
        self.operator = config.matrix_user_id
        self._read: set[str] = set()
        self._replies = Replies()

    async def enter(self) -> "_Room":
        if self.id.startswith("#"):
            self.id = (await self._call(self.client.room_resolve_alias, self.id)).room_id
        if self.id not in (await self._call(self.client.joined_rooms)).rooms:
            await self._call(self.client.join, self.id)
        state = await self._call(self.client.room_get_state, self.id)
        if any(event["type"] == "m.room.encryption" for event in state.events):
            raise LingxiError(
                "The Matrix room is encrypted, which lingxi cannot read. "
                "Use one without encryption."
            )
        return self

    async def post_open_questions(self) -> None:
        where = os.path.basename(self.questions.place.root)
        for question in self.questions.unanswered():
            if question.posted:
                continue
            text = (
                f"[{where}] {question.shown()}\n\n"
                f"Reply to this message with {_expected_reply(question)}. ({question.id})"
            )
            self.questions.amend(question.id, posted=await self._say(question.id, text))

    async def collect(self) -> None:
        waiting = {
            question.posted: question for question in self.questions.unanswered() if question.posted
        }
        events = await self._unread(set(waiting))
        for event in events:
            if event.get("sender") == self.operator:
                self._replies.take_in(event)
        for reply in self._replies.latest():
            if reply.version in self._read:
                continue
            for question in waiting.values():
                if named := re.match(rf"(?i){question.id}\b[:,]?", reply.text):
                    await self._take(question, reply.text[named.end() :], reply.version)
                elif question.posted in reply.targets:
                    await self._take(question, reply.text, reply.version)
        self._read |= {event["event_id"] for event in events}

    async def _take(self, question: Question, text: str, event_id: str) -> None:
        try:
            self.questions.answer(question.id, text)
        except LingxiError as error:
            if event_id not in (refused := self.questions.get(question.id).refused):
                await self._say(f"{question.id}-{len(refused)}", f"{question.id}: {error}")
                self.questions.amend(question.id, refused=[*refused, event_id])

    async def _unread(self, posted: set[str]) -> list[dict[str, Any]]:
        """The messages since the oldest of these was posted, oldest first."""
        if not posted:
            return []
        events: list[dict[str, Any]] = []
        start = None
        only = {"types": ["m.room.message"]}
        for _ in range(_MOST_PAGES):
            page = await self._call(
                self.client.room_messages, self.id, start, limit=_PAGE, message_filter=only
            )
            chunk = [event.source for event in page.chunk if "event_id" in event.source]
            new = [event for event in chunk if event["event_id"] not in self._read]
            events += new
            # A page may be short, or empty, anywhere: only a missing `end` means the room's start.
            is_through = page.end in (None, "", start) or len(new) < len(chunk)
            has_all = posted <= {event["event_id"] for event in events}
            if is_through or has_all or len(events) >= _MOST_MESSAGES:
                break
            start = page.end
        return events[::-1]

    async def _say(self, transaction: str, text: str) -> str:
        """Plain text. Sent twice under one transaction id, it is posted once."""
        content = {
            "msgtype": "m.text",
            "body": text,
            OURS: True,
            "m.mentions": {"user_ids": [self.operator]},
        }
        sent = await self._call(
            self.client.room_send, self.id, "m.room.message", content, transaction
        )
        return str(sent.event_id)

    async def _call(self, request: Callable[..., Awaitable[Any]], *args: Any, **kwargs: Any) -> Any:
        import aiohttp
        import nio

        server = f"The Matrix server {self.client.homeserver}"
        try:
            response = await request(*args, **kwargs)
            while (seconds := _rest_asked_for(response)) is not None:
                await asyncio.sleep(max(seconds, _SHORTEST_REST))
                response = await request(*args, **kwargs)
        except (aiohttp.ClientError, TimeoutError, ValueError):
            raise UnreachableError(f"{server} cannot be reached.") from None
        if not isinstance(response, nio.ErrorResponse):
            return response
        if not response.status_code or response.transport_response.status >= 500:
            raise UnreachableError(f"{server} does not answer as one.")
        raise LingxiError(
            f"{server} refused: {response.message} ({response.status_code}). "
            "Check the token and the room."
        )
