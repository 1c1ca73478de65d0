"""Claude Code's transcripts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lingxi_hooks.hosts.actions import EDIT_TOOLS, target
from lingxi_hooks.hosts.claude import folder_name, home
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record, texts

_REJECTED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = "To tell you how to proceed, the user said:\n"
_NOT_HUMAN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")


class ClaudeReader(Reader):
    def __init__(self, host: str) -> None:
        super().__init__(host)
        self._unanswered: tuple[str, int] | None = None
        """The last prompt's parent and the number of turns before it, until there is a reply."""

    @staticmethod
    def find(roots: Iterable[str]) -> Iterator[Path]:
        """Folder names are lossy, so these may hold other repositories' too."""
        prefixes = tuple(map(folder_name, roots))
        for folder in Path(home(), "projects").glob("*"):
            if folder.name.startswith(prefixes):
                yield from folder.glob("*.jsonl")

    @staticmethod
    def claims(path: Path, first: Record) -> bool:
        """They may start with a record of any kind, and so are read as the default host's."""
        return False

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
            if block.get("type") == "tool_use":
                self._tool(str(block.get("name")), block.get("input") or {})

    def _tool(self, name: str, given: Record) -> None:
        if name in EDIT_TOOLS:
            self.conversation.assistant_edited(target(given))
        elif name == "Bash":
            self.conversation.assistant_ran(str(given.get("command", "")))
        elif name.startswith("mcp__") or name == "ExitPlanMode":
            self.conversation.assistant_called(name)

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
            # A skill's record starts with its message. That of a local command, which is no
            # statement, starts with its name.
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
            self._answers(record, detail)
        elif record.get("permissionDecision", {}).get("source", "user").startswith("user"):
            self._said(record, "\n".join(texts(record["message"]["content"])))

    def _answers(self, record: Record, detail: Record) -> None:
        options = {}
        for asked in detail["questions"]:
            options[asked["question"]] = [option["label"] for option in asked.get("options", ())]
        for question, answer in detail["answers"].items():
            self._said(record, str(answer), question=question, options=options.get(question, []))

    def _said(self, record: Record, text: str, **details: object) -> None:
        timestamp = record.get("timestamp")
        origin = record.get("uuid") or (timestamp, text)
        key = f"{origin}{details.get('question', '')}"
        self.conversation.human_said(key, text, timestamp, **details)


def _from_human(record: Record) -> bool:
    """Older transcripts name no origin."""
    return bool((record.get("origin") or {}).get("kind", "human") == "human")


READER = ClaudeReader
