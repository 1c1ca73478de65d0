"""Gemini CLI's transcripts. A message is written again whenever its tool calls advance."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts.actions import EDIT_TOOLS, target
from lingxi_hooks.hosts.gemini import FEEDBACK, TOOLS, answers_in, beside_the_chats, home, spoken
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record
from lingxi_hooks.hosts.tree import settings_text

_LOG_BYTES = 100_000_000


class GeminiReader(Reader):
    def __init__(self, host: str) -> None:
        super().__init__(host)
        self._turns_before: dict[str, int] = {}
        """By the id of each message."""
        self._finished_calls: set[str] = set()
        self._last_shown = ""

    @staticmethod
    def find(roots: Iterable[str]) -> Iterator[Path]:
        """A subagent's lie one folder deeper."""
        checkouts = list(roots)
        for folder in Path(home(), "tmp").glob("*"):
            started_in = Path(settings_text(str(folder / ".project_root")).strip())
            if any(map(started_in.is_relative_to, checkouts)):
                yield from folder.glob("chats/session-*.jsonl")

    @staticmethod
    def claims(path: Path, first: Record) -> bool:
        is_named_so = path.parent.name == "chats" and path.name.startswith("session-")
        return is_named_so or "projectHash" in first

    def read(self, record: Record) -> None:
        if "projectHash" in record:
            self._header(record)
        elif "$rewindTo" in record:
            self.conversation.go_back(self._turns_before[record["$rewindTo"]])
        elif record["type"] in ("user", "gemini"):
            is_new = record["id"] not in self._turns_before
            self._turns_before.setdefault(record["id"], len(self.conversation.turns))
            if is_new and record["type"] == "user":
                self._user(record)
            elif is_new:
                self.conversation.model = self.conversation.model or str(record.get("model", ""))
                self.conversation.assistant_said(_text(record["content"]))
            for call in record.get("toolCalls", ()):
                self._call(call)

    def _header(self, header: Record) -> None:
        conversation = self.conversation
        conversation.id = str(header["sessionId"])
        conversation.subagent = header.get("kind") == "subagent"
        conversation.cwd = settings_text(self._beside(".project_root")).strip()

    def _user(self, record: Record) -> None:
        """Its preamble, the hooks' context and the tools' results are the user's messages too."""
        conversation, sent = self.conversation, _text(record["content"])
        if not sent or spoken(sent).startswith(FEEDBACK):
            return
        if sent.startswith("<session_context>"):
            if folder := re.search(r"Workspace Directories:\*\*\n +- (.+)", sent):
                conversation.cwd = conversation.cwd or folder[1]
            return
        # It shows what was typed. For a hook's reason, it shows the request before that again.
        text = spoken(_text(record.get("displayContent", record["content"]))).strip()
        if text == self._last_shown and not _led_to(text, sent):
            return
        self._last_shown = text
        is_scripted = text not in self._typed
        conversation.human_said(record["id"], text, record.get("timestamp"), scripted=is_scripted)

    def _call(self, call: Record) -> None:
        if call["status"] != "success" or call["id"] in self._finished_calls:
            return
        self._finished_calls.add(call["id"])
        name, given = str(TOOLS.get(call["name"], call["name"])), call["args"]
        if name in EDIT_TOOLS:
            self.conversation.assistant_edited(target(given))
        elif name == "Bash":
            self.conversation.assistant_ran(str(given["command"]))
        elif name.startswith("mcp_"):
            # It takes the server's name to end at the first underscore.
            self.conversation.assistant_called(name.replace("_", "__", 2))
        elif name == "ExitPlanMode":
            self.conversation.assistant_called(name)
        elif name == "ask_user":
            self._answers(call)

    def _answers(self, call: Record) -> None:
        output = call["result"][0]["functionResponse"]["response"]["output"]
        for number, answer in answers_in(output).items():
            asked = call["args"]["questions"][int(number)]
            self.conversation.human_said(
                f"{call['id']}/{number}",
                answer,
                call.get("timestamp"),
                question=asked["question"],
                options=[option["label"] for option in asked.get("options", ())],
            )

    @cached_property
    def _typed(self) -> set[str]:
        """All that was entered in its interface in this folder. Nothing else marks a script."""
        path = self._beside("logs.json")
        try:
            entries = orjson.loads(read_text(path, _LOG_BYTES))
            messages = [entry.get("message") for entry in entries if isinstance(entry, dict)]
        except FileNotFoundError:
            return set()
        except (OSError, LingxiError, ValueError, TypeError):  # it is rewritten at every prompt
            self.conversation.unsure = f"{path}, which says what you typed, cannot be read now"
            return set()
        return {spoken(message).strip() for message in messages if isinstance(message, str)}

    def _beside(self, name: str) -> str:
        return beside_the_chats(self.conversation.path, name)


def _led_to(typed: str, sent: str) -> bool:
    """Whether a message was made from these words, which may follow a command's name."""
    return (typed.partition(" ")[2] if typed.startswith("/") else typed) in sent


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    parts = (part for part in content if "text" in part and not part.get("thought"))
    return "".join(part["text"] for part in parts if not _is_context(part["text"]))


def _is_context(text: str) -> bool:
    return text.startswith("<hook_context>") and not spoken(text)


READER = GeminiReader
