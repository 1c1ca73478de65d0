"""Claude Code's client as a backend."""

import json
import os
from tempfile import TemporaryDirectory

from lingxi_hooks.llm.clients import Client, json_objects, last_words
from lingxi_hooks.llm.protocol import ModelError, Reply, Request, failure

# With attachments on, an `@path` in the text would send that file.
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}


class ClaudeClient(Client):
    name = "claude"

    @staticmethod
    def payer() -> str:
        if os.environ.get("ANTHROPIC_API_KEY"):
            return (
                "the ANTHROPIC_API_KEY in your environment, which overrides a Claude subscription"
            )
        return "your Claude Code login"

    def complete(self, request: Request) -> Reply:
        with TemporaryDirectory(prefix="lingxi-") as folder:
            done = self.run(self._arguments(request), request.text, folder, **_VARIABLES)
        objects = json_objects(done.stdout)
        result = objects[-1] if objects else {}
        if result.get("subtype") == "error_max_structured_output_retries":
            raise ModelError("reply", "claude's answers did not fit the schema.")
        if result.get("stop_reason") == "refusal":
            raise ModelError("reply", "claude refused to answer.")
        if done.returncode or result.get("is_error"):
            detail = str(result.get("result") or last_words(done))
            raise failure(self.name, result.get("api_error_status"), detail)
        if "structured_output" in result:
            answer = json.dumps(result["structured_output"])
        else:
            answer = str(result.get("result"))
        usage = result.get("usage", {})
        read = sum(count or 0 for key, count in usage.items() if key.endswith("input_tokens"))
        return Reply(answer, read, usage.get("output_tokens", 0))

    def _arguments(self, request: Request) -> list[str]:
        # --safe-mode drops hooks, plugins, MCP and CLAUDE.md but, unlike --bare, keeps the login.
        arguments = ["-p", "--safe-mode", "--no-session-persistence", "--tools", ""]
        arguments += ["--model", self.config.model or "haiku", "--effort", "low"]
        arguments += ["--system-prompt", request.system]
        arguments += ["--output-format", "json", "--json-schema", json.dumps(request.schema)]
        return arguments


CLIENT = ClaudeClient
