"""Codex's client as a backend."""

import json
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from lingxi_hooks.hosts.codex.endpoints import base_urls, table, user_settings
from lingxi_hooks.llm.clients import Client, json_objects, last_words
from lingxi_hooks.llm.failures import cut_off, failure, kind_of
from lingxi_hooks.llm.protocol import Failure, ModelError, Reply, Request

_NEEDED = ("--disable", "--ephemeral", "--json", "--output-schema", "shell_tool")
_DISABLED_FEATURES = (
    "hooks",
    "codex_hooks",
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
_NO_AGENTS = "agents.enabled=false"
_SETTINGS = (
    _NO_AGENTS,
    "skills.include_instructions=false",
    'web_search="disabled"',
    'model_reasoning_effort="low"',
    "notify=[]",
)
# `codex exec` gives an error no field but its message. That opens with Codex's own words for the
# type, or with the status; what a server said comes after, and is not looked at.
_STATUS = re.compile(r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b")
_OPENINGS: dict[str, Failure] = {
    "You've hit your usage limit": "quota",
    "Quota exceeded": "quota",
    "rate limit exceeded": "busy",
    "Missing environment variable": "auth",
    "Your access token could not be refreshed": "auth",
    "Codex ran out of room": "reply",
}
_CUT_OFF = re.compile(r"(stream [\w ]+: )?Incomplete response returned, reason: max_output_tokens")


class CodexClient(Client):
    name = "codex"
    overhead_tokens = 4300
    model_names = r"(openai/)?(gpt|o\d|codex)"
    oldest_version = "0.106.0"

    @staticmethod
    def payer() -> str:
        if os.environ.get("CODEX_API_KEY"):
            return "the CODEX_API_KEY in your environment"
        return "your Codex login"

    def ask_abilities(self, folder: str) -> list[str]:
        """An unknown feature is fatal, and so is a setting whose type has changed."""

        def features(*settings: str) -> list[str]:
            options = [word for setting in settings for word in ("-c", setting)]
            done = self.run([*options, "features", "list"], "", folder, CODEX_HOME=folder)
            return [] if done.returncode else re.findall(r"(?m)^\w+", done.stdout)

        flags = self.flags(["exec"], folder, CODEX_HOME=folder)
        if names := features(*_SETTINGS):
            return [*flags, *names, *_SETTINGS]
        return [*flags, *features(), *filter(features, _SETTINGS)]

    def endpoints(self) -> list[str]:
        return list(base_urls(user_settings()).values())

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
            raise self._failure(detail or last_words(done))
        usage = events.get("turn.completed", {}).get("usage", {})
        return Reply(answer, usage.get("input_tokens", 0), usage.get("output_tokens", 0))

    def _failure(self, message: str) -> ModelError:
        if _CUT_OFF.match(message):
            return cut_off(self.name)
        return failure(self.name, _kind(message), message)

    def _arguments(self, folder: str) -> list[str]:
        abilities = self.abilities(*_NEEDED)
        # Codex always offers its patch tool. A read-only sandbox leaves that nothing to do.
        arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
        unwanted = list(_DISABLED_FEATURES)
        if _NO_AGENTS not in abilities:
            unwanted.append("multi_agent")
        for feature in unwanted:
            if feature in abilities:
                arguments += ["--disable", feature]
        for setting in _SETTINGS:
            if setting in abilities:
                arguments += ["-c", setting]
        arguments += ["-c", f"mcp_servers={_servers_switched_off()}"]
        if model := self.model():
            arguments += ["-m", model]
        arguments += ["--output-schema", "schema.json", "-o", "answer.json"]
        system = json.dumps(f"{folder}/system.md", ensure_ascii=False)
        return [*arguments, "-c", f"model_instructions_file={system}", "-"]


def _kind(message: str) -> Failure:
    if match := _STATUS.match(message):
        status = int(match[1])
        return "busy" if status == 429 else kind_of(status)  # a used-up quota has its own words
    for opening, kind in _OPENINGS.items():
        if message.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").startswith(opening):
            return kind
    if bodies := json_objects(message):  # of a 400, the body is all that it shows
        error = table(bodies[0], "error")
        return kind_of(400, error.get("code"), error.get("type"))
    return "unclear"


def _servers_switched_off() -> str:
    """Codex starts each MCP server that is not. It splits a key at every dot, but not a value."""
    names = [json.dumps(name, ensure_ascii=False) for name in table(user_settings(), "mcp_servers")]
    return "{" + ", ".join(f"{name} = {{enabled = false}}" for name in names) + "}"


CLIENT = CodexClient
