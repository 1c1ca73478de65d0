"""The Matrix channel, against a scripted server that does what the specification allows."""

import asyncio
import json
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qs, urlparse

import pytest

from lingxi_hooks import config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.review import matrix
from lingxi_hooks.review.questions import Questions

ROOM, OPERATOR = "!room:localhost", "@me:localhost"


class Homeserver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.events, self.page_sizes, self.refusals = [], [], []

    def add(self, content, sender=OPERATOR):
        name = f"${len(self.events)}"
        event = {"type": "m.room.message", "event_id": name, "origin_server_ts": 1}
        self.events.append(event | {"sender": sender, "content": {"msgtype": "m.text", **content}})
        return name

    def reply(self, text):
        return self.add({"body": text, "m.relates_to": {"m.in_reply_to": {"event_id": "$0"}}})

    def edit(self, original, text, sender=OPERATOR):
        relation = {"rel_type": "m.replace", "event_id": original}
        new = {"msgtype": "m.text", "body": text}
        self.add({"body": f"* {text}", "m.new_content": new, "m.relates_to": relation}, sender)

    def page(self, token):
        top = int(token.split("-")[0]) if token else len(self.events)
        bottom = max(top - (self.page_sizes.pop(0) if self.page_sizes else 50), 0)
        end = {"end": f"{bottom}-{len(self.page_sizes)}"} if bottom else {}
        return {"start": token or "now", "chunk": self.events[bottom:top][::-1], **end}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        url = urlparse(self.path)
        if url.path.endswith("/messages"):
            self.send(200, {}, self.server.page(parse_qs(url.query).get("from", [""])[0]))
        else:
            self.send(200, {}, [] if url.path.endswith("/state") else {"joined_rooms": [ROOM]})

    def do_PUT(self):
        content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.refusals:
            self.send(*self.server.refusals.pop(0))
        else:
            self.send(200, {}, {"event_id": self.server.add(content, "@bot:localhost")})

    def send(self, status, headers, body):
        self.send_response(status)
        kind = "text/html" if isinstance(body, str) else "application/json"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


@pytest.fixture
def server(world):
    with Homeserver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        world.configure(
            matrix_homeserver_url=f"http://127.0.0.1:{server.server_port}",
            matrix_token_command="echo made-up",
            matrix_user_id=OPERATOR,
            matrix_default_room=ROOM,
        )
        Questions(world.place).open(question="Which colour?", options=["red", "teal"])
        yield server
        server.shutdown()


def exchange(world):
    """Returns the answer so far."""
    questions = Questions(world.place)
    asyncio.run(matrix.exchange(config.load(world.place), questions))
    return questions.all()[0].answer


@pytest.mark.parametrize("sizes", [[2, 1], [0, 0, 3], [1] * 60])
def test_a_short_or_empty_page_is_not_the_last(world, server, sizes):
    exchange(world)
    server.reply("2")
    for _ in range(55):
        server.add({"body": "chatter"})
    server.page_sizes = sizes

    assert exchange(world) == "teal"


def test_a_reply_counts_as_its_sender_last_edited_it(world, server):
    exchange(world)
    server.add({"body": "odd", "m.relates_to": "no object"})
    reply = server.reply("1, always")
    server.edit(reply, "blue")
    server.edit(reply, "2")
    server.edit(reply, "1", "@stranger:localhost")

    assert (exchange(world), world.notes()) == ("teal", [])


def test_a_refused_reply_can_be_mended_by_an_edit_while_the_asker_waits(world, server):
    exchange(world)
    reply, questions = server.reply("7"), Questions(world.place)

    async def watch():
        async with matrix._connect(config.load(world.place), questions) as room:
            await room.collect()
            await room.collect()
            server.edit(reply, "1")
            await room.collect()

    asyncio.run(watch())

    assert questions.all()[0].answer == "red"
    assert json.dumps(server.events).count("no option 7") == 1


LIMITED = {"errcode": "M_LIMIT_EXCEEDED", "error": "Too many requests"}
NOW = 1_800_000_000


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        ((429, {"Retry-After": "30"}, LIMITED), 30),
        ((429, {"Retry-After": "30"}, LIMITED | {"retry_after_ms": 10}), 30),
        ((429, {"Retry-After": formatdate(NOW + 20, usegmt=True)}, "a proxy's page"), 20),
        ((503, {"Retry-After": "2"}, "a proxy's page"), 2),
        ((429, {}, LIMITED | {"retry_after_ms": 1500}), 1.5),
        ((429, {"Retry-After": "soon"}, LIMITED), 5),
    ],
)
def test_it_waits_as_long_as_the_server_says(world, server, refusal, seconds):
    server.refusals = [refusal]
    with mock.patch("asyncio.sleep") as sleep, mock.patch.object(time, "time", return_value=NOW):
        exchange(world)

    assert [call.args[0] for call in sleep.await_args_list if call.args[0]] == [seconds]
    assert len(server.events) == 1


def test_a_server_that_asks_for_a_days_rest_holds_no_command_up(world, server):
    server.refusals = [(429, {"Retry-After": "86400"}, LIMITED)]
    questions = Questions(world.place)

    with pytest.raises(LingxiError, match="Try again later"):
        asyncio.run(matrix.exchange(config.load(world.place), questions, seconds=0.5))

    assert (server.events, len(questions.unanswered())) == ([], 1)
