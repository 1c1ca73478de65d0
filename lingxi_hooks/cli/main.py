"""The command line, and its one error boundary."""

import errno
import sqlite3
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Annotated

import typer
from typer.main import get_command

from lingxi_hooks import __version__
from lingxi_hooks.cli import (
    ask,
    backup,
    distill,
    doctor,
    exchange,
    guard,
    history,
    inbox,
    install,
    notes,
    portrait,
    recall,
    remember,
    status,
    uninstall,
    workflow,
)
from lingxi_hooks.cli.output import say, warn
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import agents_md
from lingxi_hooks.hosts.launcher import renew_launchers, write_launchers
from lingxi_hooks.memory.cache import discard_index
from lingxi_hooks.place import Place, user_home
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.logs import Failure

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"max_content_width": 120},
    rich_markup_mode=None,
)
for _module in (
    install,
    uninstall,
    doctor,
    status,
    remember,
    notes,
    history,
    recall,
    distill,
    inbox,
    workflow,
    exchange,
    backup,
    ask,
    guard,
    portrait,
):
    app.add_typer(_module.app)


def _version(asked: bool) -> None:
    if asked:
        say(f"lingxi {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version.")
    ] = False,
) -> None:
    """Correct your coding agent once, and no agent needs that correction again."""


@app.command()
def mcp() -> None:
    """Serve the memory over MCP, on standard input and output."""
    from lingxi_hooks.cli.server import server

    renew_launchers(user_home())
    try:
        server.run()
    except* BrokenPipeError:  # the host has gone
        pass


@app.command(hidden=True)
def launchers() -> None:
    """Write the scripts through which hooks reach this installation; the plugin calls it."""
    write_launchers(user_home())


@cache
def _command() -> Callable[..., object]:
    return get_command(app)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        with agents_md.kept_current(warn):
            _command()(arguments, prog_name="lingxi")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        warn("lingxi: " + scrub(_explain(error)))
    return 1


def _explain(error: Exception) -> str:
    if isinstance(error, LingxiError):
        return str(error)
    if isinstance(error, OSError):
        advice = "Check the path and try again."
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            advice = "Make it writable. In an agent's sandbox, use the lingxi MCP tools instead."
        elif error.errno in (errno.ENOSPC, errno.EDQUOT):
            advice = "Free some space and try again."
        path = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{path}. {advice}"
    with suppress(OSError):
        if isinstance(error, sqlite3.DatabaseError):
            discard_index(Place())
            return f"The index was damaged ({error}) and has been discarded. Run the command again."
        failure = Failure.of("command", error)
        failure.replace(error=scrub(failure.error)).log(Place())
    advice = "`lingxi status --json` has the details; please report them."
    return f"Unexpected failure: {error!r}. {advice}"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    sys.exit(run(sys.argv[1:]))
