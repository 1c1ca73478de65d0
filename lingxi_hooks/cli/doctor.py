"""The command that names what is wrong."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

import typer

from lingxi_hooks import __version__, config, hosts
from lingxi_hooks.cli.output import AsJson, dump, say, when
from lingxi_hooks.cli.registering import flags
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import agents_md
from lingxi_hooks.files import write_text
from lingxi_hooks.git import git
from lingxi_hooks.hosts import probe
from lingxi_hooks.hosts.launcher import hook_script
from lingxi_hooks.hosts.plan import same_file
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.hosts.registration import Registration
from lingxi_hooks.memory import exposure
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review.doubts import open_rivalries
from lingxi_hooks.state import adoption, damage
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.logs import Failure
from lingxi_hooks.state.opening import is_paused, open_place
from lingxi_hooks.state.receipt import Receipt
from lingxi_hooks.text import count

app = typer.Typer()

_RULE = "Store and compute money as integer cents, never as floats."
_PROMPT = "add a discount field to orders"
_WEEK = 7 * 86400


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str


@app.command()
def doctor(
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Only fire the hook on a scratch note, and show the brief."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation and the notes. Exits 1 if there is a problem."""
    place = open_place()
    if demo and (brief := _fire(place)):
        return say(f'With a scratch note, the prompt "{_PROMPT}" gives the agent:', "", brief)
    activity = Activity.recover(place)
    found = [*_hooks(place, activity), *_notes(place), *_state(place, activity)]
    found = list(dict.fromkeys(found))
    if as_json:
        dump([diagnosis._asdict() for diagnosis in found])
    else:
        say(*(f"{level:<8} {text}" for level, text in found))
    raise typer.Exit(1 if any(level == "problem" for level, _ in found) else 0)


def _fire(place: Place) -> str:
    """What the registered command gives for a scratch note, in a scratch folder and home."""
    with TemporaryDirectory(prefix="lingxi-") as scratch:
        examples = f"- {_PROMPT}\n- the invoice total is off by a penny\n"
        note = f"{_RULE}\n\n# Example requests\n\n{examples}"
        write_text(Path(scratch, "repository/.lingxi/memory/project/money.md"), note)
        write_text(Path(scratch, "repository/.git/HEAD"), "")
        Path(scratch, "bin").symlink_to(hook_script(place.home).parent)
        return probe.context_for(
            _PROMPT,
            cwd=f"{scratch}/repository",
            session="doctor",
            variables={"LINGXI_HOME": scratch, "LINGXI_DISABLE": ""},
        )


def _hooks(place: Place, activity: Activity) -> Iterator[Diagnosis]:
    if _RULE in _fire(place):
        yield Diagnosis("ok", "The hook command delivers a scratch note.")
    else:
        fault = f"{hook_script(place.home)} is missing or does not work."
        yield Diagnosis("problem", f"{fault} Run `lingxi install`.")
    yield from _registrations(place, activity)
    if not shutil.which("lingxi"):
        yield Diagnosis("note", "`lingxi` is not on PATH. Add its folder, usually ~/.local/bin.")
    if is_paused(place):
        yield Diagnosis("note", "lingxi is paused. Run `lingxi resume`, or unset LINGXI_DISABLE.")
    for failure in Failure.read(place)[-3:]:
        if time.time() - failure.at < _WEEK:
            text = f"{failure.where} failed at {when(failure.at)}: {failure.error}"
            yield Diagnosis("note", text)


def _registrations(place: Place, activity: Activity) -> Iterator[Diagnosis]:
    registered = [host.name for host in hosts.every() if host.is_registered(place)]
    for host in hosts.every():
        name, fired = host.name, activity.fired.get(host.name)
        trust = f"To trust them, {host.registration(place).trust_step}."
        if fired and (changed := _changed_hooks(place, host, since=fired)):
            text = f"{name}: {changed} has changed, and its hooks have not fired here since."
            yield Diagnosis("note", f"{text} {trust}")
        elif fired:
            text = f"{name}: the hooks last fired at {when(fired)}."
            yield Diagnosis("ok" if name in registered else "note", text)
        elif name in registered:
            text = f"{name}: the hooks are registered but have never fired."
            yield Diagnosis("note", f"{text} {trust}")
        yield from (Diagnosis("note", f"{name}: {text}") for text in _outdated(place, host))
        if name in registered:
            continue
        if lost := _lost_hooks(place, host):
            yield Diagnosis("problem", lost)
        elif host.is_usual:
            advice = "Unless you use the plugin, run `lingxi install`."
            text = f"{name}: not registered in its settings. {advice}"
            yield Diagnosis("note" if registered or activity.fired else "problem", text)
        elif fired or host.is_present():
            advice = f"`lingxi install --host {name}` adds it."
            yield Diagnosis("note", f"{name}: not registered in its settings. {advice}")


def _installed(place: Place, host: Host) -> list[Registration]:
    """In the home folder, the repository's registration and the user's are one."""
    users_file = host.registration(place, user=True).hooks_file
    found = [each for each in host.registrations(place) if each.is_installed()]
    return [each for each in found if each.user or not same_file(each.hooks_file, users_file)]


def _changed_hooks(place: Place, host: Host, since: float) -> Path | None:
    """A file whose hooks the host may be skipping. A worktree has the main checkout's."""
    if not host.registration(place).needs_trust_after_a_change:
        return None
    installed = _installed(Place(place.main_root), host)
    files = [each.hooks_file for each in installed if not each.is_trusted()]
    if plugin := host.registration(place).plugin():
        files.append(plugin.hooks_file)
    # A copy may keep its original's time of modification.
    return next((path for path in files if path.exists() and path.stat().st_ctime > since), None)


def _outdated(place: Place, host: Host) -> Iterator[str]:
    """An earlier release's registration still works, so none of this is a problem."""
    for registration in _installed(place, host):
        command = f"`lingxi install{flags(host.name, registration.user)}`"
        if registration.place is not place:
            command += f" in {registration.place.root}"
        try:
            files = registration.outdated_files()
        except (LingxiError, OSError) as error:
            yield f"{command} would fail. {error}"
            continue
        names = ", ".join(place.relative(str(path)) or str(path) for path in files)
        if any(map(Path.exists, files)):
            yield (
                "the registration is out of date, unless you have edited it. "
                f"Run {command}, which renews {names}."
            )
        elif files:
            yield f"the registration lacks {names}. Unless that is meant, run {command}."
    plugin = host.registration(place).plugin()
    if plugin and plugin.version != __version__:
        yield (
            f"the plugin is version {plugin.version}, and the runtime {__version__}. "
            f"Update the older: the plugin with `{plugin.update}`, the runtime with ./install.sh."
        )


def _lost_hooks(place: Place, host: Host) -> str:
    for user in (False, True):
        registration = host.registration(place, user=user)
        if registration.is_among(Receipt.recover(place).hooks_files):
            options = flags(host.name, user)
            return (
                f"{host.name}: the hooks are gone from {registration.hooks_file}, perhaps by "
                f"`git clean`. Run `lingxi install{options}` or, if that was meant, "
                f"`lingxi uninstall{options}`."
            )
    return ""


def _notes(place: Place) -> Iterator[Diagnosis]:
    try:
        git(place.root, "rev-parse", allowed=(0,) if place.git else (0, 128))
    except LingxiError as error:
        yield Diagnosis("problem", str(error))
    store, settings = Store(place), config.load(place)
    yield Diagnosis("ok", f"{count(len(store.active()), 'active note')}; the index is up to date.")
    for problem in store.problems + settings.problems:
        yield Diagnosis("problem", problem)
    yield from (Diagnosis("note", remark) for remark in agents_md.examine(place))
    for rivalry in open_rivalries(store):
        pair = f"{rivalry.note} and {rivalry.other}"
        yield Diagnosis("note", f"{pair} look like rivals. See `lingxi inbox`.")
    for note in store.active():
        if len(note.one_liner.encode()) > ONE_LINER_BYTES:
            advice = f"Keep it under {ONE_LINER_BYTES:,} bytes."
            yield Diagnosis("problem", f"{note.path}: its rule is too long for a brief. {advice}")
    for note in store.notes.values():
        yield from (Diagnosis("note", warning) for warning in exposure.warnings(note))
    if settings.backend in hosts.backends() and not shutil.which(settings.backend):
        fault = f"The backend is `{settings.backend}`, which is not on PATH."
        yield Diagnosis("problem", f"{fault} Install it, or choose another.")


def _state(place: Place, activity: Activity) -> Iterator[Diagnosis]:
    for folder in (place.state, place.home):
        existing = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            fault = f"{existing} is read-only or no folder, so nothing is learned."
            yield Diagnosis("problem", f"{fault} Make it writable.")
    for problem in damage.damaged_files(place):
        yield Diagnosis("problem", problem)
    for remark in damage.damaged_logs(place):
        yield Diagnosis("note", remark)
    for notes, root in adoption.stranded(place):
        command = f"lingxi import {shlex.quote(str(notes))} --scope local"
        text = f"The notes of {root} are no longer read. To have them here, run `{command}`"
        yield Diagnosis("problem" if os.path.exists(root) else "note", f"{text}, then delete them.")
    if activity.failure:
        yield Diagnosis("note", f"Capture last failed with: {activity.failure}")
