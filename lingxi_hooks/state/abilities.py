"""What a host's client said that it supports. It is a cache, kept in the home."""

import json
import os
from contextlib import suppress

from lingxi_hooks.files import write_text
from lingxi_hooks.place import user_home
from lingxi_hooks.state.stored import Stored


class Abilities(Stored):
    stamp: str = ""
    """Of the program that was asked, and of the release that asked."""
    asked_at: float = 0
    names: list[str] = []

    @classmethod
    def read(cls, backend: str) -> "Abilities":
        """Empty if the file is missing or damaged, since the client can be asked again."""
        with suppress(OSError, ValueError), open(_location(backend), "rb") as file:
            return cls.from_json(json.load(file))
        return cls()

    def save(self, backend: str) -> None:
        with suppress(OSError):
            write_text(_location(backend), json.dumps(self.to_json()), durable=False)


def _location(backend: str) -> str:
    return os.path.join(user_home(), "clients", f"{backend}.json")
