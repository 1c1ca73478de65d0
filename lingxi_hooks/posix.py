"""Every POSIX-only call: locks, time limits, detached processes and process groups."""

from __future__ import annotations

import fcntl
import os
import sys
import time

from lingxi_hooks.errors import BusyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import CompletedProcess

_INHERITED_LOCK = "LINGXI_LOCK_DESCRIPTOR"


class Flock:
    """A bare lock, for the files that a hook writes. The kernel frees it when its holder dies.

    It and `locks.locked` exclude each other on the same file.
    """

    def __init__(self, path: str, wait: float) -> None:
        self.path = path
        self.wait = wait

    def __enter__(self) -> Flock:
        if not os.path.exists(self.path):
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self.fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.wait
        while True:
            try:
                fcntl.flock(self.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return self
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    os.close(self.fd)
                    raise BusyError(self.path) from None
                time.sleep(0.005)

    def __exit__(self, *exception: object) -> None:
        os.close(self.fd)


class TimeLimit:
    """Raises TimeoutError after so much processor time, also from inside a regular expression."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def __enter__(self) -> None:
        import signal

        signal.signal(signal.SIGVTALRM, self._expire)
        signal.setitimer(signal.ITIMER_VIRTUAL, self.seconds)

    def __exit__(self, *exception: object) -> None:
        import signal

        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _expire(self, *signal: object) -> None:
        raise TimeoutError


def detach(lock_path: str, module: str, *arguments: str) -> bool:
    """Run a module in the background, in an isolated Python, unless the lock is held.

    The child inherits the lock, so simultaneous callers start one process. It gets a session of
    its own and no stream of ours: a host waits for a hook's pipes to close.
    """
    from lingxi_hooks import runtime

    try:
        with Flock(lock_path, wait=0) as lock:
            os.set_inheritable(lock.fd, True)
            streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
            command = [*runtime.command(module), *arguments]
            env = runtime.environment() | {_INHERITED_LOCK: str(lock.fd)}
            os.posix_spawn(sys.executable, command, env, file_actions=streams, setsid=True)
    except BusyError:
        return False
    return True


def release_inherited_lock() -> None:
    """In a process that `detach` started: let the next one start before this one has ended."""
    if descriptor := os.environ.pop(_INHERITED_LOCK, ""):
        fcntl.flock(int(descriptor), fcntl.LOCK_UN)


def is_held(lock_path: str) -> bool:
    try:
        with Flock(lock_path, wait=0):
            return False
    except BusyError:
        return True


def run_contained(
    command: list[str], text: str, *, cwd: str, env: dict[str, str], timeout: float
) -> CompletedProcess[str]:
    """Run a command so that neither it nor its children outlive this call, even if we are killed.

    A shell leads the command's process group, and kills the group when its input closes, which
    only we hold open.
    """
    import subprocess
    from tempfile import TemporaryFile

    with (
        TemporaryFile() as output,
        TemporaryFile() as errors,
        subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as leader,
    ):
        # Files, not pipes: a child that keeps them open cannot hold us up.
        code = subprocess.run(
            command,
            input=text.encode(),
            stdout=output,
            stderr=errors,
            cwd=cwd,
            env=env,
            timeout=timeout,
            process_group=leader.pid,
        ).returncode
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(
            command,
            code,
            output.read().decode(errors="replace"),
            errors.read().decode(errors="replace"),
        )
