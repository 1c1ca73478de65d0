"""A stand-in for Claude Code, with one version of lingxi installed in a scratch repository."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.common import scratch_world
from benchmarks.history.events import Event
from benchmarks.history.notes import LessonNote
from benchmarks.history.paths import Paths
from benchmarks.history.registered import Registered
from benchmarks.history.runners import Run, Runner
from lingxi_hooks.posix import Flock
from tests.upgrade.installation import HOOK_FILES, Installation


@dataclass(frozen=True)
class Version:
    name: str
    source: Path
    runner: Runner
    is_release: bool = False


@dataclass(frozen=True)
class Output:
    """What reached the agent."""

    event: Event
    text: str
    interrupts: bool


@dataclass
class Trace:
    """What one version did in one conversation."""

    outputs: list[Output] = field(default_factory=list)
    ranked: list[tuple[str, str]] = field(default_factory=list)
    """Each prompt, with the id of a note that ranking put beside it."""
    faults: list[str] = field(default_factory=list)
    seconds: float = 0


class Client:
    def __init__(self, version: Version, lingxi: Installation, run: Run, roots: list[str]) -> None:
        self.version, self.lingxi, self._run = version, lingxi, run
        self._world = lingxi.world
        self._paths = Paths(roots, self._world.repo)
        self._hooks = Registered(self._world.repo / HOOK_FILES["claude"])
        self._conversation, self._trace = "", Trace()
        self._transcript = ""
        self._retried: dict[str, str] = {}

    def begin(self, conversation: int, notes: list[LessonNote]) -> None:
        self._conversation, self._trace = f"conversation-{conversation}", Trace()
        self._retried.clear()
        world = self._world
        for note in notes:
            is_personal = note.scope == "personal"
            folder = world.home / ".lingxi/memory" if is_personal else world.state / "local"
            if not (path := folder / f"{note.id}.md").exists():
                folder.mkdir(parents=True, exist_ok=True)
                text = note.for_the_release() if self.version.is_release else note.text
                path.write_text(text, "utf-8")

    def begin_with(self, conversation: str, transcript: Path) -> None:
        """A conversation that lingxi is to learn from."""
        self._conversation, self._trace = conversation, Trace()
        self._transcript = str(transcript)
        self._retried.clear()

    def end(self) -> Trace:
        # A hook that fails is silent, and fast.
        self._trace.faults += [f"hook error: {row['error']}" for row in self._take_log("errors")]
        return self._trace

    def play(self, event: Event) -> None:
        fields = dict(event.fields)
        if (call := fields.get("tool_use_id")) in self._retried:
            fields["tool_use_id"] = self._retried[call]
        is_interrupted = self._fire(event, fields)
        if event.name == "UserPromptSubmit":
            self._note_ranked(fields["prompt"])
        elif is_interrupted and event.name == "PreToolUse":
            self._retried[call] = f"{call}-again"
            if self._fire(event, fields | {"tool_use_id": self._retried[call]}):
                self._trace.faults.append("a held call was denied again")
        elif is_interrupted and self._fire(event, fields | {"stop_hook_active": True}):
            self._trace.faults.append("a continued turn was continued again")

    def _fire(self, event: Event, fields: dict[str, Any]) -> bool:
        """Whether a hook held the call, or continued the turn."""
        if not (commands := self._hooks.commands(event.name, fields)):
            return False
        payload = {"hook_event_name": event.name, "session_id": self._conversation, **fields}
        if self._transcript:
            payload["transcript_path"] = self._transcript
        data = self._paths.mapped(json.dumps(payload))
        outputs = []
        for command in commands:
            start = time.perf_counter()
            reply = self._run(command, data)
            self._trace.seconds += time.perf_counter() - start
            outputs.append(_output(event, reply))
        self._trace.outputs += [output for output in outputs if output.text or output.interrupts]
        return any(output.interrupts for output in outputs)

    def _note_ranked(self, prompt: str) -> None:
        for row in self._take_log("deliveries"):
            if row["event"] == "UserPromptSubmit":
                ids = [given["id"] for given in row["given"] if given["reason"].startswith("score")]
                self._trace.ranked += [(prompt, name) for name in ids]

    def _take_log(self, name: str) -> list[dict[str, Any]]:
        """Its lines since the last call."""
        path = self._world.state / f"{name}.jsonl"
        if not path.exists():
            return []
        lines = path.read_bytes().splitlines()
        path.unlink()
        return [json.loads(line) for line in lines if line]


def _output(event: Event, reply: dict[str, Any]) -> Output:
    specific = reply.get("hookSpecificOutput", {})
    texts = [
        specific.get("additionalContext"),
        specific.get("permissionDecisionReason"),
        reply.get("reason"),
    ]
    is_held = specific.get("permissionDecision") == "deny"
    is_continued = event.name == "Stop" and reply.get("decision") == "block"
    return Output(event, "\n".join(filter(None, texts)), is_held or is_continued)


@contextmanager
def installed(version: Version, roots: list[str]) -> Iterator[Client]:
    with scratch_world() as world:
        lingxi = Installation(world, version.source)
        world.configure(backend="none")
        lingxi.run("install")
        # A hook starts no worker while the worker's lock is held.
        with Flock(str(world.state / "locks/worker"), wait=60), version.runner(lingxi) as run:
            yield Client(version, lingxi, run, roots)
