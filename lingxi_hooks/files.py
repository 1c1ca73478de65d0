"""Atomic files and size-bounded logs."""

from __future__ import annotations

import json
import os
import time

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.posix import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    StrPath = str | os.PathLike[str]

LOG_BYTES = 1_000_000


def read_text(path: StrPath, limit: int = 2_000_000) -> str:
    """A file that a person may have saved, with or without a byte-order mark."""
    if os.path.getsize(path) > limit:
        raise LingxiError(
            f"{path} is larger than the limit of {limit:,} bytes. Split or shorten it."
        )
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise LingxiError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def temporary(path: StrPath) -> str:
    """An unused name beside `path`, to be renamed over it."""
    folder, name = os.path.split(os.path.abspath(path))
    os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")


def write_text(path: StrPath, text: str, *, durable: bool = True, mode: int | None = None) -> None:
    """Replace a file whole or not at all. It keeps its permissions unless `mode` is given."""
    if mode is None and os.path.exists(path):
        mode = os.stat(path).st_mode & 0o777
    scratch = temporary(path)
    try:
        with open(scratch, "x", encoding="utf-8", errors="replace") as file:
            if mode is not None:
                os.chmod(scratch, mode)
            file.write(text)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        remove(scratch)


def remove(path: StrPath) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def read_state(path: StrPath) -> dict[str, Any]:
    """A JSON object of our own; one that is missing or damaged reads as empty."""
    try:
        with open(path, "rb") as file:
            state = json.load(file)
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: StrPath, state: dict[str, Any], *, durable: bool = True) -> None:
    write_text(path, json.dumps(state, ensure_ascii=False), durable=durable)


def append_log(path: str, **record: object) -> None:
    """Add a timed record. A full log becomes `.1`, replacing the one before."""
    # The line break comes first, so that a record cut off by a full disk cannot spoil the next.
    line = "\n" + json.dumps({"at": time.time(), **record}, ensure_ascii=False)
    folder, name = os.path.split(path)
    with Lock(os.path.join(folder, "locks", name), wait=1), open(path, "ab") as file:
        file.write((line if file.tell() else line[1:]).encode(errors="replace"))
        if file.tell() > LOG_BYTES:
            os.replace(path, path + ".1")


def read_log(path: str) -> list[dict[str, Any]]:
    """The whole records of a log, oldest first."""
    records = []
    for part in filter(os.path.isfile, (path + ".1", path)):
        with open(part, "rb") as file:
            for line in file:
                try:
                    records.append(json.loads(line))
                except ValueError:
                    continue
    return [record for record in records if isinstance(record, dict) and "at" in record]
