"""A model whose answers lie in a folder. A request that has none is written there."""

import sys
import time
from pathlib import Path

from benchmarks.replay import name_of, write_out
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.model import Model
from lingxi_hooks.llm.protocol import Reply, Request
from lingxi_hooks.place import Place


class UnansweredError(Exception):
    pass


class Answers:
    name = "the recording"

    def __init__(self, folder: Path, *, wait: bool = False) -> None:
        self.folder = folder
        self.wait = wait
        """For an answer to appear, since the next request depends on it."""
        self.missing: set[str] = set()
        self.last = ""
        """The name of the latest request, by which to find an answer that is faulty."""

    def complete(self, request: Request) -> Reply:
        self.last = name_of(request)
        path = self.folder / f"{self.last}.answer"
        if not path.exists():
            self.leave(request)
            if not self.wait:
                raise UnansweredError
            print(f"Waiting for {path}", file=sys.stderr, flush=True)
            while not path.exists():
                time.sleep(0.1)
            self.missing.remove(self.last)
        return Reply(path.read_text("utf-8"))

    def leave(self, request: Request) -> None:
        write_out(request, self.folder)
        self.missing.add(name_of(request))

    def insist(self) -> None:
        if self.missing:
            count = len(self.missing)
            raise SystemExit(f"{count} requests have no answer. They are in {self.folder}.")

    def model(self, place: Place) -> Model:
        return Model(self, Budget(place, "capture", sys.maxsize, sys.maxsize))
