"""The real Copilot CLI against the scripted API, and transcripts in its format."""

import json
import subprocess
import uuid

from tests.support.api import Body, Call, text_of
from tests.support.clients import missing
from tests.support.world import SOURCE


class Copilot:
    def __init__(self, world, api, cache):
        """The client unpacks itself into `cache`, which tests therefore share."""
        self.world, self.api = world, api
        found = sorted((SOURCE / ".cache/clients/node_modules").glob("@github/copilot-*/copilot"))
        if not found:
            missing("no copy of copilot; ./test.sh installs one with npm")
        self.binary = found[0]
        self.variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{api.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
            "XDG_CACHE_HOME": str(cache),
        }

    def talk(self, prompt, *script, cwd=None, env=None):
        """Hold one conversation. Returns the text of each request to the agent's model.

        A None in the script stands for the reply to another client.
        """
        self.api.script = [streamed(reply) for reply in [*script, *["ok"] * 10]]
        first = len(self.api.requests)
        done = subprocess.run(
            [self.binary, "--allow-all", "-p", prompt],
            cwd=cwd or self.world.repo,
            env=self.world.env | self.variables | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        self.world.settle()
        return [text_of(body) for body in self.api.requests[first:]]


def streamed(reply):
    if reply is None:
        return "ok"
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.input)}
        call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
        delta, ending = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, ending = {"content": reply}, "stop"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": ending}
    chunk = {"id": "1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}
    return Body([{"type": "message", **chunk}])


def bash(command):
    return Call("bash", {"command": command, "description": "a command"})


def create(path, text):
    return Call("create", {"path": str(path), "file_text": text + "\n"})


def transcript_records(turns, session, cwd):
    start = {"sessionId": session, "context": {"cwd": cwd}}
    yield {"type": "session.start", "data": start, "id": session}
    for number, (role, text) in enumerate(turns):
        kind, data = {
            "user": ("user.message", {"content": text}),
            "injected": ("user.message", {"content": text, "source": "skill-remember"}),
            "assistant": ("assistant.message", {"content": text}),
            "ran": ("tool.execution_start", {"toolName": "bash", "arguments": {"command": text}}),
            "tool": ("tool.execution_complete", {"toolCallId": "1", "result": {"content": text}}),
            "moved": ("session.context_changed", {"cwd": str(text)}),
        }[role]
        yield {"type": kind, "data": data, "id": f"{session}-{number}"}
