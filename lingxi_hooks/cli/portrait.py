"""The command that draws the portrait."""

from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks.cli.output import say
from lingxi_hooks.files import write_text
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.opening import open_place

app = typer.Typer()

_Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False)]


@app.command()
def portrait(
    output: _Output = Path("portrait.html"),
    personal: Annotated[
        bool, typer.Option("--personal", help="Include your personal notes.")
    ] = False,
) -> None:
    """Write one self-contained HTML page of how you and your team decide."""
    from lingxi_hooks.review.portrait.page import render

    write_text(output, render(Store(open_place()), personal=personal))
    say(f"Wrote {output}. It holds your quotes and local notes, so look before you share it.")
