"""A recorded conversation, as the events that Claude Code would fire for it."""

import re
from collections import deque
from dataclasses import dataclass
from typing import Any

from lingxi_hooks.hosts import prompts
from lingxi_hooks.hosts.records import Record, texts
from lingxi_hooks.text import epoch

_REJECTED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = "To tell you how to proceed, the user said:"
_LOCAL_COMMAND = "<command-name>"


@dataclass(frozen=True)
class Event:
    name: str
    fields: dict[str, Any]
    turn: int
    """How many human turns have begun, a prompt's own included."""
    records: int
    """How many records the transcript has by then."""


class Script:
    def __init__(self, records: list[Record]) -> None:
        self.events: list[Event] = []
        self.turn_times: list[float] = []
        """When the human spoke: in a prompt, or beside a tool, which fires no prompt hook."""
        self._cwd = next((record["cwd"] for record in records if record.get("cwd")), ".")
        self._calls: dict[str, dict[str, Any]] = {}
        self._queue: deque[Record] = deque()
        self._written = 0
        self._add("SessionStart", source="startup")
        for record in records:
            self._read(record)
            self._written += 1
        self._stop()
        self._add("SessionEnd", reason="other")

    def turn_at(self, moment: float) -> int:
        """The number of the turn that began then, or of the next one."""
        if moment in self.turn_times:
            return self.turn_times.index(moment) + 1
        return len([began for began in self.turn_times if began < moment]) + 1

    def _add(self, name: str, **fields: Any) -> None:
        fields = {"cwd": self._cwd, **fields}
        self.events.append(Event(name, fields, len(self.turn_times), self._written))

    def _stop(self) -> None:
        if self.turn_times:
            self._add("Stop", stop_hook_active=False)

    def _begin_turn(self, record: Record) -> None:
        self.turn_times.append(epoch(record["timestamp"]))

    def _read(self, record: Record) -> None:
        if record.get("isSidechain") or record.get("isMeta"):
            return
        self._cwd = record.get("cwd") or self._cwd
        content = record.get("message", {}).get("content", "")
        if record.get("isCompactSummary"):
            if len(self.events) > 1:  # a transcript that opens with it has one start, not two
                self._add("SessionStart", source="compact")
        elif record["type"] == "assistant":
            for call in _blocks(content, "tool_use"):
                self._call(call)
        elif results := _blocks(content, "tool_result"):
            for result in results:
                self._result(record, result)
        elif record["type"] == "user":
            self._prompt(record, content, is_mid_turn=False)
        elif record["type"] == "queue-operation":
            self._follow_the_queue(record)

    def _follow_the_queue(self, record: Record) -> None:
        """A prompt that is dequeued starts a turn, and has a record of its own."""
        if record["operation"] == "enqueue":
            self._queue.append(record)
        elif record["operation"] == "popAll":
            self._queue.clear()
        elif self._queue:
            queued = self._queue.popleft()
            if record["operation"] == "remove":
                self._prompt(record, queued.get("content"), is_mid_turn=True)

    def _prompt(self, record: Record, content: object, *, is_mid_turn: bool) -> None:
        if not (prompt := _as_typed("\n".join(texts(content)))):
            return
        if not is_mid_turn:
            self._stop()
        self._begin_turn(record)
        self._add("UserPromptSubmit", prompt=prompt)

    def _call(self, call: Record) -> None:
        fields = {"tool_name": call["name"], "tool_input": call["input"], "tool_use_id": call["id"]}
        self._calls[call["id"]] = fields
        self._add("PreToolUse", **fields)

    def _result(self, record: Record, result: Record) -> None:
        output, detail = "".join(texts(result.get("content"))), record.get("toolUseResult")
        is_rejected = result.get("is_error") and output.startswith(_REJECTED)
        has_answers = isinstance(detail, dict) and "answers" in detail
        has_comment = _as_typed("\n".join(texts(record["message"]["content"])))
        if has_answers or has_comment or (is_rejected and _FEEDBACK in output):
            self._begin_turn(record)
        call = self._calls.pop(result["tool_use_id"], None)
        if not call or is_rejected:
            return
        if result.get("is_error"):
            self._add("PostToolUseFailure", **call, error=output, is_interrupt=False)
        else:
            self._add("PostToolUse", **call, tool_response=detail or {})


def _blocks(content: object, kind: str) -> list[Record]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if block.get("type") == kind]


def _as_typed(text: str) -> str:
    """Empty for the client's own messages, and for its local commands, which reach no hook."""
    text = text.strip()
    if prompts.is_machine_made(text) or text.startswith(_LOCAL_COMMAND):
        return ""
    if text.startswith("<command-message>"):
        parts = re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text)
        return " ".join(parts).strip()
    return text
