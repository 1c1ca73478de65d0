"""The command that takes an installation back."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks import hosts, worktree
from lingxi_hooks.cli.output import Yes, confirm, say
from lingxi_hooks.cli.registering import HostName, User, flags, is_installed, save
from lingxi_hooks.edits import Edit, backup_folder
from lingxi_hooks.hosts.launcher import launchers
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.memory.writer import is_tree_bare
from lingxi_hooks.place import Place
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.state.receipt import Receipt

app = typer.Typer()
OnlyHost = Annotated[HostName | None, typer.Option(help="Only this host; all unless given.")]


@app.command()
def uninstall(host: OnlyHost = None, user: User = False, yes: Yes = False) -> None:
    """Remove what `install` registered. The notes stay."""
    place = open_place()
    plan = Plan(place, Receipt.recover(place).found, wanted=False)
    chosen = [hosts.load(host)] if host else _in_use(place, user)
    registrations = [each.registration(place, user=user) for each in chosen]
    files = {}
    # Skills that two hosts share count as those of the one that has the hooks.
    for registration in sorted(registrations, key=lambda each: not each.is_installed()):
        earlier = set(plan.names)
        registration.plan(plan)
        files[registration.host] = {plan.names[name] for name in plan.names.keys() - earlier}
    if host:
        plan.spare(_of_other_hosts(place, host, user))
    plan.check()
    tracked = _tracked(plan)
    if tracked and not _may_change(tracked, yes):
        say("Nothing was changed.")
        raise typer.Exit(1)
    save(plan, registrations, named=tracked.values())
    removed = [each for each in chosen if files[each.name].intersection(plan.edits)]
    for each in chosen:
        say(f"{'Removed from' if each in removed else 'Not registered with'} {each.name}.")
    if removed:
        _say_what_still_runs(place, removed)
        names = dict.fromkeys(host or (None if each.is_usual else each.name) for each in removed)
        command = " && ".join(f"lingxi install{flags(name, user)}" for name in names)
        say(f"`{command}` brings it back. The files as they were are in {backup_folder(place)}.")
    if not user and not host:
        _tidy(place)
    if host:
        say("Your notes are kept.")
    else:
        _say_what_stays(place)


def _say_what_still_runs(place: Place, removed: list[Host]) -> None:
    staying = [host for host in removed if host.is_registered(place)]
    for host in staying:
        files = [str(each.hooks_file) for each in host.registrations(place) if each.is_installed()]
        through = ", ".join(dict.fromkeys(files)) or "the plugin"
        say(f"{host.title} still runs lingxi here, through {through}.")
    if not staying:
        say("An open conversation may keep these hooks until it ends, but they call no model.")


def _tidy(place: Place) -> None:
    """Without a note or a task in it, `.lingxi/` would be a stray in `git status`."""
    folder = Path(place.in_tree(".lingxi"))
    if (folder / "state").is_symlink():
        (folder / "state").unlink()
    if place.is_known_by_our_folder or not is_tree_bare(place):
        return
    if not worktree.tracked(place, [".lingxi/.gitignore"]):
        shutil.rmtree(folder)


def _say_what_stays(place: Place) -> None:
    folders = [os.path.join(place.root, ".lingxi"), place.state, place.home]
    if kept := list(filter(os.path.isdir, folders)):
        say("Your notes are kept, with the settings and what lingxi heard in conversations:")
        say(*(f"  {folder}" for folder in kept))
    runtime = Path(place.home, "venv")
    if runtime.is_dir():
        parts = [runtime, *launchers(place.home)]
        link = Path.home() / ".local/bin/lingxi"
        if Path(os.path.realpath(link)).is_relative_to(os.path.realpath(place.home)):
            parts.append(link)
        command = shlex.join(["rm", "-rf", *map(str, parts)])
        say(f"Once no repository uses lingxi, this removes the program: {command}")


def _tracked(plan: Plan) -> dict[str, Edit]:
    edits = {plan.place.relative(str(edit.path)): edit for edit in plan.edits}
    names = worktree.tracked(plan.place, [name for name in edits if name])
    return {name: edits[name] for name in sorted(names)}


def _may_change(tracked: dict[str, Edit], yes: bool) -> bool:
    """Names them. Only a person at a terminal is asked, so that scripts keep working."""
    say("Git tracks these files. If you commit this, your teammates lose lingxi too:")
    for name, edit in tracked.items():
        say(f"  {'change' if edit.exists else 'delete'} {name}")
    say("`lingxi pause` stops it for you alone, and changes no file.")
    return not sys.stdin.isatty() or confirm("Uninstall?", yes)


def _in_use(place: Place, user: bool) -> list[Host]:
    return [host for host in hosts.every() if host.is_usual or is_installed(place, host, user)]


def _of_other_hosts(place: Place, host: str, user: bool) -> Plan:
    """The files that they still need: hosts may share a folder of skills."""
    plan = Plan(place, {}, wanted=False)
    for other in hosts.every():
        registration = other.registration(place, user=user)
        if other.name != host and (registration.is_installed() or registration.has_skill_extras()):
            registration.plan_skills(plan)
    return plan
