"""Copilot's transcripts."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lingxi_hooks.hosts.copilot import HEADLESS, TRANSCRIPT, answer_in, file_action, home
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record

_FILE_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor")
_STARTS = ("session.start", "session.resume")


class CopilotReader(Reader):
    def __init__(self, host: str) -> None:
        super().__init__(host)
        self._reasons: set[str] = set()
        """Why Stop hooks have sent the agent back to work. Each will pass for a prompt."""
        self._questions: dict[str, Record] = {}
        self._is_headless = False
        self._turns_before_this_run = 0

    @staticmethod
    def find(roots: Iterable[str]) -> Iterator[Path]:
        """Those of every repository: only the first record tells whose one is."""
        return Path(home(), "session-state").glob(f"*/{TRANSCRIPT}")

    @staticmethod
    def claims(path: Path, first: Record) -> bool:
        if first.get("type") == "session.start":
            return True
        return path.name == TRANSCRIPT and (not first or "data" in first)

    def read(self, record: Record) -> None:
        kind, data = record["type"], record["data"]
        if record.get("agentId") or data.get("parentToolCallId"):  # a subagent's
            return
        if kind.startswith("session."):
            self._session(kind, data)
        elif kind == "system.message":
            self._system_prompt(data["content"])
        elif kind == "user.message":
            self._prompt(record, data)
        elif kind == "assistant.message":
            self.conversation.assistant_said(data.get("content") or "")
        elif kind == "tool.execution_start":
            self._tool(data)
        elif kind == "tool.execution_complete" and data["toolCallId"] in self._questions:
            self._answer(record, self._questions.pop(data["toolCallId"]))
        elif kind == "permission.completed":
            self._refusal(record, data["result"])
        elif kind == "hook.end" and data["hookType"] == "agentStop":
            self._reasons.add(data["output"]["reason"].strip())

    def finish(self) -> None:
        """Where the first record is damaged, its folder still names the conversation."""
        self.conversation.id = self.conversation.id or Path(self.conversation.path).parent.name

    def _session(self, kind: str, data: Record) -> None:
        conversation = self.conversation
        if kind in _STARTS:
            self._turns_before_this_run = len(conversation.turns)
            conversation.id = conversation.id or str(data.get("sessionId") or "")
            conversation.model = conversation.model or str(data.get("selectedModel") or "")
            conversation.latest_cwd = str(data["context"]["cwd"] or "")
            conversation.cwd = conversation.cwd or conversation.latest_cwd
            conversation.subagent |= bool(data.get("detachedFromSpawningParentSessionId"))
        elif kind == "session.context_changed":
            conversation.latest_cwd = str(data["cwd"])

    def _system_prompt(self, text: str) -> None:
        """It is written down after the run's first prompt."""
        self._is_headless = HEADLESS in text.partition("\n")[0]
        for turn in self.conversation.turns[self._turns_before_this_run :]:
            turn.scripted = self._is_headless

    def _prompt(self, record: Record, data: Record) -> None:
        """One with a source is a skill's text, a scheduled prompt or another agent's."""
        self.conversation.recognised = True
        if data["content"].strip() in self._reasons:
            return
        if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
            self._said(record, data["content"])

    def _tool(self, data: Record) -> None:
        name, given = data["toolName"], data.get("arguments") or {}
        if server := data.get("mcpServerName"):
            self.conversation.assistant_called(f"mcp__{server}__{data['mcpToolName']}")
        elif name == "bash":
            self.conversation.assistant_ran(str(given["command"]))
        elif name in _FILE_TOOLS:
            for edit in file_action(self.conversation.cwd, given).edits:
                self.conversation.assistant_edited(edit.path)
        elif name == "exit_plan_mode":
            self.conversation.assistant_called("ExitPlanMode")
        elif name == "ask_user":
            self._questions[data["toolCallId"]] = given

    def _answer(self, record: Record, asked: Record) -> None:
        fields = asked.get("requestedSchema", {}).get("properties", {}).values()
        options = asked.get("choices") or [one for field in fields for one in field.get("enum", ())]
        self._said(
            record,
            answer_in(record["data"]["result"]["content"]),
            question=str(asked.get("message") or asked["question"]),
            options=list(map(str, options)),
        )

    def _refusal(self, record: Record, result: Record) -> None:
        if result["kind"] == "denied-interactively-by-user":
            self._said(record, result.get("feedback") or "")

    def _said(self, record: Record, text: str, **details: object) -> None:
        self.conversation.human_said(
            str(record["id"]), text, record.get("timestamp"), scripted=self._is_headless, **details
        )


READER = CopilotReader
