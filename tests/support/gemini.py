"""The real Gemini CLI, from this checkout's npm copy, against a scripted API on loopback."""

import json
import os
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lingxi_hooks.text import timestamp
from tests.support.api import Call, strings
from tests.support.clients import missing
from tests.support.world import SOURCE

_PROGRAM = SOURCE / ".cache/clients/node_modules/@google/gemini-cli/bundle/gemini.js"
_NODE = shutil.which("node")  # before the tests replace PATH
_SETTINGS = """{
  // Nothing may leave this machine.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
"""


class Gemini:
    """The agent's requests take `script` in order, then "ok"."""

    def __init__(self, world):
        if not (_NODE and _PROGRAM.exists()):
            missing("no copy of Gemini CLI; ./test.sh installs one with npm")
        self.world, self.script, self.requests = world, [], []
        self.command = [_NODE, str(_PROGRAM), "-m", "gemini-2.5-flash", "--approval-mode", "yolo"]
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.gemini = self
        world.env |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{self._server.server_port}",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        (world.home / ".gemini").mkdir()
        (world.home / ".gemini/settings.json").write_text(_SETTINGS)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def talk(self, prompt, script=(), flags=()):
        """Hold one headless turn. Returns the text of each request to the agent's model."""
        self.script, first = list(script), len(self.requests)
        done = subprocess.run(
            [*self.command, *flags, "-p", prompt],
            cwd=self.world.repo,
            env=self.world.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=400,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        self.world.settle()
        return self.requests[first:]

    def answer(self, body):
        self.requests.append("\n".join(strings([body["systemInstruction"], body["contents"]])))
        reply = self.script.pop(0) if self.script else "ok"
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Call):
            return {"functionCall": {"name": reply.name, "args": reply.input}}
        return {"text": reply}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_the_agents = ":streamGenerateContent" in self.path
        part = self.server.gemini.answer(body) if is_the_agents else {"text": "{}"}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
        text = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        data = (f"data: {text}\n\n" if is_the_agents else text).encode()
        self.send_response(200)
        self.send_header(
            "Content-Type", "text/event-stream" if is_the_agents else "application/json"
        )
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def shell(command):
    return Call("run_shell_command", {"command": command})


def create(path, text):
    return Call("write_file", {"file_path": str(path), "content": text + "\n"})


def log_typed(folder, session, *messages):
    """As its interface does, beside the folder of transcripts."""
    path = folder / "logs.json"
    entries = json.loads(path.read_text()) if path.exists() else []
    entry = {"sessionId": session, "type": "user", "timestamp": timestamp(time.time())}
    entries += [entry | {"message": text} for text in messages]
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(entries, indent=2))


def gemini_transcript(world, turns, session, cwd):
    """The path and the records of a conversation in its interface."""
    folder = world.home / ".gemini/tmp" / os.path.basename(cwd)
    if not (marker := folder / ".project_root").exists() or marker.read_text() != cwd:
        folder.mkdir(parents=True, exist_ok=True)
        marker.write_text(cwd)
    records = [{"sessionId": session, "projectHash": "0", "kind": "main"}]
    for number, (role, text) in enumerate(turns):
        own = f"{session}-{number}"
        call = {"id": own, "name": "run_shell_command", "args": {"command": text}}
        message = {
            "user": {"content": [{"text": text}]},
            "injected": {"content": [{"text": f"<hook_context>{text}</hook_context>"}]},
            "tool": {"content": [{"functionResponse": {"response": {"output": text}}}]},
            "assistant": {"type": "gemini", "content": text},
            "ran": {"type": "gemini", "content": "", "toolCalls": [call | {"status": "success"}]},
        }[role]
        records.append({"id": own, "type": "user"} | message)
    return folder / f"chats/session-2026-01-01T00-00-{session[:8]}.jsonl", records
