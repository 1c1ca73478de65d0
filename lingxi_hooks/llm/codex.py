"""Codex's client as a backend."""

import json
import os
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from lingxi_hooks.hosts.codex import home
from lingxi_hooks.llm.clients import Client, json_objects, last_words
from lingxi_hooks.llm.protocol import Reply, Request, failure

_DISABLED_FEATURES = (
    "hooks",
    "plugins",
    "apps",
    "shell_tool",
    "unbounded_connection_retries",
    "view_image",
    "image_generation",
    "code_mode_host",
    "goals",
    "sleep_tool",
    "memories",
)
_SETTINGS = (
    "agents.enabled=false",
    "skills.include_instructions=false",
    'web_search="disabled"',
    'model_reasoning_effort="low"',
    "notify=[]",
)


class CodexClient(Client):
    name = "codex"
    overhead_tokens = 4300

    @staticmethod
    def payer() -> str:
        if os.environ.get("CODEX_API_KEY"):
            return "the CODEX_API_KEY in your environment"
        return "your Codex login"

    def complete(self, request: Request) -> Reply:
        with TemporaryDirectory(prefix="lingxi-") as folder:
            Path(folder, "system.md").write_text(request.system, "utf-8")
            Path(folder, "schema.json").write_text(json.dumps(request.schema), "utf-8")
            Path(folder, "answer.json").touch()
            done = self.run(self._arguments(folder), request.text, folder)
            answer = Path(folder, "answer.json").read_text("utf-8", "replace")
        events = {event.get("type"): event for event in json_objects(done.stdout)}
        if done.returncode:
            detail = events.get("turn.failed", {}).get("error", {}).get("message")
            raise failure(self.name, None, detail or last_words(done))
        usage = events.get("turn.completed", {}).get("usage", {})
        return Reply(answer, usage.get("input_tokens", 0), usage.get("output_tokens", 0))

    def _arguments(self, folder: str) -> list[str]:
        # Codex always offers its patch tool. A read-only sandbox leaves that nothing to do.
        arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        for feature in _DISABLED_FEATURES:
            arguments += ["--disable", feature]
        for setting in _SETTINGS:
            arguments += ["-c", setting]
        for server in _servers():
            arguments += ["-c", f"mcp_servers.{server}.enabled=false"]
        if self.config.model:
            arguments += ["-m", self.config.model]
        arguments += ["--output-schema", "schema.json", "-o", "answer.json"]
        system = json.dumps(f"{folder}/system.md", ensure_ascii=False)
        return [*arguments, "-c", f"model_instructions_file={system}", "-"]


def _servers() -> list[str]:
    """The user's MCP servers, which Codex starts unless each is switched off by name."""
    path = Path(home(), "config.toml")
    try:
        return list(tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", {}))
    except (OSError, ValueError):
        return []


CLIENT = CodexClient
