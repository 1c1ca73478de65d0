"""The `lingxi` command in a pseudo-terminal, as a person runs it."""

import os
import pty
import select
import signal
import subprocess
from contextlib import suppress

from tests.support.world import until


class Console:
    """For a `with` block, at whose end the command has ended."""

    def __init__(self, world, *arguments):
        self._ours, theirs = pty.openpty()
        self._process = subprocess.Popen(
            [world.bin / "lingxi", *arguments],
            cwd=world.repo,
            env=world.env | {"TERM": "xterm"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            # A test run in the background of a shell ignores the signal, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        os.close(theirs)
        self._output, self._answered = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    @property
    def screen(self):
        with suppress(OSError):  # the command has ended
            while select.select([self._ours], [], [], 0)[0] and (data := os.read(self._ours, 9999)):
                self._output += data
        return self._output.decode(errors="replace").replace("\r\n", "\n")

    def wait_for(self, text):
        """Since the last answer."""
        try:
            until(lambda: text in self.screen[self._answered :])
        except AssertionError:
            raise AssertionError(f"{text!r} is not on the screen:\n{self.screen}") from None

    def answer(self, question, text):
        self.wait_for(question)
        self._answered = len(self.screen)
        os.write(self._ours, f"{text}\n".encode())

    def interrupt(self):
        self._process.send_signal(signal.SIGINT)

    def leave_at(self, question):
        """Press Ctrl-C there. Returns all that was shown."""
        self.wait_for(question)
        self.interrupt()
        until(lambda: self.screen and self._process.poll() is not None)
        assert (self._process.returncode, "Traceback" in self.screen) == (0, False), self.screen
        return self.screen
