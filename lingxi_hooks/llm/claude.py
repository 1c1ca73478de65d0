"""Claude Code's client as a backend."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lingxi_hooks.hosts.claude import home
from lingxi_hooks.llm import proxies
from lingxi_hooks.llm.clients import Client, json_objects, last_words
from lingxi_hooks.llm.failures import cut_off, failure, kind_of
from lingxi_hooks.llm.protocol import Failure, ModelError, Reply, Request

_VARIABLES = {
    # With attachments on, an `@path` in the text would send that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_NEEDED = (
    "--disable-slash-commands",
    "--json-schema",
    "--no-session-persistence",
    "--settings",
    "--strict-mcp-config",
    "--system-prompt",
    "--tools",
)
# By the client's own type of error. It does not pass on how long a rate limit is to last.
_KINDS: dict[str, Failure] = {
    "authentication_failed": "auth",
    "billing_error": "quota",
    "invalid_request": "reply",
    "rate_limit": "busy",
}


class ClaudeClient(Client):
    name = "claude"
    model_names = r"(.*[./])?claude|haiku|sonnet|opus|fable"
    oldest_version = "2.1.50"

    @staticmethod
    def payer() -> str:
        if os.environ.get("ANTHROPIC_API_KEY"):
            return (
                "the ANTHROPIC_API_KEY in your environment, which overrides a Claude subscription"
            )
        return "your Claude Code login"

    def ask_abilities(self, folder: str) -> list[str]:
        return self.flags([], folder)

    def complete(self, request: Request) -> Reply:
        with TemporaryDirectory(prefix="lingxi-") as folder:
            done = self.run(self._arguments(request), request.text, folder, **_VARIABLES)
        events = {event.get("type", "result"): event for event in json_objects(done.stdout)}
        result = events.get("result", {})
        if result.get("subtype") == "error_max_structured_output_retries":
            raise ModelError("reply", "claude's answers did not fit the schema.")
        if result.get("stop_reason") == "refusal":
            raise ModelError("reply", "claude refused to answer.")
        if done.returncode or result.get("is_error"):
            raise self._failure(events, str(result.get("result") or last_words(done)))
        if "structured_output" in result:
            answer = json.dumps(result["structured_output"])
        else:
            answer = str(result.get("result"))
        usage = result.get("usage", {})
        read = sum(count or 0 for key, count in usage.items() if key.endswith("input_tokens"))
        return Reply(answer, read, usage.get("output_tokens", 0))

    def _failure(self, events: dict[str, dict[str, Any]], detail: str) -> ModelError:
        error_type = str(events.get("assistant", {}).get("error"))
        if error_type == "max_output_tokens":
            return cut_off(self.name)
        limit = events.get("rate_limit_event", {}).get("rate_limit_info", {})
        if error_type == "rate_limit" and limit.get("status") == "rejected":  # a subscription's
            wait = limit.get("resetsAt", 0) - time.time()
            return failure(self.name, "quota", detail, wait if wait > 0 else None)
        status = events.get("result", {}).get("api_error_status")
        return failure(self.name, _KINDS.get(error_type) or kind_of(status), detail)

    def _arguments(self, request: Request) -> list[str]:
        flags = self.abilities(*_NEEDED)
        arguments = ["-p", "--no-session-persistence", "--tools", ""]
        # --safe-mode drops hooks, plugins, MCP and CLAUDE.md but, unlike --bare, keeps the login.
        if "--safe-mode" in flags:
            arguments += ["--safe-mode"]
        else:
            arguments += ["--strict-mcp-config", "--disable-slash-commands"]
        # The variables in the user's settings override the environment, and these override both.
        variables = {**os.environ, **_variables_in_settings()}
        direct = proxies.exemptions(variables, variables.values())
        arguments += ["--settings", json.dumps({"disableAllHooks": True, "env": direct})]
        arguments += ["--model", self.model() or "haiku"]
        if "--effort" in flags:
            arguments += ["--effort", "low"]
        arguments += [
            "--system-prompt",
            request.system,
            "--json-schema",
            json.dumps(request.schema),
        ]
        # Only the stream has the type of an error.
        return [*arguments, "--output-format", "stream-json", "--verbose"]


def _variables_in_settings() -> dict[str, str]:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        settings = json.loads(Path(home(), "settings.json").read_text("utf-8-sig"))
        return {name: str(value) for name, value in settings["env"].items()}
    return {}


CLIENT = ClaudeClient
