"""The records of a transcript file: JSON objects, one to a line, maybe compressed."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import orjson
import zstandard

from lingxi_hooks.errors import LingxiError

LINE_BYTES = 8_000_000
"""A longer record is a tool's output or an image, and is passed over."""

Record = dict[str, Any]


def records(path: Path) -> Iterator[Record]:
    """One at a time. A line that is cut off or is no JSON object is skipped."""
    try:
        with _open(path) as file:
            for line in _lines(file):
                try:
                    record = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
                except orjson.JSONDecodeError:
                    continue
                if isinstance(record, dict):
                    yield record
    except (OSError, zstandard.ZstdError) as error:
        raise LingxiError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None


def texts(content: Any) -> list[str]:
    """The text of a message, whether it is a string or blocks."""
    if isinstance(content, str):
        return [content]
    kinds = ("text", "Text", "input_text", "output_text")
    return [block["text"] for block in content or () if block.get("type") in kinds]


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    """Those that are not too long."""
    skipping = False
    while piece := file.readline(LINE_BYTES):
        goes_on = len(piece) == LINE_BYTES and not piece.endswith(b"\n")
        if not goes_on and not skipping:
            yield piece
        skipping = goes_on


def _open(path: Path) -> IO[bytes]:
    if path.suffix == ".zst":
        stream: Any = zstandard.ZstdDecompressor().stream_reader(
            path.open("rb"), read_across_frames=True
        )
        return io.BufferedReader(stream)
    return path.open("rb")
