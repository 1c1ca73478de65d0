"""Codex's transcripts, which it calls rollouts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from lingxi_hooks.hosts.codex import answers_in, home
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record, texts


class CodexReader(Reader):
    """Reads all three forms of rollout: completed items, events, and bare messages."""

    def __init__(self, host: str) -> None:
        super().__init__(host)
        self._scripted = False
        self._family = ""
        self._has_events = False
        self._prompted_at: list[int] = []
        """For each prompt: the number of turns before it."""
        self._options: dict[str, list[str]] = {}
        self._questions: dict[str, dict[str, str]] = {}

    @staticmethod
    def find(roots: Iterable[str]) -> Iterator[Path]:
        """Those of every repository: only a rollout's first record tells whose it is."""
        for folder in ("sessions", "archived_sessions"):
            for pattern in ("rollout-*.jsonl", "rollout-*.jsonl.zst"):
                yield from Path(home(), folder).rglob(pattern)

    @staticmethod
    def claims(path: Path, first: Record) -> bool:
        return path.name.startswith("rollout-") or "payload" in first or "instructions" in first

    def read(self, record: Record) -> None:
        kind, payload = record.get("type"), record.get("payload", record)
        if kind == "session_meta" or (kind is None and "id" in record and "instructions" in record):
            self._header(payload)
        elif kind == "turn_context":
            self.conversation.latest_cwd = str(payload["cwd"])
        elif kind == "event_msg" and payload["type"] == "thread_rolled_back":
            self._roll_back(payload["num_turns"])
        elif kind == "event_msg":
            self._event(record, payload)
        elif kind in ("response_item", "message", "function_call", "function_call_output"):
            self._item(record, payload)

    def _header(self, meta: Record) -> None:
        conversation = self.conversation
        if parent := meta.get("forked_from_id"):  # a copy of the parent's header may follow
            conversation.ancestors.append(str(parent))
            conversation.holds_copies |= not meta.get("history_base")
        if conversation.id:
            return
        conversation.id, conversation.cwd = str(meta.get("id", "")), str(meta.get("cwd", ""))
        conversation.provider = str(meta.get("model_provider") or "")
        source = str(meta.get("source"))
        conversation.subagent = meta.get("thread_source") == "subagent" or "subagent" in source
        self._scripted = source == "exec" or meta.get("originator") == "codex_exec"
        self._family = str(meta.get("forked_from_id") or conversation.id)

    def _roll_back(self, count: int) -> None:
        kept = max(len(self._prompted_at) - count, 0)
        self.conversation.go_back(self._prompted_at[kept])
        del self._prompted_at[kept:]

    def _event(self, record: Record, payload: Record) -> None:
        item = payload["item"] if payload["type"] == "item_completed" else payload
        text = "\n".join(texts(item.get("content") or item.get("message")))
        if item["type"] in ("UserMessage", "user_message") and item.get("kind", "plain") == "plain":
            if not self._has_events:  # what the bare messages gave so far, this event repeats
                self._has_events = True
                self.conversation.turns.clear()
            self._prompted_at.append(len(self.conversation.turns))
            self._prompt(record, text, item.get("id"))
        elif item["type"] in ("AgentMessage", "agent_message"):
            self.conversation.assistant_said(text)
        elif item["type"] in ("FileChange", "patch_apply_end"):
            for path in item.get("changes", ()):
                self.conversation.assistant_edited(path)
        elif item["type"] in ("CommandExecution", "exec_command_end"):
            self.conversation.assistant_ran(item["command"][-1])  # after the shell and its flag
        elif item["type"] == "McpToolCall":
            self.conversation.assistant_called(f"mcp__{item['server']}__{item['tool']}")

    def _item(self, record: Record, item: Record) -> None:
        if item["type"] == "function_call" and item["name"].startswith("request_user_input"):
            self._asked(item)
        elif item["type"] == "function_call_output" and item["call_id"] in self._questions:
            asked = self._questions.pop(item["call_id"])
            for name, answer in orjson.loads(item["output"]).get("answers", {}).items():
                self._answer(record, item["call_id"], asked[name], ", ".join(answer["answers"]))
        elif item["type"] == "message" and not self._has_events:
            self._bare_message(record, item)

    def _asked(self, call: Record) -> None:
        asked = self._questions[call["call_id"]] = {}
        for question in orjson.loads(call["arguments"])["questions"]:
            text = question.get("question") or question["title"]
            asked[question.get("id", "")] = text
            self._options[text] = [_label(option) for option in question.get("options") or ()]

    def _bare_message(self, record: Record, item: Record) -> None:
        metadata = item.get("internal_chat_message_metadata_passthrough", {})
        labels = metadata.get("content_item_kinds")
        for text in texts(item["content"]):
            if item["role"] == "assistant":
                self.conversation.assistant_said(text)
            elif item["role"] == "user" and labels in (None, ["user.text"]):
                if not self.conversation.cwd and (cwd := re.search("<cwd>(.*?)</cwd>", text)):
                    self.conversation.cwd = cwd[1]
                # Where messages have no labels, a tag marks the host's own text.
                if not re.match(r"\s*<[\w-]+[ >]", text):
                    self._prompt(record, text, None)

    def _prompt(self, record: Record, text: str, item_id: str | None) -> None:
        # Older forks copy their parent's prompts, with no ids and new times.
        key = f"{self.conversation.id}{item_id}{text}" if item_id else f"{self._family}{text}"
        if answers := answers_in(text):
            for question, answer in answers:
                self._answer(record, key, question, answer)
        else:
            self.conversation.human_said(
                key, text, record.get("timestamp"), scripted=self._scripted
            )

    def _answer(self, record: Record, key: str, question: str, answer: str) -> None:
        options = self._options.get(question, [])
        key = f"{self._family}{key}{question}"
        timestamp = record.get("timestamp")
        self.conversation.human_said(key, answer, timestamp, question=question, options=options)


def _label(option: Record | str) -> str:
    return option["label"] if isinstance(option, dict) else option


READER = CodexReader
