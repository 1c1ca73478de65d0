"""Commands that set a repository up, and undo that."""

import os
import sys
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lingxi_hooks import config, hosts
from lingxi_hooks.cli.output import confirm, say
from lingxi_hooks.edits import backup_folder
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.git import git
from lingxi_hooks.hosts.plan import Plan, same_file
from lingxi_hooks.hosts.registration import Registration
from lingxi_hooks.hosts.runtimes import point_launchers
from lingxi_hooks.learn import agents
from lingxi_hooks.llm.clients import client_type
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import prepare_tree
from lingxi_hooks.place import Place
from lingxi_hooks.state.label import FORMAT
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.state.receipt import Receipt

if TYPE_CHECKING:  # a type checker cannot follow choices that come from the registry
    HostName = str
else:
    HostName = Literal[hosts.HOSTS]

app = typer.Typer()
OnlyHost = Annotated[HostName | None, typer.Option(help="Only this host; all unless given.")]
User = Annotated[
    bool, typer.Option("--user", help="For every repository, with no file in any work tree.")
]

_SECOND_LOOK_TOKENS = 1200


@app.command()
def install(
    host: OnlyHost = None,
    user: User = False,
    second_look: Annotated[
        bool | None, typer.Option(help="Let a small model check each prompt for missed notes.")
    ] = None,
) -> None:
    """Register the hooks, the skills and the MCP server. Safe to repeat."""
    place = open_place()
    if not user and place.root == os.path.realpath(Path.home()):
        raise LingxiError(
            "This is your home folder. Run it in a repository, or use `lingxi install --user`."
        )
    registrations = _chosen(place, host, user)
    _refuse_shared_hooks(registrations)
    plan = Plan(place, Receipt.recover(place).found, wanted=True)
    for registration in registrations:
        registration.plan(plan)
    plan.check()
    if second_look is not None:
        config.user_key_edit(place, "second_look", second_look).check()
    if not user:
        _prepare_repository(place)
    if warning := point_launchers(place.home, FORMAT):
        say(warning)
    _save(plan)
    for registration in registrations:
        say(f"Registered with {registration.host}: {registration.hooks_file}")
    say(f"`lingxi uninstall{_flags(host, user)}` takes it back.")
    for registration in registrations:
        if registration.notice:
            say(registration.notice)
    if not user:
        shared = [path for registration in registrations for path in registration.shared_paths]
        paths = " ".join(dict.fromkeys([".lingxi/", *shared]))
        say(f"Commit these, so that worktrees and teammates get the hooks: {paths}")
    if place.linked and not user:
        say("The hosts read hooks from the main checkout, so run `lingxi install` there too.")
    settings = config.load(place)
    say(
        f"Learning makes at most {settings.max_calls_per_day} model calls a day. "
        f"Paid by: {who_pays(settings)}.",
        f"It looks back {settings.lookback_days:g} days; "
        "`lingxi distill --dry-run` shows what would be sent.",
    )
    _offer_second_look(place, settings, second_look)


def _offer_second_look(place: Place, settings: config.Config, answer: bool | None) -> None:
    if answer is None and "second_look" not in settings.model_fields_set:
        say(
            "Optional: a small model can take a second look at each prompt, "
            "without making you wait, and finds",
            "most of the notes that the local search misses. "
            "That sends the redacted prompt to your backend: one call",
            f"of about {_second_look_cost()} per prompt, "
            f"{settings.second_look_per_day} a day at most.",
        )
        if not sys.stdin.isatty() or agents.called_by_agent():
            say("It is off. `lingxi install --second-look` switches it on.")
            return
        answer = confirm("Switch it on?", False)
    if answer is not None:
        undo = config.set_user_key(place, "second_look", answer)
        say(f"The second look is {'on' if answer else 'off'}. {undo}".rstrip())


def _second_look_cost() -> str:
    cost = f"{_SECOND_LOOK_TOKENS:,} tokens"
    for host in hosts.every():
        overhead = client_type(host.backend).overhead_tokens if host.backend else 0
        if overhead:
            cost += f" ({_SECOND_LOOK_TOKENS + overhead:,} through {host.title})"
    return cost


@app.command()
def uninstall(host: OnlyHost = None, user: User = False) -> None:
    """Remove what `install` registered. The notes stay."""
    place = open_place()
    plan = Plan(place, Receipt.recover(place).found, wanted=False)
    outcomes = []
    for registration in _chosen(place, host, user):
        earlier = set(plan.names)
        registration.plan(plan)
        removed = any(plan.names[name].changed for name in plan.names.keys() - earlier)
        verb = "Removed from" if removed else "Not registered with"
        outcomes.append(f"{verb} {registration.host}.")
    if host:
        plan.spare(_of_other_hosts(place, host, user))
    _save(plan)
    say(*outcomes)
    if plan.edits:
        say(
            f"`lingxi install{_flags(host, user)}` brings it back. "
            f"The files as they were are in {backup_folder(place)}."
        )
    if not user and not host:
        link = Path(place.in_tree(".lingxi"), "state")
        if link.is_symlink():
            link.unlink()
    say("Your notes are kept.")


def _chosen(place: Place, host: str | None, user: bool) -> list[Registration]:
    chosen = [hosts.load(host)] if host else hosts.every()
    return [each.registration(place, user=user) for each in chosen]


def _flags(host: str | None, user: bool) -> str:
    return (f" --host {host}" if host else "") + (" --user" if user else "")


def _refuse_shared_hooks(registrations: list[Registration]) -> None:
    for one, other in combinations(registrations, 2):
        if same_file(one.hooks_file, other.hooks_file):
            raise LingxiError(
                f"Nothing was changed: {one.hooks_file} and {other.hooks_file} are one file, and "
                "each host needs hooks of its own. Replace the link with a copy."
            )


def _of_other_hosts(place: Place, host: str, user: bool) -> Plan:
    """The files that they still need: a link can give two hosts one folder of skills."""
    plan = Plan(place, {}, wanted=False)
    for registration in _chosen(place, None, user):
        if registration.host != host and registration.is_installed():
            registration.plan_skills(plan)
    return plan


def _save(plan: Plan) -> None:
    plan.check()
    receipt = Receipt.recover(plan.place)
    if plan.wanted:
        receipt.replace(found=plan.found).save(plan.place)
    for edit, undo in plan.save().items():
        if not edit.exists:
            say(f"Deleted {edit.path}")
        elif edit.existed:
            say(f"Changed {edit.path}. {undo}")
    if not plan.wanted and plan.found != receipt.found:
        receipt.replace(found=plan.found).save(plan.place)
    say(*plan.remarks)


def _prepare_repository(place: Place) -> None:
    place.prepare()
    prepare_tree(place)
    link = Path(place.in_tree(".lingxi"), "state")
    if not os.path.lexists(link):
        link.symlink_to(os.path.relpath(place.state, link.parent))
    for host in hosts.every():
        for path in host.registration(place).private_paths:
            _keep_out_of_git(place, path)
    Store(place)


def _keep_out_of_git(place: Place, path: str) -> None:
    if not place.git or git(place.root, "check-ignore", path, allowed=(0, 1, 128)):
        return
    exclude = Path(place.git, "info", "exclude")
    exclude.parent.mkdir(exist_ok=True)
    if exclude.exists() and path.encode() in exclude.read_bytes():
        return
    with exclude.open("a", encoding="utf-8") as file:
        file.write(f"\n/{path}\n")
