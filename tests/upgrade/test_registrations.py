"""A new runtime leaves the registrations as they were. `doctor` says which to renew, and how."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from lingxi_hooks import __version__
from lingxi_hooks.hosts import HOSTS, load
from tests.support.api import text_of
from tests.support.teacher import MONEY, RELATED
from tests.support.terminal import Terminal
from tests.support.world import SOURCE, until
from tests.upgrade import fixture

REVIEW = "Hooks need review"


def notes(world, words, **options):
    """What `doctor` says with these words. It finds no problem."""
    return [
        one["text"] for one in world.cli("doctor", "--json", **options).json if words in one["text"]
    ]


def advice(text):
    return shlex.split(re.search(r"`(.*?)`", text)[1])


def test_the_releases_registrations_are_out_of_date_until_the_advice_is_followed(lingxi):
    world = lingxi.world
    claude, codex = notes(world, "out of date")
    assert ".claude/settings.local.json" in claude
    assert ".codex/hooks.json" in codex

    world.cli(*advice(claude)[1:])
    assert notes(world, "out of date") == [codex]
    world.cli(*advice(codex)[1:])
    assert notes(world, "out of date") == []


def test_a_worktree_is_told_of_the_main_checkouts_registration(lingxi):
    world = lingxi.world
    worktree = world.folder / fixture.WORKTREE
    world.cli("install", cwd=worktree)

    found = notes(world, "out of date", cwd=worktree)

    assert [f"` in {world.repo}, " in text for text in found] == [True, True]


@pytest.mark.parametrize("flags", [[], ["--user"]])
@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize("part", ["hooks", "skill"])
def test_each_host_and_place_is_compared_with_what_install_writes(world, name, flags, part):
    world.cli("install")
    world.cli("install", "--host", name, *flags)
    assert notes(world, "out of date") == []
    registration = load(name).registration(world.place, user=bool(flags))
    if part == "hooks":
        path, word = registration.hooks_file, "|WebFetch" if name != "gemini" else "|ask_user"
    else:
        path, word = registration.skill_file("remember/SKILL.md"), "gist"
    path.write_text(older := path.read_text().replace(word, ""))

    (text,) = notes(world, f"{name}: the registration is out of date")

    assert advice(text) == ["lingxi", "install", "--host", name, *flags]
    assert path.name in text
    assert path.read_text() == older


def test_the_users_own_settings_and_layout_are_not_out_of_date(world):
    world.cli("install")
    path = world.repo / ".claude/settings.local.json"
    settings = json.loads(path.read_text())
    settings["permissions"]["allow"].insert(0, "Bash(make *)")
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "true"}]})
    path.write_text(json.dumps(settings, indent="\t", sort_keys=True))

    assert notes(world, "out of date") == []


def test_a_deleted_file_is_named_as_missing(world):
    world.cli("install")
    (world.repo / ".mcp.json").unlink()

    assert notes(world, "out of date") == []
    assert len(notes(world, "claude: the registration lacks .mcp.json.")) == 1


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_worktree_is_registered_where_the_host_uses_the_main_checkouts_hooks(world, is_committed):
    world.cli("install")
    if is_committed:
        world.commit()

    found = notes(world, "not registered", cwd=world.worktree())

    assert [text.partition(":")[0] for text in found] == ([] if is_committed else ["codex"])


def test_in_the_home_folder_the_users_registration_is_not_taken_for_a_repositorys(world):
    world.cli("install", "--user")

    assert notes(world, "out of date", cwd=world.home) == []


def test_settings_that_install_would_refuse_are_named(world):
    world.cli("install")
    world.file(".mcp.json", "{")

    (text,) = notes(world, "would fail")

    assert ".mcp.json cannot be read" in text


def test_codex_skips_renewed_hooks_until_they_are_approved_again(world, clients, api):
    def is_delivered():
        clients.command("codex", "exec", RELATED)
        return MONEY.rule in text_of(api.requests[-1])

    def trusted():
        return re.findall("trusted_hash.*", (world.home / ".codex/config.toml").read_text())

    def approve():
        with Terminal(clients, "codex", flags=["--no-daemon"], ready=REVIEW) as terminal:
            before = trusted()
            terminal.press("Down", "Enter")
            until(lambda: trusted() != before)

    world.configure(backend="none")
    world.note("MEM-CENTS", MONEY.rule)
    clients.install_hooks()
    for header, text in fixture.read("committed.txt"):
        if header["path"].endswith(".codex/hooks.json"):
            world.file(".codex/hooks.json", text)
    approve()
    assert is_delivered()
    assert notes(world, REVIEW) == []

    assert REVIEW in world.cli("install").out
    assert not is_delivered()
    (text,) = notes(world, REVIEW)
    assert "hooks.json has changed" in text

    approve()
    assert notes(world, REVIEW) == []
    assert is_delivered()

    path = world.repo / ".codex/hooks.json"
    settings = json.loads(path.read_text())
    theirs = {"hooks": [{"type": "command", "command": "true"}]}
    settings["hooks"]["SessionStart"].append(theirs)
    path.write_text(json.dumps(settings))
    assert notes(world, REVIEW) == []

    settings["hooks"]["SessionStart"].reverse()  # an approval covers the position
    path.write_text(json.dumps(settings))
    assert len(notes(world, REVIEW)) == 1


@pytest.mark.parametrize("by_url", [False, True])
def test_an_older_plugin_is_named_with_the_command_that_renews_it(world, clients, host, by_url):
    origin, clone = world.folder / "origin", world.folder / "the clone"
    for name in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(SOURCE / name, origin / name)
    manifest = origin / ".claude-plugin/plugin.json"
    current = manifest.read_text()
    manifest.write_text(current.replace(__version__, "0.1.0"))
    world.git("init", "-q", cwd=origin)
    world.commit(cwd=origin)
    world.git("clone", "-q", origin, clone)
    url = "https://localhost/lingxi.git"
    world.git("config", "--global", f"url.{origin.as_uri()}.insteadOf", url)
    clients.command(host, "plugin", "marketplace", "add", url if by_url else clone)
    clients.command(host, "plugin", "install" if host == "claude" else "add", "lingxi@lingxi-hooks")
    world.cli("launchers")
    manifest.write_text(current)
    world.commit(cwd=origin)
    if host == "codex":  # it has a copy, whereas Claude Code reads the clone itself
        world.git("pull", "-q", cwd=clone)

    (text,) = notes(world, f"{host}: the plugin is version 0.1.0")
    assert notes(world, f"{host}: not registered") + notes(world, "out of date") == []
    world.hook("SessionStart", host, arguments=["plugin"])
    command = re.search(r"`(.*?)`", text)[1]
    subprocess.run(["sh", "-c", command], cwd=world.repo, env=world.env, check=True, input=b"")

    assert notes(world, "the plugin is version") == []
    assert len(notes(world, REVIEW)) == (host == "codex")


@pytest.mark.parametrize("text", ["", "[]", '{"enabledPlugins": 1}', 'plugins = "x"', "\xff\0"])
def test_a_hosts_files_in_another_form_mean_no_plugin(world, text):
    world.cli("install")
    for name in (".claude/settings.json", ".codex/config.toml"):
        (world.home / name).parent.mkdir()
        (world.home / name).write_text(text)

    assert notes(world, "plugin is") == []
