"""Install, uninstall and doctor, where git has a say in the files."""

import shlex

import pytest

from lingxi_hooks import hosts
from tests.support.console import Console


def commit_all(world):
    world.git("add", "-A")
    world.git("commit", "-qm", "Add lingxi")


def line_with(words, output):
    [line] = [line for line in output.splitlines() if words in line]
    return line


@pytest.mark.parametrize(
    ("pattern", "ignored", "shared"),
    [
        (".codex/", ".codex/", ".agents/"),
        (".codex/*", ".codex/", ".mcp.json"),
        (".claude", ".claude/skills/", ".codex/"),
        ("*.toml", ".codex/config.toml", ".codex/"),
        (".lingxi/", ".lingxi/", ".codex/"),
    ],
)
def test_install_does_not_ask_to_commit_what_git_ignores(world, pattern, ignored, shared):
    world.file(".gitignore", f"{pattern}\n")

    said = world.cli("install").out

    to_commit = line_with("Commit these", said).partition(": ")[2].split()
    assert shared in to_commit
    assert ignored not in to_commit
    assert ignored in line_with("Git ignores", said).split()
    world.git("add", *to_commit)


def test_nothing_is_called_ignored_in_a_plain_repository(world):
    assert "ignores" not in world.cli("install").out


@pytest.mark.parametrize("is_committed", [True, False])
def test_doctor_fails_when_git_clean_has_taken_the_hooks(world, is_committed):
    world.cli("install")
    world.hook("SessionStart")
    if is_committed:
        commit_all(world)
    world.git("clean", "-xfd")

    said = world.cli("doctor", code=1).out

    assert "`lingxi install --host claude`" in line_with("claude: the hooks are gone", said)
    world.cli("install")
    world.cli("doctor")


def test_doctor_is_content_when_one_host_was_removed_on_purpose(world):
    world.cli("install")
    world.cli("uninstall", "--host", "claude")

    assert "gone" not in world.cli("doctor").out


def test_uninstall_names_each_tracked_file_that_it_touches(world):
    world.file(".mcp.json", '{"mcpServers": {"other": {"command": "y"}}}')
    world.cli("install")
    commit_all(world)

    said = world.cli("uninstall").out

    touched = world.git("diff", "--name-only").split()
    listed = said.partition("`lingxi pause`")[0]
    named = [line.split() for line in listed.splitlines() if line.startswith("  ")]
    assert sorted(name for _, name in named) == sorted(touched)
    assert ["change", ".mcp.json"] in named
    assert ["delete", ".codex/hooks.json"] in named
    assert "`lingxi pause`" in said
    assert (said.count(".codex/hooks.json"), said.count("settings.local.json")) == (1, 1)


@pytest.mark.parametrize(("answer", "end"), [("n", "Nothing was changed"), ("y", "notes are kept")])
def test_in_a_terminal_uninstall_asks_before_it_touches_tracked_files(world, answer, end):
    world.cli("install")
    commit_all(world)

    with Console(world, "uninstall") as console:
        console.wait_for("`lingxi pause`")
        console.answer("Uninstall?", answer)
        console.wait_for(end)

    assert bool(world.git("status", "--porcelain")) == (answer == "y")
    assert (world.repo / ".claude/settings.local.json").exists() == (answer == "n")


@pytest.mark.parametrize("flags", [(), ("--yes",)], ids=["nothing is tracked", "with --yes"])
def test_otherwise_uninstall_does_not_ask(world, flags):
    world.cli("install")
    if flags:
        commit_all(world)

    with Console(world, "uninstall", *flags) as console:
        console.wait_for("notes are kept")

    assert not (world.repo / ".codex").exists()


def test_a_plain_install_only_mentions_an_unusual_host_that_is_there(world, monkeypatch):
    monkeypatch.setattr(hosts.load("codex"), "is_usual", False)
    assert "--host codex" not in world.cli("install").out + world.cli("doctor").out

    (world.home / ".codex").mkdir()
    assert "`lingxi install --host codex` adds it" in world.cli("install").out
    assert not (world.repo / ".codex").exists()

    world.cli("install", "--host", "codex")
    assert "adds it" not in world.cli("install").out
    assert "Removed from codex" in world.cli("uninstall").out


def test_what_install_asks_to_commit_can_be_added_though_it_lies_behind_a_link(world):
    world.file("our skills/README.md", "Ours.\n")
    (world.repo / ".claude").mkdir()
    (world.repo / ".claude/skills").symlink_to("../our skills")

    said = line_with("Commit these", world.cli("install").out)
    world.git("add", *shlex.split(said.partition(": ")[2]))

    assert "??" not in world.git("status", "--porcelain")


def test_uninstall_credits_shared_skills_to_the_host_that_was_installed(world):
    world.cli("install", "--host", "codex")
    assert "Not registered with gemini" in world.cli("uninstall", "--host", "gemini").out
    world.cli("install", "--host", "gemini")
    world.cli("uninstall", "--host", "codex")

    said = world.cli("uninstall").out

    assert line_with("Removed from", said) == "Removed from gemini."
    assert line_with("brings it back", said).startswith("`lingxi install --host gemini` brings")
    assert not (world.repo / ".agents").exists()


def test_shared_skills_stay_for_a_host_whose_hooks_git_does_not_bring(world):
    world.file(".gitignore", ".codex/\n")
    world.cli("install")
    world.cli("install", "--host", "gemini")
    commit_all(world)
    world.git("clean", "-xfd")

    world.cli("uninstall", "--host", "gemini")

    assert world.git("diff", "--name-only").split() == [".gemini/settings.json"]
