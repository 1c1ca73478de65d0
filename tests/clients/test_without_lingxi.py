"""What a teammate's client makes of our committed files, where lingxi is not installed."""

import shutil
import subprocess
import time

import pytest

from tests.support.gemini import Gemini
from tests.support.terminal import Terminal


@pytest.fixture(autouse=True)
def _only_the_files(world, clients):
    world.cli("install")
    world.cli("install", "--host", "gemini")
    shutil.rmtree(world.home / ".lingxi")
    (world.bin / "lingxi").unlink()


def test_codex_starts_the_server_without_a_warning(clients):
    with Terminal(clients, "codex") as terminal:
        terminal.say("add a footer")
        terminal.enter("/mcp")
        terminal.wait_for("lingxi: connected (0 tools)")


def test_claude_code_starts_it_too(clients):
    with Terminal(clients, "claude"):  # which trusts the folder
        assert "Connected" in clients.command("claude", "mcp", "list")


def test_gemini_cli_has_no_issue_with_it(world):
    with Gemini(world) as gemini:
        done = subprocess.run(
            [*gemini.command, "-p", "add a footer"],
            cwd=world.repo,
            env=world.env,
            input="",
            capture_output=True,
            text=True,
            timeout=400,
        )

    assert done.stdout.strip() == "ok"
    assert "MCP" not in done.stderr


def test_codex_names_our_hooks_when_it_asks_for_approval(clients):
    with Terminal(clients, "codex", flags=["--no-daemon"], ready="Hooks need review") as terminal:
        terminal.press("Enter")
        terminal.wait_for("t trust all")
        time.sleep(0.5)  # Codex may miss a key that comes as soon as its screen changes
        terminal.press("Enter")
        terminal.wait_for("lingxi: check a tool call")
        assert "Unnamed" not in terminal.screen
