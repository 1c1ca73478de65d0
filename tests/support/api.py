"""A scripted model on loopback.

It speaks Anthropic's Messages and OpenAI's Responses and Chat Completions.
"""

import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lingxi_hooks.hosts.prompts import OWN_CALL


@dataclass
class Status:
    """An HTTP error."""

    code: int
    kind: str = "api_error"
    message: str = "scripted error"
    headers: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    """The error's further keys, such as `code`."""


@dataclass
class Body:
    """A reply in a form of its own: an object, or a list of events."""

    content: dict | list


@dataclass
class CutOff:
    """An answer that ends at the limit of output tokens."""


@dataclass
class Call:
    """A tool call. With text for its input, it is Codex's JavaScript."""

    name: str
    input: dict | str = field(default_factory=dict)


@dataclass
class Refusal:
    pass


def strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


def text_of(body):
    """All text in a request's conversation."""
    return "\n".join(strings(body.get("messages") or body["input"]))


def own_request(body):
    """The purpose and data of one of lingxi's own requests; None for an agent's."""
    for text in strings(body.get("messages") or body["input"]):
        if text.startswith(OWN_CALL):
            header, _, data = text.partition("\n")
            return header.rpartition(" ")[2], json.loads(data)
    return None


class Api:
    """An agent's requests take `script` in order, then "ok".

    lingxi's own go to `model(purpose, data)`.
    """

    def __init__(self, model=None):
        self.model, self.script = model, []
        self.requests, self.own, self.own_bodies = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    @property
    def purposes(self):
        return [purpose for purpose, _ in self.own]

    def answer(self, body):
        if asked := own_request(body):
            self.own.append(asked)
            self.own_bodies.append(body)
            reply = self.model(*asked)
            if isinstance(reply, dict):
                as_tool = any(
                    tool.get("name") == "StructuredOutput" for tool in body.get("tools") or ()
                )
                return Call("StructuredOutput", reply) if as_tool else json.dumps(reply)
            return reply
        self.requests.append(body)
        reply = self.script.pop(0) if self.script else "ok"
        return reply(body) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self._send(404, {})

    do_HEAD = do_GET

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = _FORMS.get(self.path.partition("?")[0].rpartition("/")[2])
        if not form:
            return self._send(404, {})
        body = json.loads(raw)
        reply = self.server.api.answer(body)
        if isinstance(reply, Status):
            error = {"type": reply.kind, "message": reply.message, **reply.fields}
            return self._send(reply.code, {"type": "error", "error": error}, reply.headers)
        if isinstance(reply, Body):
            return self._send(200, reply.content)
        return self._send(200, form(body, reply, uuid.uuid4().hex[:20]))

    def _send(self, code, content, headers=None):
        streamed = isinstance(content, list)
        events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in content)
        data = ("".join(events) if streamed else json.dumps(content)).encode()
        with suppress(ConnectionError):
            self.send_response(code)
            self.send_header(
                "Content-Type", "text/event-stream" if streamed else "application/json"
            )
            self.send_header("Content-Length", str(len(data)))
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)


def _messages(body, reply, serial):
    if isinstance(reply, Call):
        block, stop = (
            {"type": "tool_use", "id": f"toolu_{serial}", "name": reply.name, "input": {}},
            "tool_use",
        )
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
    else:
        block, stop = (
            {"type": "text", "text": ""},
            {Refusal: "refusal", CutOff: "max_tokens"}.get(type(reply), "end_turn"),
        )
        delta = {"type": "text_delta", "text": reply if isinstance(reply, str) else "No."}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "usage": usage,
    }
    if not body.get("stream"):
        content = block | (
            {"input": reply.input} if isinstance(reply, Call) else {"text": delta["text"]}
        )
        return message | {"content": [content], "stop_reason": stop}
    return [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def _responses(body, reply, serial):
    if isinstance(reply, CutOff):
        response = {"id": serial, "incomplete_details": {"reason": "max_output_tokens"}}
        return [{"type": "response.incomplete", "response": response}]
    if isinstance(reply, Call):
        item = {
            "type": "custom_tool_call",
            "call_id": f"call_{serial}",
            "name": reply.name,
            "input": reply.input,
        }
    else:
        content = [
            {
                "type": "output_text",
                "text": reply if isinstance(reply, str) else "I cannot help with that.",
            }
        ]
        item = {"type": "message", "role": "assistant", "id": f"msg_{serial}", "content": content}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": serial}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": serial, "usage": usage}},
    ]


def _completions(body, reply, serial):
    message = (
        {"content": None, "refusal": "No."} if isinstance(reply, Refusal) else {"content": reply}
    )
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    if isinstance(reply, CutOff):
        choice |= {"finish_reason": "length", "message": {"role": "assistant", "content": ""}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "id": serial,
        "object": "chat.completion",
        "model": body["model"],
        "choices": [choice],
        "usage": usage,
    }


_FORMS = {"messages": _messages, "responses": _responses, "completions": _completions}
