"""A conversation as a host holds it: its own payloads to its registered hooks, and a transcript."""

import json
import re
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from lingxi_hooks import hosts
from lingxi_hooks.hosts.gemini import EVENTS
from tests.support.gemini import log_typed
from tests.support.transcripts import path_and_records
from tests.support.world import World

Json = dict[str, Any]
Runner = Callable[[str, Json], Json]
"""Gives a payload to a registered command, and returns its output."""

_GEMINI_EVENTS = {common: own for own, common in EVENTS.items()}


def install(world: World) -> None:
    for host in hosts.HOSTS:
        world.cli("install", "--host", host)


class Conversation:
    def __init__(self, world: World, host: str, run: Runner) -> None:
        self.world, self.host, self.run = world, host, run
        self.id = str(uuid.uuid4())
        self._groups = _registered(world, host)
        self._turns: list[tuple[str, str]] = []
        self._turn_id = ""
        self._written = 0
        self.transcript = self._write()

    def start(self) -> Json:
        return self._fire("SessionStart", source="new" if self.host == "copilot" else "startup")

    def prompt(self, text: str) -> Json:
        self._turn_id = str(uuid.uuid4())
        if self.host == "gemini":
            log_typed(self.transcript.parents[1], self.id, text)
        output = self._fire("UserPromptSubmit", prompt=text)
        self._write(("user", text))
        return output

    def command(self, command: str) -> str:
        """Returns the reason if it is denied. Otherwise it has run."""
        tool = "run_shell_command" if self.host == "gemini" else "Bash"
        return self._call(tool, {"command": command}, ("ran", command), ("tool", "fine"))

    def edit(self, name: str, line: str) -> str:
        """Returns the reason if it is denied."""
        path = str(self.world.repo / name)
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch"
        tool, given = {
            "claude": ("Write", {"file_path": path, "content": line}),
            "codex": ("apply_patch", {"command": patch}),
            "copilot": ("Write", {"path": path, "file_text": line}),
            "gemini": ("write_file", {"file_path": name, "content": line}),
        }[self.host]
        return self._call(tool, given)

    def stop(self, *, again: bool = False) -> str:
        """Returns the reason if the turn is to go on."""
        self._write(("assistant", "Done."))
        return str(self._fire("Stop", stop_hook_active=again).get("reason", ""))

    def end(self) -> None:
        self._fire("SessionEnd", reason="other")

    def _call(self, tool: str, given: Json, *turns: tuple[str, str]) -> str:
        call: Json = {"tool_name": tool, "tool_input": given}
        if self.host in ("claude", "codex"):
            call["tool_use_id"] = uuid.uuid4().hex
        output = self._fire("PreToolUse", **call)
        nested = output.get("hookSpecificOutput", {})
        if reason := output.get("reason") or nested.get("permissionDecisionReason"):
            return str(reason)
        self._write(*turns)
        result = {
            "claude": {"tool_response": {"stdout": "fine", "stderr": ""}},
            "codex": {"tool_response": "fine"},
            "copilot": {"tool_result": {"result_type": "success", "text_result_for_llm": "fine"}},
            "gemini": {"tool_response": {"llmContent": "Output: fine"}},
        }[self.host]
        self._fire("PostToolUse", **call, **result)
        return ""

    def _fire(self, event: str, **fields: Any) -> Json:
        if self.host != "copilot" or event == "Stop":
            fields["transcript_path"] = str(self.transcript)
        if self.host in ("copilot", "gemini"):
            fields["timestamp"] = _now()
        elif self._turn_id:
            fields["prompt_id" if self.host == "claude" else "turn_id"] = self._turn_id
        if self.host == "gemini":
            event = _GEMINI_EVENTS.get(event, event)
        (group,) = self._groups[event]
        if not re.search(group.get("matcher", ""), fields.get("tool_name", "")):
            return {}
        (handler,) = [one for one in group["hooks"] if not one.get("async")]
        payload = self.world.payload(event, session=self.id, **fields)
        return self.run(handler.get("command") or handler["bash"], payload)

    def _write(self, *turns: tuple[str, str]) -> Path:
        self._turns += turns
        cwd = str(self.world.repo)
        path, records = path_and_records(self.world, self._turns, self.host, self.id, cwd)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            for record in islice(records, self._written, None):
                print(json.dumps(record | {"timestamp": _now()}, separators=(",", ":")), file=file)
                self._written += 1
        return Path(path)


@cache
def _registered(world: World, host: str) -> Json:
    path = hosts.load(host).registration(world.place).hooks_file
    return dict(json.loads(path.read_text("utf-8"))["hooks"])


def _now() -> str:
    moment = datetime.fromtimestamp(time.time(), UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
