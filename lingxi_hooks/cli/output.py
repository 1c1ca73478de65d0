"""What commands share: options, and output in which a note's text stays text."""

import json
import sys
import time
from typing import Annotated, Any

import typer

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.learn.agents import called_by_agent
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.text import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
NoteId = Annotated[str, typer.Argument(metavar="ID", help="A note's id.")]

INPUT_CHARACTERS = 20_000_000


def for_the_reader(value: Any) -> Any:
    """What a command prints for an agent goes to a model."""
    return scrub_all(value) if called_by_agent() else value


def say(*lines: str) -> None:
    for line in lines:
        print(printable(for_the_reader(line)))


def warn(*lines: str) -> None:
    for line in lines:
        print(printable(for_the_reader(line)), file=sys.stderr)


def dump(value: Any) -> None:
    value = for_the_reader(value)
    text = json.dumps(value, ensure_ascii=False, indent=2)
    print(text if printable(text) == text else json.dumps(value, indent=2))


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def confirm(question: str, yes: bool) -> bool:
    """Ask, unless `--yes` was given. Where no answer can come, it is no."""
    try:
        return yes or typer.confirm(question)
    except typer.Abort:
        say("")
        return False


def read_json(source: str) -> Any:
    """JSON given in place, as `-` for standard input, or as a file's name."""
    if source == "-":
        source = sys.stdin.buffer.read(INPUT_CHARACTERS + 1).decode("utf-8-sig", "replace")
    elif source.strip().lower().endswith(".json"):
        source = read_text(source, INPUT_CHARACTERS)
    if len(source) > INPUT_CHARACTERS:
        raise LingxiError(
            f"The input is longer than {INPUT_CHARACTERS:,} characters. Send it in parts."
        )
    try:
        return json.loads(source)
    except (ValueError, RecursionError) as error:
        raise LingxiError(
            f"The input is not valid JSON: {error}. Correct it and send it again."
        ) from None
