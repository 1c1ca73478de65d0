"""What the benchmarks share: scratch worlds, the evaluation notes, and a table."""

import json
import os
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

from tests.support.world import World, system_tools

DATA = Path(__file__).parent / "data"
REPOSITORIES = ["fleet-infra", "payments-api", "storefront-web"]
HELD_OUT = "clinic-app"
"""Never fitted on, and never looked at while the signals were chosen."""


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def notes_of(repository: str) -> list[dict[str, Any]]:
    return rows(DATA / "retrieval" / repository / "notes.jsonl")


@contextmanager
def scratch_world() -> Iterator[World]:
    with TemporaryDirectory(prefix="lingxi-benchmark-") as folder:
        world = World(Path(folder, "world"), system_tools(Path(folder, "tools")))
        with mock.patch.dict(os.environ, world.env, clear=True):
            yield world
            world.settle()


def add_note(world: World, note: dict[str, Any], name: str = "", **keys: Any) -> Path:
    kept = {key: note[key] for key in ("title", "content_type", "when_to_load", "paths")}
    path: Path = world.note(name or note["id"], note["one_liner"], note["examples"], **kept | keys)
    return path


def prompts_of(repository: str) -> list[dict[str, Any]]:
    return rows(DATA / "retrieval" / repository / "prompts.jsonl")


def fill(world: World, size: int, repositories: list[str] = REPOSITORIES) -> None:
    """A store of any size: the evaluation notes, then copies with half their longer words new."""
    originals = [note for repository in repositories for note in notes_of(repository)]
    chance = random.Random(0)
    for number in range(size):
        copy, at = divmod(number, len(originals))
        note = dict(originals[at])
        if copy:
            tail = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
            note["one_liner"] = _vary(note["one_liner"], tail, chance) + tail
            note["examples"] = [_vary(example, tail, chance) for example in note["examples"]]
            note["paths"] = [f"{tail}pkg/{path}" for path in note["paths"]]
        add_note(world, note, f"MEM-{number}")


def _vary(text: str, tail: str, chance: random.Random) -> str:
    def varied(word: re.Match[str]) -> str:
        return word[0] + tail if chance.random() < 0.5 else word[0]

    return re.sub(r"[a-z]{5,}", varied, text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}".replace("nan", "")
    return str(value)


def table(header: list[str], lines: list[list[object]]) -> None:
    cells = [[_cell(value) for value in line] for line in lines]
    for line in (header, ["---"] * len(header), *cells):
        print("| " + " | ".join(line) + " |")
    print()
