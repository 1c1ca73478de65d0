"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lingxi_hooks.hosts.actions import EDIT_TOOLS
from lingxi_hooks.hosts.conversation import Conversation, Record, texts

_REJECTED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = "To tell you how to proceed, the user said:\n"
_NOT_HUMAN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def folder_name(directory: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", directory)[:200]


def transcripts(roots: Iterable[str]) -> Iterator[Path]:
    """Those that may belong to the checkouts. Folder names are lossy, so only a record's `cwd` decides."""
    prefixes = tuple(map(folder_name, roots))
    for folder in (home() / "projects").glob("*"):
        if folder.name.startswith(prefixes):
            yield from folder.glob("*.jsonl")


class Reader:
    def __init__(self) -> None:
        self.conversation = Conversation("claude")
        self._unanswered: tuple[str, int] | None = None
        """The parent of the last prompt and the number of turns before it, until the assistant replies."""

    def read(self, record: Record) -> None:
        conversation, kind = self.conversation, record.get("type")
        conversation.id = conversation.id or str(record.get("sessionId") or "")
        conversation.cwd = conversation.cwd or str(record.get("cwd") or "")
        if record.get("isSidechain"):
            conversation.subagent = not conversation.recognised
        elif kind == "assistant":
            self._assistant(record)
        elif kind == "user" and not any(map(record.get, _NOT_HUMAN)):
            conversation.subagent = False
            self._user(record)
        elif kind == "attachment" and record["attachment"].get("type") == "queued_command":
            queued = record["attachment"]
            if _from_human(queued) and queued.get("commandMode", "prompt") == "prompt":
                self._said(record, "\n".join(texts(queued["prompt"])))

    def _assistant(self, record: Record) -> None:
        self._unanswered = None
        content = record["message"]["content"]
        self.conversation.assistant_said("\n".join(texts(content)))
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use" and block.get("name") in EDIT_TOOLS:
                target = block["input"].get("file_path") or block["input"].get("notebook_path", "")
                self.conversation.assistant_edited(str(target))

    def _user(self, record: Record) -> None:
        content = record["message"]["content"]
        results = [
            block
            for block in content
            if isinstance(block, dict) and block.get("type") == "tool_result"
        ]
        self.conversation.recognised = True
        if results:
            self._beside_a_tool(record, results[0])
        elif _from_human(record) and record.get("rowSource") != "harness":
            self._prompt(record, "\n".join(texts(content)))

    def _prompt(self, record: Record, text: str) -> None:
        if text.lstrip().startswith(("<command-name>", "<command-message>")):
            # A skill's record starts with its message; a local command's, which is no statement, with its name.
            if "origin" not in record and text.lstrip().startswith("<command-name>"):
                return
            name = re.search(r"<command-name>/?(.*?)</", text)
            arguments = re.search(r"(?s)<command-args>(.*)</command-args>", text)
            text = f"/{name[1].lower()} {arguments[1]}" if name and arguments else ""
        turns, parent = self.conversation.turns, record.get("parentUuid")
        if parent and self._unanswered and self._unanswered[0] == parent:
            del turns[self._unanswered[1] :]  # withdrawn with Esc, and typed anew
        self._unanswered = (str(parent), len(turns))
        source = record.get("promptSource") or str(record.get("entrypoint")).partition("-")[0]
        self._said(record, text, scripted=source == "sdk" and "origin" not in record)

    def _beside_a_tool(self, record: Record, result: Record) -> None:
        output, detail = "".join(texts(result.get("content"))), record.get("toolUseResult")
        if record.get("userFeedback"):
            self._said(record, record["userFeedback"])
        elif result.get("is_error") and output.startswith(_REJECTED):
            self._said(record, output.partition(_FEEDBACK)[2])
        elif isinstance(detail, dict) and "questions" in detail and "answers" in detail:
            options = {
                q["question"]: [o["label"] for o in q.get("options", ())]
                for q in detail["questions"]
            }
            for question, answer in detail["answers"].items():
                self._said(
                    record, str(answer), question=question, options=options.get(question, [])
                )
        elif record.get("permissionDecision", {}).get("source", "user").startswith("user"):
            self._said(record, "\n".join(texts(record["message"]["content"])))

    def _said(self, record: Record, text: str, **details: object) -> None:
        key = (
            f"{record.get('uuid') or (record.get('timestamp'), text)}{details.get('question', '')}"
        )
        self.conversation.human_said(key, text, record, **details)


def _from_human(record: Record) -> bool:
    """Older transcripts name no origin."""
    return bool((record.get("origin") or {}).get("kind", "human") == "human")
