"""The hosts' own command-line clients as backends, on the user's login."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lingxi_hooks.config import Config
from lingxi_hooks.hosts import codex
from lingxi_hooks.llm.protocol import ModelError, Reply, Request, failure
from lingxi_hooks.posix import run_contained

# Variables by which a client would take itself for a part of the user's session, and those it has no use for.
_SESSION = re.compile(
    r"CLAUDECODE|CLAUDE_(PID|ENV_FILE|PROJECT_DIR|CODE_(SESSION|MESSAGING|ENTRYPOINT).*)|CODEX_THREAD_ID|MATRIX_.*"
)


def _run(
    command: list[str], text: str, folder: str, timeout: float, **variables: str
) -> subprocess.CompletedProcess[str]:
    name = command[0]
    program = shutil.which(name)
    if not program or not os.path.isabs(program):
        raise ModelError(
            "unavailable", f"`{name}` is not on PATH. Install it, or choose another `backend`."
        )
    env = {key: value for key, value in os.environ.items() if not _SESSION.fullmatch(key)}
    env |= {"LINGXI_INTERNAL": "1", **variables}
    try:
        return run_contained([program, *command[1:]], text, cwd=folder, env=env, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise ModelError(
            "timeout", f"{name} timed out after {timeout:g} s and was ended."
        ) from None
    except OSError as error:
        raise ModelError("unavailable", f"{program} cannot be run: {error.strerror}.") from None


def _objects(output: str) -> list[dict[str, Any]]:
    """The JSON objects in a client's output: one, a list, or one to a line."""
    for pieces in ([output], output.splitlines()):
        found = []
        for piece in pieces:
            with suppress(ValueError):
                value = json.loads(piece)
                found += value if isinstance(value, list) else [value]
        if found:
            return [value for value in found if isinstance(value, dict)]
    return []


@dataclass
class ClaudeClient:
    config: Config
    name: str = "claude"

    def complete(self, request: Request) -> Reply:
        # --safe-mode drops hooks, plugins, MCP and CLAUDE.md but, unlike --bare, keeps the login.
        command = [
            *("claude", "-p", "--safe-mode", "--no-session-persistence", "--tools", ""),
            *(
                "--model",
                self.config.model or "haiku",
                "--effort",
                "low",
                "--system-prompt",
                request.system,
            ),
            *("--output-format", "json", "--json-schema", json.dumps(request.schema)),
        ]
        with TemporaryDirectory(prefix="lingxi-") as folder:
            # With attachments on, an `@path` in the text would send that file.
            variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
            done = _run(command, request.text, folder, self.config.timeout_seconds, **variables)
        result = (_objects(done.stdout) or [{}])[-1]
        if result.get("subtype") == "error_max_structured_output_retries":
            raise ModelError("reply", "claude's answers did not fit the schema.")
        if result.get("stop_reason") == "refusal":
            raise ModelError("reply", "claude refused to answer.")
        if done.returncode or result.get("is_error"):
            detail = result.get("result") or done.stderr[-300:] or f"exit status {done.returncode}."
            raise failure(self.name, result.get("api_error_status"), str(detail))
        usage = result.get("usage", {})
        answer = (
            json.dumps(result["structured_output"])
            if "structured_output" in result
            else result.get("result")
        )
        read = sum(count for key, count in usage.items() if key.endswith("input_tokens") and count)
        return Reply(str(answer), read, usage.get("output_tokens", 0))


@dataclass
class CodexClient:
    """Codex always offers its patch tool; a read-only sandbox in an empty folder leaves that nothing to do."""

    config: Config
    name: str = "codex"

    def complete(self, request: Request) -> Reply:
        features = ("hooks plugins apps shell_tool unbounded_connection_retries view_image image_generation "
                    "code_mode_host goals sleep_tool memories")  # fmt: skip
        settings = [
            "agents.enabled=false",
            "skills.include_instructions=false",
            'web_search="disabled"',
            'model_reasoning_effort="low"',
            "notify=[]",
            *(f"mcp_servers.{name}.enabled=false" for name in _codex_servers()),
        ]
        command = [
            *("codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"),
            *(part for feature in features.split() for part in ("--disable", feature)),
            *(part for setting in settings for part in ("-c", setting)),
            *(("-m", self.config.model) if self.config.model else ()),
            *("--output-schema", "schema.json", "-o", "answer.json"),
        ]
        with TemporaryDirectory(prefix="lingxi-") as folder:
            Path(folder, "system.md").write_text(request.system, "utf-8")
            Path(folder, "schema.json").write_text(json.dumps(request.schema), "utf-8")
            Path(folder, "answer.json").touch()
            command += [
                "-c",
                f"model_instructions_file={json.dumps(f'{folder}/system.md', ensure_ascii=False)}",
                "-",
            ]
            done = _run(command, request.text, folder, self.config.timeout_seconds)
            answer = Path(folder, "answer.json").read_text("utf-8", "replace")
        events = {event.get("type"): event for event in _objects(done.stdout)}
        if done.returncode:
            detail = events.get("turn.failed", {}).get("error", {}).get("message")
            raise failure(
                self.name, None, detail or done.stderr[-300:] or f"exit status {done.returncode}."
            )
        usage = events.get("turn.completed", {}).get("usage", {})
        return Reply(answer, usage.get("input_tokens", 0), usage.get("output_tokens", 0))


def _codex_servers() -> list[str]:
    """The user's MCP servers, which Codex starts unless each is switched off by name."""
    path = codex.home() / "config.toml"
    try:
        return list(tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", {}))
    except (OSError, ValueError):
        return []
