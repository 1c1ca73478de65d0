"""What the backends have in common that are a host's own client, on the user's login."""

import json
import os
import re
import shutil
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

from lingxi_hooks import __version__, hosts, runtime
from lingxi_hooks.config import Config
from lingxi_hooks.llm import proxies
from lingxi_hooks.llm.choice import model_for
from lingxi_hooks.llm.failures import failure
from lingxi_hooks.llm.protocol import ModelError, Reply, Request
from lingxi_hooks.posix import run_contained
from lingxi_hooks.state.abilities import Abilities

_ASK_AGAIN_SECONDS = 24 * 3600
"""A version manager's shim stays the same while the program behind it changes."""


class Client(ABC):
    name: str
    """That of its program, of its module, and of the backend."""
    overhead_tokens = 0
    """About how many tokens the program adds to each request."""
    model_names: str
    """A pattern for how the names of its vendor's models begin."""
    oldest_version: str
    """The oldest that was seen to work."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @staticmethod
    @abstractmethod
    def payer() -> str:
        """Whose account a call is charged to, in words for the user."""

    @abstractmethod
    def complete(self, request: Request) -> Reply: ...

    @abstractmethod
    def ask_abilities(self, folder: str) -> list[str]:
        """The flags and features that the program says it has. `folder` is empty."""

    def endpoints(self) -> list[str]:
        """The URLs that its own settings name, besides those in the environment."""
        return []

    def model(self) -> str:
        """The one that the user has set for this client, if any."""
        others = [client_type(name) for name in hosts.backends() if name != self.name]
        return model_for(self.config, self.name, [other.model_names for other in others])

    def abilities(self, *needed: str) -> list[str]:
        """Raises ModelError if the program lacks one of the `needed`."""
        program = os.path.realpath(self.program())
        status = os.stat(program)
        stamp = f"{__version__} {program} {status.st_size} {status.st_ctime_ns}"
        known = Abilities.read(self.name)
        is_fresh = known.stamp == stamp and abs(time.time() - known.asked_at) < _ASK_AGAIN_SECONDS
        if is_fresh and set(needed) <= set(known.names):
            return known.names
        with TemporaryDirectory(prefix="lingxi-") as folder:
            names = self.ask_abilities(folder)
        if lacking := [name for name in needed if name not in names]:
            raise ModelError(
                "unavailable",
                f"`{self.name}` is too old: it lacks {', '.join(lacking)}. "
                f"Update it to {self.oldest_version} or later, or choose another `backend`.",
            )
        Abilities(stamp=stamp, asked_at=time.time(), names=names).save(self.name)
        return names

    def flags(self, command: list[str], folder: str, **variables: str) -> list[str]:
        """The long flags that a command's help lists."""
        done = self.run([*command, "--help"], "", folder, **variables)
        if done.returncode:
            raise failure(self.name, "unavailable", last_words(done))
        return re.findall(r"(?m)^ {1,6}(?:-\w, )?(--[\w-]+)", done.stdout)

    def program(self) -> str:
        program = shutil.which(self.name)
        if not program or not os.path.isabs(program):
            raise ModelError(
                "unavailable",
                f"`{self.name}` is not on PATH. Install it, or choose another `backend`.",
            )
        return program

    def run(
        self, arguments: list[str], text: str, folder: str, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        """Run the program in a folder, with `text` on its input."""
        program = self.program()
        env = _environment() | {"LINGXI_INTERNAL": "1", **variables}
        env |= proxies.exemptions(env, [*env.values(), *self.endpoints()])
        timeout = self.config.timeout_seconds
        try:
            return run_contained([program, *arguments], text, cwd=folder, env=env, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise ModelError(
                "timeout", f"{self.name} timed out after {timeout:g} s and was ended."
            ) from None
        except OSError as error:
            raise ModelError("unavailable", f"{program} cannot be run: {error.strerror}.") from None


def client_type(backend: str) -> type[Client]:
    """The client for one of `hosts.backends()`."""
    client: type[Client] = import_module(f"{__package__}.{backend}").CLIENT
    return client


def json_objects(output: str) -> list[dict[str, Any]]:
    """The JSON objects in a client's output: one, a list, or one to a line."""
    values = _json_values(output)
    if not values:
        values = [value for line in output.splitlines() for value in _json_values(line)]
    return [value for value in values if isinstance(value, dict)]


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    """What there is to tell of a client that failed without naming a cause."""
    return done.stderr[-300:] or f"exit status {done.returncode}."


def _json_values(text: str) -> list[Any]:
    with suppress(ValueError):
        value = json.loads(text)
        return value if isinstance(value, list) else [value]
    return []


def _environment() -> dict[str, str]:
    """Ours, without Matrix's settings and what would tie a client to the user's conversation."""
    patterns = ["MATRIX_.*"]
    for host in hosts.every():
        patterns += [*host.agent_variables, host.session_variables]
    withheld = re.compile("|".join(patterns))
    return {
        name: value for name, value in runtime.environment().items() if not withheld.fullmatch(name)
    }
