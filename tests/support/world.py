"""A throwaway home and repository, and ways to drive lingxi in them."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from lingxi_hooks.cli import main as cli
from lingxi_hooks.hook.main import respond
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.hosts.launcher import hook_command, write_launchers
from lingxi_hooks.locks import locked
from lingxi_hooks.state.opening import open_place

SOURCE = Path(__file__).parents[2]
# Under `./test.sh --coverage`, this makes a new Python measure itself. It is read on import,
# before the tests clear the environment.
_MEASURING = {name: os.environ[name] for name in os.environ.keys() & {"COVERAGE_PROCESS_CONFIG"}}


def system_tools(folder):
    """The system's programs, without any `claude`, `codex` or `lingxi` of this machine."""
    folder.mkdir(exist_ok=True)
    for directory in ("/usr/bin", "/bin", "/usr/local/bin"):
        for program in Path(directory).glob("*"):
            if program.name not in (*HOSTS, "lingxi"):
                with suppress(FileExistsError):
                    (folder / program.name).symlink_to(program)
    return folder


def _measured(command):
    """A hook command that runs its launcher's text without -S, since coverage starts from `site`.

    The launcher's file stays as it is, for the tests of what it imports.
    """
    launcher, rest = command.split(" ", 1)
    return f"""sh -c "$(sed 's/ -IS / -I /' {launcher} 2>/dev/null)" {launcher} {rest}"""


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def context_of(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return value


class World:
    def __init__(self, folder, tools):
        self.folder = folder = Path(folder).resolve()
        self.home, self.repo, self.bin = folder / "my home", folder / "my shop", folder / "bin"
        for path in (self.home, self.repo, self.bin, folder / "tmp"):
            path.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:{tools}",
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **_MEASURING,
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n'
        )
        (self.bin / "lingxi").symlink_to(Path(sys.executable).with_name("lingxi"))
        self.git("init", "-q")
        self.git("commit", "-q", "--allow-empty", "-m", "start")
        self.state = self.repo / ".git/lingxi"
        self.worker_starts = mock.Mock()
        """Called in place of each start of a worker by `hook`."""
        self.project = self.repo / ".lingxi/memory/project"

    @property
    def place(self):
        return open_place(str(self.repo))

    def git(self, *arguments, cwd=None):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=cwd or self.repo, env=self.env, capture_output=True
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout.decode()

    def commit(self, cwd=None):
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-q", "--allow-empty", "-m", "work", cwd=cwd)

    def worktree(self):
        path = self.folder / "side tree"
        self.git("worktree", "add", "-q", "-b", "side", path)
        return path

    def file(self, name, text):
        path = self.repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def note(self, name, rule, examples=(), scope="project", **keys):
        """A note file, as a person might write it."""
        front = "".join(
            f"{key}: {json.dumps(value)}\n" for key, value in {"id": name, **keys}.items()
        )
        listed = (
            "\n# Example requests\n\n" + "".join(f"- {example}\n" for example in examples)
            if examples
            else ""
        )
        return self.file(
            f".lingxi/memory/{scope}/{name}.md",
            f"---\n{front}---\n\n# One-liner\n\n{rule}\n{listed}",
        )

    def configure(self, **settings):
        path = self.home / ".lingxi/config.toml"
        path.parent.mkdir(exist_ok=True)
        self.settings = getattr(self, "settings", {}) | settings
        path.write_text(
            "".join(f"{key} = {json.dumps(value)}\n" for key, value in self.settings.items())
        )

    def cli(self, *arguments, cwd=None, stdin="", env=None, code=0):
        """Run a command in this process."""
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")),
            chdir(cwd or self.repo),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            result = Result(cli.run(list(map(str, arguments))), out.getvalue(), err.getvalue())
        assert code is None or result.code == code, result
        assert "Unexpected failure" not in result.err, (
            result.err + (self.state / "errors.jsonl").read_text()
        )
        return result

    def notes(self, *flags, **options):
        return self.cli("list", "--json", *flags, **options).json

    def write(self, *payloads, **options):
        return self.cli("write", "--payloads", json.dumps(payloads), **options).json

    def payload(self, event, cwd=None, session="s1", **fields):
        return {
            "hook_event_name": event,
            "session_id": session,
            "cwd": str(cwd or self.repo),
            **fields,
        }

    def hook(self, event, host="claude", env=None, arguments=(), **fields):
        """Run the hook in this process. It starts no worker."""
        with (
            mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
            mock.patch("lingxi_hooks.deliver.waking.start_worker", self.worker_starts),
        ):
            return respond(json.dumps(self.payload(event, **fields)).encode(), [host, *arguments])

    def brief(self, prompt, **options):
        return context_of(self.hook("UserPromptSubmit", prompt=prompt, **options))

    def spawn(self, data, *arguments, env=None):
        """Start the registered command, as a host does, with `data` on its input."""
        if not (self.home / ".lingxi/bin").exists():
            write_launchers(str(self.home / ".lingxi"))
        command = hook_command(*arguments or ["claude"])
        return self.start(_measured(command) if _MEASURING else command, data, env=env)

    def start(self, command, data, env=None, cwd=None):
        """Start a shell command with `data` on its input."""
        source = self.folder / "tmp" / os.urandom(6).hex()
        source.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        with source.open("rb") as stdin:
            source.unlink()
            return subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=cwd or self.repo,
                env=self.env | (env or {}),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )

    def fire(self, data, *arguments, env=None):
        process = self.spawn(data, *arguments, env=env)
        out, err = process.communicate(timeout=60)
        assert (process.returncode, err) == (0, b"")
        return json.loads(out or "{}")

    def settle(self):
        """Wait until nothing of ours runs in the background."""
        for name in ("worker", "rebuild"):
            if (lock := self.state / "locks" / name).exists():
                with locked(str(lock), wait=120):
                    pass

    def processes(self):
        """The ids of the running processes that have this world's HOME."""
        mark, found = f"HOME={self.home}".encode(), []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if mark in environment.read_bytes().split(b"\0"):
                    found.append(int(environment.parent.name))
        return found

    def stored_text(self):
        """All that lingxi has written anywhere."""
        folders = (self.state, self.repo / ".lingxi", self.home / ".lingxi")
        return "\n".join(
            p.read_text(errors="replace") for f in folders for p in f.rglob("*") if p.is_file()
        )

    def errors(self):
        path = self.state / "errors.jsonl"
        return path.read_text() if path.exists() else ""
