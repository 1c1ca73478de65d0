"""An installed lingxi, of the release or of this checkout, driven only as users and hosts do."""

import io
import json
import subprocess
import sysconfig
import tarfile
import venv

from tests.support.world import SOURCE, Result, until

RELEASE = "27e468c"
LIBRARIES = sysconfig.get_path("purelib")
HOOK_FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json"}


def unpack_release(folder):
    command = ["git", "archive", RELEASE, "lingxi_hooks", "skills", "docs/commands.md"]
    archive = subprocess.run(command, cwd=SOURCE, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


class Installation:
    """A virtual environment that holds the package in `source`, and borrows our libraries."""

    def __init__(self, world, source):
        self.world, runtime = world, world.folder / "runtime"
        venv.create(runtime, symlinks=True)
        self.python = runtime / "bin/python"
        (self.packages,) = runtime.glob("lib/*/site-packages")
        (self.packages / "libraries.pth").write_text(
            f"import site; site.addsitedir({LIBRARIES!a})\n"
        )
        for name in ("lingxi_hooks", "skills"):
            (self.packages / name).symlink_to(source / name)
        self.launcher = world.home / ".lingxi/bin/lingxi"
        (world.bin / "lingxi").unlink()
        (world.bin / "lingxi").symlink_to(self.launcher)

    def run(self, *arguments, cwd=None, env=None, stdin="", code=0):
        """Run a command through the launcher, once `install` has written one."""
        launcher = self.launcher
        program = [launcher] if launcher.exists() else [self.python, "-P", "-m", "lingxi_hooks"]
        done = subprocess.run(
            [*program, *arguments],
            cwd=cwd or self.world.repo,
            env=self.world.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
        )
        result = Result(done.returncode, done.stdout, done.stderr)
        assert code is None or result.code == code, (arguments, result)
        return result

    def registered(self, host, event):
        """The commands that the repository's settings tell a host to run."""
        groups = json.loads((self.world.repo / HOOK_FILES[host]).read_text())["hooks"][event]
        return [handler["command"] for group in groups for handler in group["hooks"]]

    def spawn(self, host, event, cwd=None, env=None, **fields):
        """Start the hook that the host waits for."""
        payload = self.world.payload(event, cwd, **fields)
        return self.world.start(self.registered(host, event)[0], payload, env, cwd)

    def fire(self, host, event, **options):
        return reply_of(self.spawn(host, event, **options))

    def settle(self):
        """Wait for the workers, of every folder."""
        self.world.settle()
        until(lambda: not self.world.processes(), 120)


def reply_of(hook):
    out, err = hook.communicate(timeout=120)
    assert (hook.returncode, err) == (0, b"")
    return json.loads(out or "{}")


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def new_file(host, path, line):
    if host == "claude":
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": line}}
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
    return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
