"""The real Claude Code and Codex, from this checkout's own npm copies, against a scripted API."""

import json
import os
import subprocess

import pytest

from tests.support.api import Call, text_of
from tests.support.world import SOURCE

_BINARIES = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": "@openai/codex-*/vendor/*/bin/codex",
}

_CODEX_CONFIG = """model_provider = "mock"
check_for_update_on_startup = false
sandbox_workspace_write.exclude_slash_tmp = true
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def binary(host):
    found = sorted((SOURCE / ".cache/clients/node_modules").glob(_BINARIES[host]))
    if not found:
        missing(f"no copy of {host}; ./test.sh installs one with npm")
    return found[0]


class Clients:
    def __init__(self, world, api):
        self.world, self.api = world, api
        for host in _BINARIES:
            (world.bin / host).symlink_to(binary(host))
        world.env |= {
            "ANTHROPIC_API_KEY": "dummy-key-for-loopback",
            "ANTHROPIC_BASE_URL": api.url,
            "MOCK_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_TMPDIR": world.env["TMPDIR"],
            "XDG_RUNTIME_DIR": world.env["TMPDIR"],
        }
        (world.home / ".codex").mkdir()
        (world.home / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=api.url))

    def install_hooks(self, *flags):
        """Without the MCP server, whose start would be most of each turn's time."""
        self.world.cli("install", *flags)
        for name in (".mcp.json", ".codex/config.toml"):
            (self.world.repo / name).unlink()

    def command(self, host, *arguments, cwd=None, stdin=""):
        done = subprocess.run(
            [binary(host), *map(str, arguments)],
            cwd=cwd or self.world.repo,
            env=self.world.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def talk(self, host, *prompts, script=(), cwd=None, flags=()):
        """Hold one conversation. Returns the text of each request to the agent's model."""
        self.api.script, first, resume = list(script), len(self.api.requests), []
        for prompt in prompts:
            if host == "claude":
                options = [
                    "-p",
                    "--output-format",
                    "json",
                    "--permission-mode",
                    "manual",
                    *flags,
                    *resume,
                ]
                self.result = json.loads(self.command(host, *options, cwd=cwd, stdin=prompt))
                resume = ["--resume", self.result["session_id"]]
            else:
                options = [
                    "exec",
                    "--json",
                    "--trust",
                    "--dangerously-bypass-hook-trust",
                    *flags,
                    *resume,
                    "-",
                ]
                started = self.command(host, *options, cwd=cwd, stdin=prompt).splitlines()[0]
                resume = ["resume", json.loads(started)["thread_id"]]
        self.world.settle()
        return [text_of(body) for body in self.api.requests[first:]]


def skill(host, name, text=""):
    return f"{'/' if host == 'claude' else '$'}{name} {text}".strip()


def shell(host, command):
    if host == "claude":
        return Call("Bash", {"command": command})
    return Call(
        "exec", f"text(await tools.exec_command({json.dumps({'cmd': command, 'login': False})}))"
    )


def tool(host, name, server="lingxi", **arguments):
    if host == "claude":
        return Call(f"mcp__{server}__{name}", arguments)
    return Call("exec", f"text(await tools.mcp__{server}__{name}({json.dumps(arguments)}))")


def create(host, path, text):
    if host == "claude":
        return Call("Write", {"file_path": str(path), "content": text + "\n"})
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
    return Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
