"""The command that sets a repository up."""

import os
import shlex
import sys
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

from lingxi_hooks import config, hosts, worktree
from lingxi_hooks.cli.output import confirm, say
from lingxi_hooks.cli.registering import HostName, User, flags, is_installed, save
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts.plan import Plan, same_file
from lingxi_hooks.hosts.protocol import Host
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

app = typer.Typer()
_USUAL = " and ".join(host.name for host in hosts.every() if host.is_usual)
NewHost = Annotated[HostName | None, typer.Option(help=f"This host, instead of {_USUAL}.")]

_SECOND_LOOK_TOKENS = 1200


@app.command()
def install(
    host: NewHost = None,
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
    chosen = [hosts.load(host)] if host else [each for each in hosts.every() if each.is_usual]
    registrations = [each.registration(place, user=user) for each in chosen]
    _refuse_shared_hooks(registrations)
    plan = Plan(place, Receipt.recover(place).found, wanted=True)
    for registration in registrations:
        registration.plan(plan)
    plan.check()
    if second_look is not None:
        config.user_key_edit(place, "second_look", second_look).check()
    if not user:
        _prepare_repository(place, registrations)
    if warning := point_launchers(place.home, FORMAT):
        say(warning)
    save(plan, registrations)
    for registration in registrations:
        say(f"Registered with {registration.host}: {registration.hooks_file}")
    say(f"`lingxi uninstall{flags(host, user)}` takes it back.")
    for registration in registrations:
        if registration.notice:
            say(registration.notice)
    if not user:
        _say_what_to_commit(plan, registrations)
    if place.linked and not user:
        say("The hosts read hooks from the main checkout, so run `lingxi install` there too.")
    if not host:
        _mention_other_hosts(place, user)
    settings = config.load(place)
    for each in chosen:
        if not each.backend and settings.backend == "auto":
            say(f"No model reads {each.title}'s conversations until you set `backend`.")
    say(
        f"Learning makes at most {settings.max_calls_per_day} model calls a day. "
        f"Paid by: {who_pays(settings)}.",
        f"It looks back {settings.lookback_days:g} days; "
        "`lingxi distill --dry-run` shows what would be sent.",
        "`lingxi init` gives it a head start, from your rule files and older conversations.",
    )
    if second_look is not None or any(each.takes_a_second_look for each in chosen):
        _offer_second_look(place, settings, second_look, f"lingxi install{flags(host, user)}")
    _say_who_takes_no_second_look(place, chosen)


def _say_what_to_commit(plan: Plan, registrations: list[Registration]) -> None:
    shared = [path for registration in registrations for path in registration.shared_paths]
    names = [path.relative_to(plan.place.root).as_posix() for path in plan.names]
    names.append(".lingxi/memory/project/a-note.md")
    ignored = worktree.ignored(plan.place, names)
    to_commit, left_out = [], []
    for path in dict.fromkeys([".lingxi/", *shared]):
        inside = {name for name in names if name.startswith(path)}
        if inside <= ignored:
            left_out.append(path)
        else:
            to_commit += worktree.to_add(plan.place, path)
            left_out += sorted(inside & ignored)
    if to_commit:
        listed = shlex.join(dict.fromkeys(to_commit))
        say(f"Commit these, so that worktrees and teammates get the hooks: {listed}")
    if left_out:
        say(
            f"Git ignores these, so they stay in this checkout: {' '.join(left_out)}",
            "To share them, stop ignoring them. Otherwise each clone needs `lingxi install`.",
        )


def _mention_other_hosts(place: Place, user: bool) -> None:
    for host in hosts.every():
        if not host.is_usual and host.is_present() and not is_installed(place, host, user):
            command = f"lingxi install{flags(host.name, user)}"
            say(f"{host.title} is on this machine too. `{command}` adds it.")


def _offer_second_look(
    place: Place, settings: config.Config, answer: bool | None, command: str
) -> None:
    is_on = f"The second look is on. `{command} --no-second-look` switches it off."
    is_off = f"The second look is off. `{command} --second-look` switches it on."
    if answer is None and "second_look" not in settings.model_fields_set:
        say(
            "Optional: a model can take a second look at each prompt, for rules that apply to it.",
            "It adds little, since the agent is told of every rule at the start: in a test with",
            "50 rules and a large model, it saved one correction in 40 requests.",
            "It sends each redacted prompt to your backend, "
            f"at most {settings.second_look_per_day} a day,",
            f"for about {_second_look_cost()} each.",
        )
        if not sys.stdin.isatty() or agents.called_by_agent():
            say(is_off)
            return
        answer = confirm("Switch it on?", False)
    if answer is not None:
        config.set_user_key(place, "second_look", answer)
        say(is_on if answer else is_off)


def _say_who_takes_no_second_look(place: Place, chosen: list[Host]) -> None:
    for host in chosen:
        if not host.takes_a_second_look and config.load(place).second_look:
            say(f"{host.title} waits for every hook, so it takes no second look.")


def _second_look_cost() -> str:
    cost = f"{_SECOND_LOOK_TOKENS:,} tokens"
    for host in hosts.every():
        overhead = client_type(host.backend).overhead_tokens if host.backend else 0
        if overhead:
            cost += f" ({_SECOND_LOOK_TOKENS + overhead:,} through {host.title})"
    return cost


def _refuse_shared_hooks(registrations: list[Registration]) -> None:
    for one, other in combinations(registrations, 2):
        if same_file(one.hooks_file, other.hooks_file):
            raise LingxiError(
                f"Nothing was changed: {one.hooks_file} and {other.hooks_file} are one file, and "
                "each host needs hooks of its own. Replace the link with a copy."
            )


def _prepare_repository(place: Place, registrations: list[Registration]) -> None:
    place.prepare()
    prepare_tree(place)
    link = Path(place.in_tree(".lingxi"), "state")
    if not os.path.lexists(link):
        link.symlink_to(os.path.relpath(place.state, link.parent))
    for registration in registrations:
        for path in registration.private_paths:
            worktree.keep_out(place, path)
    Store(place)
