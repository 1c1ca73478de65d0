import json
import re
import subprocess

import pytest

from lingxi_hooks.worker import work
from tests.support.teacher import MONEY
from tests.support.transcripts import transcript

THEIRS = {
    ".claude/settings.local.json": json.dumps(
        {
            "permissions": {"allow": ["Bash(ls)"]},
            "hooks": {"SessionStart": [{"hooks": [{"command": "echo hi"}]}]},
        }
    ),
    ".codex/hooks.json": json.dumps(
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    ),
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"\n',
    ".mcp.json": json.dumps({"mcpServers": {"other": {"command": "y"}}}),
    ".claude/skills/remember/SKILL.md": "my own skill",
}


def tree(folder):
    files = (
        path
        for path in folder.rglob("*")
        if path.is_file() and not {".git", ".lingxi"} & set(path.parts)
    )
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def parsed(files):
    return {
        name: json.loads(text) if name.endswith(".json") else text.strip()
        for name, text in files.items()
    }


@pytest.mark.parametrize("existing", [{}, THEIRS], ids=["bare", "configured"])
def test_install_repeats_safely_and_uninstall_undoes_it(world, existing):
    for name, text in existing.items():
        world.file(name, text)

    said = world.cli("install").out
    world.cli("remember", "Use uv")
    installed = tree(world.repo)
    world.cli("install")

    assert tree(world.repo) == installed
    assert all(words in said for words in ("Hooks need review", "Commit these", "Paid by"))
    assert "`lingxi init`" in said
    world.cli("uninstall")
    assert parsed(tree(world.repo)) == parsed(existing)
    assert len(world.notes()) == 1


def test_without_notes_uninstall_leaves_the_work_tree_as_it_was(world):
    world.cli("install")
    world.cli("remember", "Use uv", "--scope", "local")

    said = world.cli("uninstall").out

    assert [path.name for path in world.repo.iterdir()] == [".git"]
    assert f"  {world.state}\n  {world.home}/.lingxi\n" in said
    assert len(world.notes()) == 1


@pytest.mark.parametrize("name", [".gitignore", "config.toml", "memory/project/draft.txt"])
def test_uninstall_keeps_our_folder_for_anything_of_the_users(world, name):
    world.cli("install")
    path = world.file(f".lingxi/{name}", "# mine\n")

    assert f"  {world.repo}/.lingxi\n" in world.cli("uninstall").out
    assert path.read_text() == "# mine\n"


@pytest.mark.parametrize("target", [".lingxi/bin/lingxi", "pipx/lingxi"])
def test_uninstall_gives_a_command_that_removes_the_program_and_no_note(world, target):
    link = world.home / ".local/bin/lingxi"
    link.parent.mkdir(parents=True)
    link.symlink_to(world.home / target)
    world.cli("install")
    world.cli("remember", "Be brief", "--scope", "personal")
    (world.home / ".lingxi/venv").mkdir()

    command = world.cli("uninstall").out.partition("removes the program: ")[2]
    subprocess.run(command, shell=True, check=True, cwd=world.repo, env=world.env)

    assert not (world.home / ".lingxi/venv").exists()
    assert link.is_symlink() == target.startswith("pipx")
    assert not list((world.home / ".lingxi/bin").iterdir())
    assert len(world.notes()) == 1


@pytest.mark.parametrize("flags", [(), ("--user",)], ids=["repository", "user"])
@pytest.mark.parametrize("way_back", ["install", "a start through the plugin"])
def test_a_hook_that_outlives_uninstall_sends_nothing_to_a_model(world, model, flags, way_back):
    world.cli("install", *flags)
    world.hook("SessionStart", "codex", source="startup")
    transcript(world, MONEY.quote, host="codex")
    world.cli("uninstall", *flags)

    work(world.place, "codex")
    assert not model.own

    if way_back == "install":
        world.cli("install", *flags)
    else:
        world.hook("SessionStart", "codex", arguments=["plugin"], source="startup", session="s2")
    work(world.place, "codex")
    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]


@pytest.mark.parametrize(
    "commands",
    [
        ["install", "install --user", "uninstall"],
        ["install", "install --user", "uninstall --user"],
        ["install", "uninstall", "install --user"],
        ["install --user", "uninstall --user", "install --host codex"],
        ["install", "uninstall --host claude"],
    ],
    ids=", ".join,
)
def test_an_open_conversation_is_learned_from_while_a_registration_stays(world, model, commands):
    world.hook("SessionStart", "codex", source="startup")
    transcript(world, MONEY.quote, host="codex")
    for command in commands:
        world.cli(*command.split())

    work(world.place, "codex")

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]


def test_uninstall_in_another_repository_stops_nothing_here(world, model):
    other = world.folder / "other"
    world.git("init", "-q", other)
    world.cli("install", cwd=other)
    world.cli("uninstall", cwd=other)
    (world.repo / ".codex").symlink_to(other)
    transcript(world, MONEY.quote, host="codex")

    work(world.place, "codex")

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]


def test_uninstall_names_a_registration_that_stays(world):
    world.cli("install")
    world.cli("install", "--user", "--host", "codex")

    said = world.cli("uninstall").out

    assert f"Codex still runs lingxi here, through {world.home}/.codex/hooks.json." in said
    assert "Claude Code still" not in said


def test_one_command_brings_back_all_that_uninstall_removed(world):
    for flags in ([], ["--host", "copilot"], ["--host", "gemini"]):
        world.cli("install", *flags)
    installed = tree(world.repo)

    command = re.search("`(.*)` brings it back", world.cli("uninstall").out)[1]
    subprocess.run(command, shell=True, check=True, cwd=world.repo, env=world.env, input=b"")

    assert tree(world.repo) == installed


def test_uninstall_keeps_an_empty_folder_of_the_users(world):
    """A submodule of shared rules is one until it is checked out."""
    world.cli("install")
    (world.repo / ".lingxi/memory/share").mkdir()

    world.cli("uninstall")

    assert (world.repo / ".lingxi/memory/share").is_dir()


@pytest.mark.parametrize("kind", ["submodule", "without git"])
def test_uninstall_keeps_our_folder_where_notes_are_found_by_it(world, kind):
    root = world.folder / "plain"
    if kind == "submodule":
        world.git("submodule", "add", "-q", world.repo, "part")
        root = world.repo / "part"
    for name in (".lingxi", "src"):
        (root / name).mkdir(parents=True)
    world.cli("install", cwd=root)
    world.cli("remember", "Use uv", "--scope", "local", cwd=root)

    world.cli("uninstall", cwd=root)

    assert len(world.notes(cwd=root / "src")) == 1


def test_a_skill_of_the_user_keeps_its_name(world):
    world.file(".claude/skills/remember/SKILL.md", "my own skill")
    world.cli("install", "--host", "claude")

    assert "name: lingxi-remember" in tree(world.repo)[".claude/skills/lingxi-remember/SKILL.md"]
    assert not (world.repo / ".codex").exists()


def test_settings_that_cannot_be_read_change_nothing(world):
    world.file(".codex/hooks.json", "{oops")
    assert "hooks.json" in world.cli("install", code=1).err
    assert tree(world.repo) == {".codex/hooks.json": "{oops"}


def test_the_codex_hook_names_no_machine_and_is_silent_without_lingxi(world):
    world.cli("install")
    text = (world.repo / ".codex/hooks.json").read_text()
    command = json.loads(text)["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]

    done = subprocess.run(
        ["bash", "-c", command], env=world.env | {"HOME": str(world.folder)}, capture_output=True
    )

    assert command == '"${LINGXI_HOME:-$HOME/.lingxi}/bin/lingxi-hook" codex 2>/dev/null || true'
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_doctor_names_the_trust_step_until_a_hook_has_fired(world):
    assert "lingxi install" in world.cli("doctor", code=1).out
    world.cli("install")
    assert "Hooks need review" in world.cli("doctor").out
    world.hook("SessionStart", "codex")
    assert "Hooks need review" not in world.cli("doctor").out


def test_an_inherited_key_is_named_as_the_payer(world):
    assert (
        "overrides a Claude subscription"
        in world.cli("status", env={"ANTHROPIC_API_KEY": "dummy"}).out
    )


@pytest.mark.parametrize("backend", ["auto", "codex"])
def test_codex_with_another_provider_is_not_said_to_use_its_login(world, backend):
    world.configure(backend=backend)
    assert "your Codex login" in world.cli("install").out
    world.file(world.home / ".codex/config.toml", 'model_provider = "ollama"\n')

    said = world.cli("install").out

    assert "the account of Codex with model_provider=ollama" in said
    assert "Codex login" not in said


def test_claude_on_a_cloud_is_not_said_to_use_its_login(world):
    said = world.cli("status", env={"CLAUDE_CODE_USE_BEDROCK": "1"}).out
    assert "the account of Claude Code with CLAUDE_CODE_USE_BEDROCK=1" in said


def test_an_earlier_registration_is_replaced_where_it_stands(world):
    old = '"${LINGXI_HOME:-$HOME/.lingxi}/bin/lingxi-hook" 2>/dev/null || true'
    theirs = {"hooks": [{"type": "command", "command": "true"}]}
    ours = {"matcher": "Bash|Read", "hooks": [{"type": "command", "command": old}]}
    settings = json.dumps({"hooks": {"PreToolUse": [theirs, ours, theirs]}})
    paths = [
        world.file(name, settings) for name in (".codex/hooks.json", ".claude/settings.local.json")
    ]

    world.cli("install")

    for path in paths:
        before, replaced, after = json.loads(path.read_text())["hooks"]["PreToolUse"]
        assert (before, after) == (theirs, theirs)
        assert "mcp__" in replaced["matcher"]


def test_each_hook_has_its_own_name_where_a_dialog_shows_it(world):
    world.cli("install")
    events = json.loads((world.repo / ".codex/hooks.json").read_text())["hooks"]
    names = [hook["statusMessage"] for (group,) in events.values() for hook in group["hooks"]]

    assert len(set(names)) == len(names)
    assert all(name.startswith("lingxi: ") for name in names)
    assert "statusMessage" not in (world.repo / ".claude/settings.local.json").read_text()
