"""A real client's terminal interface, in a tmux server that the test owns."""

import json
import shutil
import subprocess
import uuid

from tests.support.api import text_of
from tests.support.clients import binary, missing
from tests.support.world import until

# Without the flag, Codex leaves a daemon and its updater behind.
_FLAGS = {
    "claude": ["--permission-mode", "manual"],
    "codex": ["--no-daemon", "--dangerously-bypass-hook-trust"],
}
_READY = "? for shortcuts"


class Terminal:
    """For a `with` block, at whose end the client has ended."""

    def __init__(self, clients, host, *, flags=None, ready=_READY, columns=240):
        self._flags, self._ready, self._columns = flags or _FLAGS[host], ready, columns
        self.world, self.api, self.host = clients.world, clients.api, host
        self._socket = f"{host}.tmux"
        if not shutil.which("tmux"):
            missing("tmux is not installed")

    def __enter__(self):
        _trust_the_repository(self.world)
        self._server = subprocess.Popen(
            ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, "-D"],
            cwd=self.world.folder,
            env=self.world.env,
            stdin=subprocess.DEVNULL,
        )
        try:
            until((self.world.folder / self._socket).exists)
            size = ["-x", self._columns, "-y", "100"]
            command = [binary(self.host), *self._flags]
            self._tmux("new-session", "-d", *size, "-c", self.world.repo, *command)
            self.wait_for(self._ready)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._server.terminate()
        self._server.wait(60)
        (self.world.folder / self._socket).unlink(missing_ok=True)

    @property
    def screen(self):
        """With what has scrolled away."""
        return self._tmux("capture-pane", "-p", "-J", "-S", "-")

    def wait_for(self, text):
        try:
            until(lambda: text in self.screen)
        except AssertionError:
            raise AssertionError(f"{text!r} is not on the screen:\n{self.screen}") from None

    def say(self, prompt):
        """Hold one turn. Returns the text of its request to the agent's model."""
        return self.play(prompt, f"answer-{uuid.uuid4().hex[:8]}")[0]

    def play(self, prompt, *replies):
        """Hold one turn, in which the agent gives these replies. Returns its requests' texts."""
        left, requests = list(replies), []

        def reply(body):
            self.api.script.append(reply)
            if not is_an_agents(body) or prompt not in text_of(body):
                return "A title"
            requests.append(text_of(body))
            return left.pop(0) if left else replies[-1]

        self.api.script = [reply] * 5  # requests may come side by side
        self.enter(prompt)
        self.wait_for(replies[-1])
        until(lambda: "esc to interrupt" not in self.screen)
        return requests

    def leave(self):
        """End the conversation as a user does. Returns when nothing of it runs any more."""
        self.enter("/exit")
        until(lambda: self.world.processes() == [self._server.pid])

    def enter(self, text):
        self._tmux("set-buffer", text)
        self._tmux("paste-buffer", "-p")
        self.wait_for(text)
        self._tmux("send-keys", "Enter")

    def press(self, *keys):
        """One at a time, since keys that come together are taken for a paste."""
        for key in keys:
            before = self._tmux("capture-pane", "-p", "-e")
            self._tmux("send-keys", key)
            until(lambda before=before: self._tmux("capture-pane", "-p", "-e") != before)

    def _tmux(self, *arguments):
        # The socket's path is relative, since a test's folder is too long for a whole one.
        return subprocess.run(
            ["tmux", "-u", "-S", self._socket, *map(str, arguments)],
            cwd=self.world.folder,
            env=self.world.env,
            capture_output=True,
            text=True,
            check=True,
        ).stdout


def is_an_agents(body):
    """A client also asks a model for the conversation's title, and wants that as JSON."""
    options = body.get("output_config") or body.get("text") or {}
    return "format" not in options


def _trust_the_repository(world):
    """Answer the questions of a first start."""
    path = world.home / ".claude.json"
    if not path.exists() or "hasCompletedOnboarding" not in path.read_text():
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [world.env["ANTHROPIC_API_KEY"][-20:]]},
            "projects": {str(world.repo): {"hasTrustDialogAccepted": True}},
        }
        path.write_text(json.dumps(answers))
    path = world.home / ".codex/config.toml"
    if "trust_level" not in (text := path.read_text()):
        path.write_text(f'{text}[projects."{world.repo}"]\ntrust_level = "trusted"\n')
