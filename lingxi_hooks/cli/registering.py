"""What `install` and `uninstall` share."""

import time
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lingxi_hooks import hosts
from lingxi_hooks.cli.output import say
from lingxi_hooks.edits import Edit
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.hosts.registration import Registration
from lingxi_hooks.place import Place
from lingxi_hooks.state.receipt import Receipt

if TYPE_CHECKING:  # a type checker cannot follow choices that come from the registry
    HostName = str
else:
    HostName = Literal[hosts.HOSTS]

User = Annotated[
    bool, typer.Option("--user", help="For every repository, with no file in any work tree.")
]


def flags(host: str | None, user: bool) -> str:
    return (f" --host {host}" if host else "") + (" --user" if user else "")


def is_installed(place: Place, host: Host, user: bool) -> bool:
    """Or it was, and has lost its hooks."""
    registration = host.registration(place, user=user)
    return registration.is_installed() or registration.is_among(Receipt.recover(place).hooks_files)


def save(plan: Plan, registrations: list[Registration], named: Collection[Edit] = ()) -> None:
    """The user has just been shown the `named` edits, so their deletions are not told again."""
    plan.check()
    before = Receipt.recover(plan.place)
    own = {str(registration.hooks_file) for registration in registrations}
    others = set(before.hooks_files) - own
    after = Receipt(found=plan.found, hooks_files=sorted(others | own if plan.wanted else others))
    after.removed_at = dict(before.removed_at)
    for registration in registrations:
        if plan.wanted:
            after.removed_at.pop(str(registration.hooks_file), None)
        elif registration.is_installed() or registration.is_among(before.hooks_files):
            after.removed_at[str(registration.hooks_file)] = time.time()
    if plan.wanted:
        after.save(plan.place)
    for edit, undo in plan.save().items():
        if not edit.exists and edit not in named:
            say(f"Deleted {edit.path}")
        elif edit.exists and edit.existed:
            say(f"Changed {edit.path}. {undo}")
    if not plan.wanted and after.to_json() != before.to_json():
        after.save(plan.place)
    say(*plan.remarks)
