"""Commands that set a repository up, and undo that."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lingxi_hooks import config, hosts
from lingxi_hooks.cli.output import confirm, say
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.git import git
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
    registrations = _planned(place, host, user, wanted=True)
    if not user:
        _prepare_repository(place)
    if warning := point_launchers(place.home, FORMAT):
        say(warning)
    for registration in registrations:
        registration.save()
        say(f"Registered with {registration.host}: {registration.hooks_file}")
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
        config.set_user_key(place, "second_look", answer)
        say(f"The second look is {'on' if answer else 'off'}.")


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
    for registration in _planned(place, host, user, wanted=False):
        registration.save()
        if registration.changes:
            say(f"Removed from {registration.host}.")
        else:
            say(f"Not registered with {registration.host}.")
    if not user and not host:
        link = Path(place.in_tree(".lingxi"), "state")
        if link.is_symlink():
            link.unlink()
    say("Your notes are kept.")


def _planned(place: Place, host: str | None, user: bool, *, wanted: bool) -> list[Registration]:
    chosen = [hosts.load(host)] if host else hosts.every()
    registrations = [each.registration(place, user=user) for each in chosen]
    for registration in registrations:
        registration.plan(wanted=wanted)
    return registrations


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
