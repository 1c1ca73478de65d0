"""Commands that set a repository up, and undo that."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.output import confirm, say
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.git import git
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.hosts.launcher import write_launchers
from lingxi_hooks.hosts.registration import Registration
from lingxi_hooks.learn import agents
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import prepare_tree
from lingxi_hooks.place import Place

app = typer.Typer()
Host = Annotated[
    Literal["claude", "codex"] | None, typer.Option(help="Only this host; both unless given.")
]
User = Annotated[
    bool, typer.Option("--user", help="For every repository, with no file in any work tree.")
]

TRUST_STEP = (
    'start `codex` here, trust the folder, and approve the hooks when it says "Hooks need review"'
)


@app.command()
def install(
    host: Host = None,
    user: User = False,
    second_look: Annotated[
        bool | None, typer.Option(help="Let a small model check each prompt for missed notes.")
    ] = None,
) -> None:
    """Register the hooks, the skills and the MCP server. Safe to repeat."""
    place = Place()
    if not user and place.root == os.path.realpath(Path.home()):
        raise LingxiError(
            "This is your home folder. Run it in a repository, or use `lingxi install --user`."
        )
    registrations = _planned(place, host, user, wanted=True)
    if not user:
        _prepare_repository(place)
    write_launchers(place.home)
    for registration in registrations:
        registration.save()
        say(f"Registered with {registration.host}: {registration.hooks_file}")
    if host != "claude":
        say(f"Codex skips hooks until you approve them, once: {TRUST_STEP}.")
    if not user:
        shared = (
            [".lingxi/"]
            + [".claude/skills/", ".mcp.json"] * (host != "codex")
            + [".codex/", ".agents/"] * (host != "claude")
        )
        say(f"Commit these, so that worktrees and teammates get the hooks: {' '.join(shared)}")
    if place.linked and not user:
        say("Both hosts read hooks from the main checkout, so run `lingxi install` there too.")
    settings = config.load(place)
    say(
        f"Learning makes at most {settings.max_calls_per_day} model calls a day. Paid by: {who_pays(settings)}.",
        f"It looks back {settings.lookback_days:g} days; `lingxi distill --dry-run` shows what would be sent.",
    )
    _offer_second_look(place, settings, second_look)


def _offer_second_look(place: Place, settings: config.Config, answer: bool | None) -> None:
    if answer is None and "second_look" not in settings.model_fields_set:
        say(
            "Optional: a small model can take a second look at each prompt, without making you wait, and finds",
            "most of the notes that the local search misses. That sends the redacted prompt to your backend: one call",
            f"of about 1,200 tokens (5,500 through Codex) per prompt, {settings.second_look_per_day} a day at most.",
        )
        if not sys.stdin.isatty() or agents.called_by_agent():
            return say("It is off. `lingxi install --second-look` switches it on.")
        answer = confirm("Switch it on?", False)
    if answer is not None:
        config.set_user_key(place, "second_look", answer)
        say(f"The second look is {'on' if answer else 'off'}.")
    return None


@app.command()
def uninstall(host: Host = None, user: User = False) -> None:
    """Remove what `install` registered. The notes stay."""
    place = Place()
    for registration in _planned(place, host, user, wanted=False):
        registration.save()
        say(
            f"Removed from {registration.host}."
            if registration.changes
            else f"Not registered with {registration.host}."
        )
    if (
        not user
        and not host
        and os.path.islink(link := os.path.join(place.in_tree(".lingxi"), "state"))
    ):
        os.unlink(link)
    say("Your notes are kept.")


def _planned(place: Place, host: str | None, user: bool, *, wanted: bool) -> list[Registration]:
    registrations = [Registration(place, name, user) for name in HOSTS if host in (None, name)]
    for registration in registrations:
        registration.plan(wanted=wanted)
    return registrations


def _prepare_repository(place: Place) -> None:
    place.prepare()
    prepare_tree(place)
    link = Path(place.in_tree(".lingxi"), "state")
    if not os.path.lexists(link):
        link.symlink_to(os.path.relpath(place.state, link.parent))
    private = ".claude/settings.local.json"
    if place.git and not git(place.root, "check-ignore", private, allowed=(0, 1, 128)):
        exclude = Path(place.git, "info", "exclude")
        exclude.parent.mkdir(exist_ok=True)
        if private.encode() not in (exclude.read_bytes() if exclude.exists() else b""):
            with exclude.open("a", encoding="utf-8") as file:
                file.write(f"\n/{private}\n")
    Store(place)
