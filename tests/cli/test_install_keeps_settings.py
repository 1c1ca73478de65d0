"""Install and uninstall leave the user's files meaning what they did."""

import json
import os
import random
import re
import subprocess
import tomllib
from unittest import mock

import pytest

from lingxi_hooks.formats import tomltext
from tests.support import spellings

CODEX = ".codex/config.toml"
LOCAL = ".claude/settings.local.json"
FILES = {
    False: [LOCAL, ".mcp.json", ".codex/hooks.json", CODEX],
    True: [".claude/settings.json", ".claude.json", ".codex/hooks.json", CODEX],
}


def meaning(path):
    text = path.read_bytes().decode("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def holds(whole, part):
    """Whether all of `part` is in `whole`, in its place and order."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return whole[: len(part)] == part
    return (type(whole), whole) == (type(part), part)


def manner(stored):
    """The comments, the byte-order mark, and whether there are bare line feeds beside CRLF."""
    comments = re.findall(rb"# (?:above|beside|the end).*?(?=\r|\n|$)", stored)
    mixed = 0 < stored.count(b"\r\n") < stored.count(b"\n")
    return comments, stored.startswith(b"\xef\xbb\xbf"), mixed


def contents(folder):
    paths = (path for path in folder.rglob("*") if not {".git", ".lingxi"} & set(path.parts))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("user", [False, True], ids=["repository", "user"])
def test_any_settings_mean_what_they_did_after_install_and_after_uninstall(world, user):
    flags = ["--user"] if user else []
    for seed in range(25):
        rng = random.Random(f"{user} {seed}")
        before = {}
        for name in FILES[user]:
            spell = spellings.as_toml if name == CODEX else spellings.as_json
            stored = spellings.as_saved(rng, spell(rng, spellings.settings(rng)))
            path = world.file((world.home if user else world.repo) / name, stored)
            before[path] = stored, meaning(path)

        for _ in range(rng.choice([1, 1, 2])):
            world.cli("install", *flags)
        for path, (stored, data) in before.items():
            assert holds(meaning(path), data), (seed, stored)
            assert manner(path.read_bytes()) == manner(stored), (seed, stored)
            assert b"lingxi" in path.read_bytes()

        world.cli("uninstall", *flags)
        for path, (stored, data) in before.items():
            assert meaning(path) == data, (seed, stored)
            assert manner(path.read_bytes()) == manner(stored), (seed, stored)


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.docs.command = "d"\nsandbox_mode = "read-only"\n',
        'mcp_servers = { docs = { command = "d" } }  # few\nsandbox_mode = "read-only"\n',
        'sandbox_mode = "read-only"\n[mcp_servers.docs]\ncommand = "d"\n\n# Mine\n[tui]\nx = 1\n'
        '\n[mcp_servers.db]\ncommand = "e"\n',
        'sandbox_mode = "read-only"\n\n[mcp_servers]\n  docs.command = "d"\n',
    ],
    ids=["dotted", "inline", "out of order", "dotted in a table"],
)
def test_the_sandbox_setting_stays_where_it_is(world, text):
    path = world.file(CODEX, text)

    world.cli("install")
    data = meaning(path)
    world.cli("uninstall")

    assert data["sandbox_mode"] == "read-only"
    assert "sandbox_mode" not in data["mcp_servers"]["lingxi"]
    assert path.read_text() == text


@pytest.mark.parametrize("above", ["", "#:schema x\n\n", 'model = "m"\n', "[mcp_servers]\n"])
def test_a_setting_that_is_commented_out_stays_outside_our_entry(world, above):
    text = f'{above}# sandbox_mode = "read-only"\n'
    path = world.file(CODEX, text)

    world.cli("install", "--host", "codex")
    assert path.read_text().startswith(text)
    world.cli("uninstall", "--host", "codex")

    assert path.read_text().strip() == text.strip()


def test_comments_in_and_around_our_entry_outlive_it(world):
    world.cli("install", "--host", "codex")
    path = world.repo / CODEX
    ours = path.read_text().replace("\nargs", "\n# inside\nargs")
    path.write_text(f"a = 1\n\n# far\n\n# near\n{ours}\n# below\n[tui]\n")

    world.cli("uninstall", "--host", "codex")

    assert path.read_text() == "a = 1\n\n# far\n\n# near\n# inside\n\n# below\n[tui]\n"


def test_a_line_of_a_string_is_not_taken_for_a_comment(world):
    path = world.file(CODEX, "mcp_servers = { docs = { command = '''\n# d''' } }\n")

    world.cli("install", "--host", "codex")

    assert meaning(path)["mcp_servers"]["docs"] == {"command": "# d"}


def test_skills_behind_a_link_that_leaves_the_repository_do_not_stop_an_uninstall(world):
    world.cli("install", "--host", "claude")
    link = world.repo / ".claude/skills"
    real = link.rename(world.home / "skills")
    link.symlink_to(real)
    before = contents(real)

    assert "passed over: inbox" in world.cli("uninstall").out

    assert not (world.repo / LOCAL).exists()
    assert contents(real) == before


def test_a_key_that_has_slipped_into_our_entry_is_named(world):
    world.cli("install")
    path = world.repo / CODEX
    path.write_text(path.read_text() + 'sandbox_mode = "read-only"\n')

    assert "`sandbox_mode`" in world.cli("install").out
    assert "`sandbox_mode`" in world.cli("uninstall").out
    (backup,) = world.home.glob(".lingxi/backups/*config.toml")
    assert "read-only" in backup.read_text()


@pytest.mark.parametrize("indent", ["\t", "    "])
def test_json_keeps_its_layout_and_its_spelling(world, indent):
    text = (
        '{\n>"n": 1.50,\n\n>"s": "\\u00e9\\ud800",\n>"permissions": {\n>>"allow": ["A", "B"]\n>}\n}'
    ).replace(">", indent)
    path = world.file(LOCAL, text)

    world.cli("install")
    assert f'\n{indent}"hooks": {{\n{indent * 2}"SessionStart"' in path.read_text()
    world.cli("uninstall")

    assert path.read_text() == text


def test_the_printed_command_undoes_a_change(world):
    path = world.file(".mcp.json", b'\xef\xbb\xbf{"mcpServers": {}}\r\n')
    before = path.read_bytes()

    (command,) = re.findall("To undo: (.*)", world.cli("install").out)
    subprocess.run(command, shell=True, check=True)

    assert path.read_bytes() == before


def test_uninstall_without_install_changes_nothing(world):
    world.file(LOCAL, '{"hooks": {"Stop": []}, "permissions": {"allow": ["Bash(lingxi list *)"]}}')
    world.file(".mcp.json", '{"mcpServers": null}')
    world.file(CODEX, "[mcp_servers]\n")
    before = contents(world.repo)

    assert "Removed" not in world.cli("uninstall").out
    assert contents(world.repo) == before


def test_another_server_of_our_name_is_neither_replaced_nor_approved(world):
    text = '{"mcpServers": {"lingxi": {"url": "http://localhost:1"}}}'
    path = world.file(".mcp.json", text)

    assert "its own server" in world.cli("install").out
    assert not re.search("enabledMcpjson|mcp__lingxi", (world.repo / LOCAL).read_text())
    world.cli("uninstall")

    assert path.read_text() == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CODEX, "mcp_servers = 3"),
        (CODEX, "a = 1\na = 2"),
        (CODEX, "a = 1".encode("utf-16")),
        (".codex/hooks.json", "[]"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
        (".codex/hooks.json", "{} // mine"),
        (".codex/hooks.json/inside", ""),
        (".agents", "a file"),
    ],
)
def test_one_unusable_file_stops_the_whole_install(world, name, text):
    world.file(name, text)
    before = contents(world.repo)

    assert "Unexpected" not in world.cli("install", code=1).err
    assert contents(world.repo) == before


def test_unreadable_settings_of_our_own_stop_an_install_that_would_change_them(world):
    world.file(world.home / ".lingxi/config.toml", "oops")
    world.cli("install", "--second-look", code=1)
    assert not contents(world.repo)


def test_a_rewrite_that_means_something_else_is_not_saved(world):
    world.file(CODEX, 'sandbox_mode = "read-only"\n')
    before = contents(world.repo)

    with mock.patch.object(tomltext, "rewrite", lambda text, _: "[mcp_servers.lingxi]\n" + text):
        assert "Nothing was changed" in world.cli("install", code=1).err

    assert contents(world.repo) == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_settings_file_that_is_a_link_stays_one(world, link):
    real = world.file(world.home / "dotfiles/codex", "")
    real.chmod(0o640)
    (world.home / ".codex").mkdir()
    link(real, world.home / CODEX)

    world.cli("install", "--user")
    assert "lingxi" in real.read_text()
    world.cli("uninstall", "--user")

    assert (world.home / CODEX).samefile(real)
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("", 0o640)


@pytest.mark.parametrize("name", [".claude/skills", ".claude", ".agents/skills"])
def test_a_folder_that_is_a_link_stays_one(world, name):
    real = world.home / "dotfiles/empty"
    real.mkdir(parents=True)
    (world.home / name).parent.mkdir(exist_ok=True)
    (world.home / name).symlink_to(real)
    before = contents(world.home)

    world.cli("install", "--user")
    assert list(real.rglob("SKILL.md"))
    world.cli("uninstall", "--user")

    assert contents(world.home) == before


def test_skills_that_two_hosts_share_go_with_the_last_of_them(world):
    real = world.repo / ".claude/skills"
    real.mkdir(parents=True)
    (world.repo / ".agents").mkdir()
    (world.repo / ".agents/skills").symlink_to(real)
    before = contents(world.repo)

    world.cli("install")
    world.cli("uninstall", "--host", "claude")
    assert (real / "remember/SKILL.md").exists()
    world.cli("uninstall", "--host", "codex")

    assert contents(world.repo) == before


def test_two_names_for_one_settings_file_get_both_changes(world):
    real = world.file(LOCAL, '{"model": "x"}')
    (world.repo / ".mcp.json").symlink_to(real)

    world.cli("install")
    assert meaning(real).keys() >= {"model", "hooks", "mcpServers"}
    world.cli("uninstall")

    assert real.read_text() == '{"model": "x"}'


def test_one_file_of_hooks_for_two_hosts_is_refused(world):
    real = world.file(".codex/hooks.json", "{}")
    (world.repo / ".claude").mkdir()
    (world.repo / LOCAL).symlink_to(real)

    assert "are one file" in world.cli("install", code=1).err
    assert real.read_text() == "{}"


def test_the_second_look_is_set_above_any_table_and_comments_stay(world):
    real = world.file(world.home / "dotfiles/lingxi", "# Mine\r\nmax_notes = 2 # few\r\n[x]\r\n")
    (world.home / ".lingxi").mkdir()
    (world.home / ".lingxi/config.toml").symlink_to(real)

    assert "--no-second-look" in world.cli("install", "--second-look").out

    assert real.read_bytes().startswith(b"# Mine\r\nmax_notes = 2 # few\r\nsecond_look = true\r\n")
