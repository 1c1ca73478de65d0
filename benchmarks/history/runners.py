"""The ways in which an event reaches a version's hook. Each takes a command and its input."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.history.registered import arguments_of
from lingxi_hooks.hook.main import respond
from tests.upgrade.installation import Installation

Run = Callable[[str, str], dict[str, Any]]
Runner = Callable[[Installation], AbstractContextManager[Run]]


@contextmanager
def in_process(lingxi: Installation) -> Iterator[Run]:
    """For this checkout only."""
    with mock.patch.dict(os.environ, lingxi.world.env, clear=True):
        yield lambda command, data: respond(data.encode(), arguments_of(command))


@contextmanager
def in_one_child(lingxi: Installation) -> Iterator[Run]:
    with subprocess.Popen(
        [lingxi.python, "-P", Path(__file__).with_name("child.py")],
        cwd=lingxi.world.repo,
        env=lingxi.world.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as child:

        def run(command: str, data: str) -> dict[str, Any]:
            print(json.dumps([data, arguments_of(command)]), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield run


@contextmanager
def as_registered(lingxi: Installation) -> Iterator[Run]:
    def run(command: str, data: str) -> dict[str, Any]:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            cwd=lingxi.world.repo,
            env=lingxi.world.env,
            input=data.encode(),
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(done.stdout or "{}")

    yield run
