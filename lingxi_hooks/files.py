"""Reading people's files, and replacing files whole."""

from __future__ import annotations

import os

from lingxi_hooks.errors import LingxiError

TYPE_CHECKING = False
if TYPE_CHECKING:
    StrPath = str | os.PathLike[str]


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
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")


def write_text(path: StrPath, text: str, *, durable: bool = True, mode: int | None = None) -> None:
    """Replace a file whole or not at all. It keeps its permissions unless `mode` is given."""
    if mode is None and os.path.exists(path):
        mode = os.stat(path).st_mode & 0o777
    scratch = temporary(path)
    try:
        with open(scratch, "xb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(text.encode(errors="replace"))
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(scratch, path)
    except BaseException:
        remove(scratch)
        raise


def remove(path: StrPath) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass
