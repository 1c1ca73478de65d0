"""The command that names what is wrong."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from lingxi_hooks import config, hosts
from lingxi_hooks.cli.output import AsJson, count, dump, say, when
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_log, read_state, write_text
from lingxi_hooks.git import git
from lingxi_hooks.hosts import HOSTS, probe
from lingxi_hooks.hosts.launcher import hook_script
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import last_run

app = typer.Typer()
Finding = tuple[str, str]
"""A level (ok, note or problem) and its text."""

_RULE = "Store and compute money as integer cents, never as floats."
_PROMPT = "add a discount field to orders"


@app.command()
def doctor(
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Only fire the hook on a scratch note, and show the brief."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation and the notes. Exits 1 if there is a problem."""
    place = Place()
    if demo and (brief := _fire(place)):
        return say(f'With a scratch note, the prompt "{_PROMPT}" gives the agent:', "", brief)
    findings = [*_hooks(place), *_store(place)]
    if as_json:
        dump([{"level": level, "text": text} for level, text in findings])
    else:
        say(*(f"{level:<8} {text}" for level, text in findings))
    raise typer.Exit(any(level == "problem" for level, _ in findings))


def _fire(place: Place) -> str:
    """The brief that the registered command gives for a scratch note, in a scratch folder and home."""
    with TemporaryDirectory(prefix="lingxi-") as scratch:
        note = (
            f"{_RULE}\n\n# Example requests\n\n- {_PROMPT}\n- the invoice total is off by a penny\n"
        )
        write_text(Path(scratch, "repository/.lingxi/memory/project/money.md"), note)
        write_text(Path(scratch, "repository/.git/HEAD"), "")
        Path(scratch, "bin").symlink_to(hook_script(place.home).parent)
        return probe.context_for(
            _PROMPT,
            cwd=f"{scratch}/repository",
            session="doctor",
            variables={"LINGXI_HOME": scratch, "LINGXI_DISABLE": ""},
        )


def _hooks(place: Place) -> Iterator[Finding]:
    if _RULE in _fire(place):
        yield "ok", "The hook command delivers a scratch note."
    else:
        yield (
            "problem",
            f"{hook_script(place.home)} is missing or does not work. Run `lingxi install`.",
        )
    fired = {host: read_state(place.at("fired", host)).get("at", 0) for host in HOSTS}
    registered = [
        host.name
        for host in hosts.every()
        if any(host.registration(place, user=user).is_installed() for user in (False, True))
    ]
    for host in HOSTS:
        if fired[host]:
            yield (
                "ok" if host in registered else "note",
                f"{host}: the hooks last fired at {when(fired[host])}.",
            )
        elif host in registered:
            step = hosts.load(host).registration(place).trust_step
            yield (
                "note",
                f"{host}: the hooks are registered but have never fired. To trust them, {step}.",
            )
        if host not in registered:
            level = "note" if registered or any(fired.values()) else "problem"
            yield (
                level,
                f"{host}: not registered in its settings. Unless you use the plugin, run `lingxi install`.",
            )
    if not shutil.which("lingxi"):
        yield "note", "`lingxi` is not on PATH. Add its folder, usually ~/.local/bin."
    if place.paused:
        yield "note", "lingxi is paused. Run `lingxi resume`, or unset LINGXI_DISABLE."
    for error in read_log(place.at("errors.jsonl"))[-3:]:
        if time.time() - error["at"] < 7 * 86400:
            yield "note", f"{error['where']} failed at {when(error['at'])}: {error['error']}"


def _store(place: Place) -> Iterator[Finding]:
    for folder in (place.state, place.home):
        existing = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            yield (
                "problem",
                f"{existing} is read-only or no folder, so nothing is learned. Make it writable.",
            )
    try:
        git(place.root, "rev-parse", allowed=(0,) if place.git else (0, 128))
    except LingxiError as error:
        yield "problem", str(error)
    store, settings = Store(place), config.load(place)
    yield "ok", f"{count(len(store.active()), 'active note')}; the index is up to date."
    for problem in store.problems + settings.problems:
        yield "problem", problem
    for note, other, _ in store.rivals:
        yield (
            "note",
            f"{note.id} and {other.id} look like rivals, and are never delivered together. See `lingxi inbox`.",
        )
    for note in store.active():
        if len(note.one_liner.encode()) > ONE_LINER_BYTES:
            yield (
                "problem",
                f"{note.path}: its rule is too long for a brief. Keep it under {ONE_LINER_BYTES:,} bytes.",
            )
    if settings.backend in hosts.backends() and not shutil.which(settings.backend):
        yield (
            "problem",
            f"The backend is `{settings.backend}`, which is not on PATH. Install it, or choose another.",
        )
    if failure := last_run(place).get("failure"):
        yield "note", f"Capture last failed with: {failure}"
