"""What the backends have in common that are a host's own client, on the user's login."""

import json
import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from importlib import import_module
from typing import Any

from lingxi_hooks import hosts
from lingxi_hooks.config import Config
from lingxi_hooks.llm.protocol import ModelError, Reply, Request
from lingxi_hooks.posix import run_contained


class Client(ABC):
    name: str
    """That of its program, of its module, and of the backend."""
    overhead_tokens = 0
    """About how many tokens the program adds to each request."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @staticmethod
    @abstractmethod
    def payer() -> str:
        """Whose account a call is charged to, in words for the user."""

    @abstractmethod
    def complete(self, request: Request) -> Reply: ...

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
    return {name: value for name, value in os.environ.items() if not withheld.fullmatch(name)}
