"""The command that takes an installation back."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks import hosts, worktree
from lingxi_hooks.cli.output import Yes, confirm, say
from lingxi_hooks.cli.registering import HostName, User, flags, is_installed, save
from lingxi_hooks.edits import backup_folder
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.protocol import Host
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
    if not _may_change_tracked_files(plan, yes):
        say("Nothing was changed.")
        raise typer.Exit(1)
    save(plan, registrations)
    removed = [each for each in chosen if files[each.name].intersection(plan.edits)]
    for each in chosen:
        say(f"{'Removed from' if each in removed else 'Not registered with'} {each.name}.")
    if removed:
        names = dict.fromkeys(host or (None if each.is_usual else each.name) for each in removed)
        commands = " with ".join(f"`lingxi install{flags(name, user)}`" for name in names)
        say(f"{commands} brings it back. The files as they were are in {backup_folder(place)}.")
    if not user and not host:
        link = Path(place.in_tree(".lingxi"), "state")
        if link.is_symlink():
            link.unlink()
    say("Your notes are kept.")


def _may_change_tracked_files(plan: Plan, yes: bool) -> bool:
    """Names them. Only a person at a terminal is asked, so that scripts keep working."""
    edits = {plan.place.relative(str(edit.path)): edit for edit in plan.edits}
    tracked = worktree.tracked(plan.place, [name for name in edits if name])
    if not tracked:
        return True
    say("Git tracks these files. If you commit this, your teammates lose lingxi too:")
    for name in sorted(tracked):
        say(f"  {'change' if edits[name].exists else 'delete'} {name}")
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
