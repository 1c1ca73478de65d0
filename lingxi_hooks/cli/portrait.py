"""The command that draws the portrait."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks import worktree
from lingxi_hooks.cli.output import say, warn
from lingxi_hooks.files import write_text
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.state.opening import open_place

app = typer.Typer()

_NAME = "portrait.html"


@app.command()
def portrait(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            dir_okay=False,
            help=f"Instead of {_NAME}, which is kept out of git.",
        ),
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="Include your personal notes.")
    ] = False,
) -> None:
    """Write one self-contained HTML page: repeats, the inbox, the notes and the cost."""
    from lingxi_hooks.review.portrait.page import render

    place = open_place()
    page = render(Store(place), personal=personal)
    output = output or _out_of_git(place)
    write_text(output, page)
    say(f"Wrote {output}. It holds your quotes and local notes, so look before you share it.")
    say(output.resolve().as_uri())
    if _can_be_staged(place, output):
        warn("Git does not ignore it, so `git add -A` would stage it.")


def _out_of_git(place: Place) -> Path:
    """In the working folder if git can be made to ignore it there, or else in the state folder."""
    name = os.path.join(place.relative(os.getcwd()) or "", _NAME)
    if name.isprintable() and not worktree.tracked(place, [name]):
        with suppress(OSError):  # in a sandbox, git's folder may be read-only
            worktree.keep_out(place, name)
    if not (_can_be_staged(place, Path(_NAME)) and place.can_write):
        return Path(_NAME)
    place.prepare()
    return Path(place.at(_NAME))


def _can_be_staged(place: Place, path: Path) -> bool:
    # Writing replaces a link, so what counts is where the link lies.
    folder = place.relative(str(path.parent))
    if not place.git or folder is None or ".git" in Path(folder).parts:
        return False
    return not worktree.ignored(place, [os.path.join(folder, path.name)])
