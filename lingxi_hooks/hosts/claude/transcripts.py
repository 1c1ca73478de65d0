"""Claude Code's transcripts."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from lingxi_hooks.hosts.actions import EDIT_TOOLS, target
from lingxi_hooks.hosts.claude import folder_name, home
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record, texts

_REJECTED = "The user doesn't want to proceed with this tool use."
_FEEDBACK = "To tell you how to proceed, the user said:\n"
_NOT_HUMAN = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")


class ClaudeReader(Reader):
    def __init__(self, host: str) -> None:
        super().__init__(host)
        self._prompted_at: dict[str, int] = {}
        """By the parent of each prompt: the number of turns before it."""
        self._queue: deque[str] = deque()
        self._taken_in: dict[str, Record] = {}
        """What left the queue in mid-turn, and has no record of its own so far."""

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
            return
        conversation.latest_cwd = str(record.get("cwd") or conversation.latest_cwd)
        if kind == "assistant":
            self._hear_what_was_taken_in()
            self._assistant(record)
        elif kind == "user" and not any(map(record.get, _NOT_HUMAN)):
            conversation.subagent = False
            self._user(record)
        elif kind == "queue-operation":
            self._follow_the_queue(record)
        elif kind == "attachment" and record["attachment"].get("type") == "queued_command":
            queued = record["attachment"]
            self._taken_in.pop(text := "\n".join(texts(queued["prompt"])), None)
            is_prompt = queued.get("commandMode", "prompt") == "prompt"
            if is_prompt and _from_human(queued) and _from_human(record):
                self._said(record, text)

    def finish(self) -> None:
        self._hear_what_was_taken_in()

    def _follow_the_queue(self, record: Record) -> None:
        """Older clients record a mid-turn prompt only as it enters and leaves their queue.

        One that is dequeued starts a turn, and `popAll` hands all back to be edited.
        """
        operation = record["operation"]
        if operation == "enqueue":
            self._queue.append("\n".join(texts(record.get("content"))))
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            text = self._queue.popleft()
            if operation == "remove" and "reason" not in record:  # newer clients give one
                self._taken_in[record.get("content") or text] = record

    def _hear_what_was_taken_in(self) -> None:
        for text, record in self._taken_in.items():
            self._said(record, text)
        self._taken_in.clear()

    def _assistant(self, record: Record) -> None:
        content, model = record["message"]["content"], record["message"].get("model")
        if model and model != "<synthetic>":  # which marks the client's own messages
            self.conversation.model = self.conversation.model or str(model)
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
        if parent := record.get("parentUuid"):
            self._branch_at(parent)
        source = record.get("promptSource") or str(record.get("entrypoint")).partition("-")[0]
        self._said(record, text, scripted=source == "sdk" and "origin" not in record)

    def _branch_at(self, parent: str) -> None:
        """A second prompt with one parent follows a rewind, or replaces one withdrawn with Esc."""
        if parent in self._prompted_at:
            self.conversation.go_back(self._prompted_at[parent])
            while self._prompted_at.popitem()[0] != parent:
                pass
        self._prompted_at[parent] = len(self.conversation.turns)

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
    origin = (record.get("origin") or {}).get("kind", "human")
    return bool(origin == "human" and record.get("turnOrigin") != "scheduled")


READER = ClaudeReader
