"""Codex's transcripts, which it calls rollouts."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from lingxi_hooks.hosts import prompts
from lingxi_hooks.hosts.conversation import Conversation, Record, texts


def home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def transcripts(roots: Iterable[str]) -> Iterator[Path]:
    """Those of every repository: only a rollout's first record tells whose it is."""
    for folder in ("sessions", "archived_sessions"):
        for pattern in ("rollout-*.jsonl", "rollout-*.jsonl.zst"):
            yield from (home() / folder).rglob(pattern)


class Reader:
    """Reads today's completed items, the events before them, and the bare messages of the oldest rollouts."""

    def __init__(self) -> None:
        self.conversation = Conversation("codex")
        self._scripted = False
        self._family = ""
        self._has_events = False
        self._options: dict[str, list[str]] = {}
        self._questions: dict[str, dict[str, str]] = {}

    def read(self, record: Record) -> None:
        kind, payload = record.get("type"), record.get("payload", record)
        if kind == "session_meta" or (kind is None and "id" in record and "instructions" in record):
            self._header(payload)
        elif kind == "event_msg":
            self._event(record, payload)
        elif kind in ("response_item", "message", "function_call", "function_call_output"):
            self._item(record, payload)

    def _header(self, meta: Record) -> None:
        conversation = self.conversation
        if not conversation.id:
            conversation.id, conversation.cwd = str(meta.get("id", "")), str(meta.get("cwd", ""))
            conversation.subagent = meta.get("thread_source") == "subagent" or "subagent" in str(
                meta.get("source")
            )
            self._scripted = meta.get("source") == "exec" or meta.get("originator") == "codex_exec"
            self._family = str(meta.get("forked_from_id") or conversation.id)

    def _event(self, record: Record, payload: Record) -> None:
        item = payload["item"] if payload["type"] == "item_completed" else payload
        text = "\n".join(texts(item.get("content") or item.get("message")))
        if item["type"] in ("UserMessage", "user_message") and item.get("kind", "plain") == "plain":
            if not self._has_events:  # what the bare messages gave so far, this event repeats
                self._has_events = True
                self.conversation.turns.clear()
            self._prompt(record, text, item.get("id"))
        elif item["type"] in ("AgentMessage", "agent_message"):
            self.conversation.assistant_said(text)
        elif item["type"] in ("FileChange", "patch_apply_end"):
            for path in item.get("changes", ()):
                self.conversation.assistant_edited(path)

    def _item(self, record: Record, item: Record) -> None:
        if item["type"] == "function_call" and item["name"].startswith("request_user_input"):
            asked = self._questions[item["call_id"]] = {}
            for question in orjson.loads(item["arguments"])["questions"]:
                text = asked[question.get("id", "")] = question.get("question") or question["title"]
                options = question.get("options") or ()
                self._options[text] = [o["label"] if isinstance(o, dict) else o for o in options]
        elif item["type"] == "function_call_output" and item["call_id"] in self._questions:
            asked = self._questions.pop(item["call_id"])
            for name, answer in orjson.loads(item["output"]).get("answers", {}).items():
                self._answer(record, item["call_id"], asked[name], ", ".join(answer["answers"]))
        elif item["type"] == "message" and not self._has_events:
            self._bare_message(record, item)

    def _bare_message(self, record: Record, item: Record) -> None:
        labels = item.get("internal_chat_message_metadata_passthrough", {}).get(
            "content_item_kinds"
        )
        for text in texts(item["content"]):
            if item["role"] == "assistant":
                self.conversation.assistant_said(text)
            elif item["role"] == "user" and labels in (None, ["user.text"]):
                if not self.conversation.cwd and (cwd := re.search("<cwd>(.*?)</cwd>", text)):
                    self.conversation.cwd = cwd[1]
                if not re.match(
                    r"\s*<[\w-]+[ >]", text
                ):  # unlabelled, so a tag marks the host's own text
                    self._prompt(record, text, None)

    def _prompt(self, record: Record, text: str, item_id: str | None) -> None:
        # Older forks copy their parent's prompts, with no ids and new times.
        key = f"{self.conversation.id}{item_id}{text}" if item_id else f"{self._family}{text}"
        if answers := prompts.replies(text):
            for question, answer in answers:
                self._answer(record, key, question, answer)
        else:
            self.conversation.human_said(key, text, record, scripted=self._scripted)

    def _answer(self, record: Record, key: str, question: str, answer: str) -> None:
        options = self._options.get(question, [])
        key = f"{self._family}{key}{question}"
        self.conversation.human_said(key, answer, record, question=question, options=options)
