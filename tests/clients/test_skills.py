"""Every skill and tool, and the plugin, inside the real clients."""

import json
import shutil
import subprocess
import threading

import pytest

from lingxi_hooks import __version__
from lingxi_hooks.hosts import registration
from lingxi_hooks.hosts.codex.registration import mcp_server
from lingxi_hooks.review.questions import Questions
from tests.support.clients import shell, skill, tool
from tests.support.teacher import MONEY, RELATED, UTC
from tests.support.world import SOURCE, until
from tests.workflow.test_task import TASK


@pytest.fixture
def src(world):
    world.configure(backend="none")
    world.note("MEM-MONEY", MONEY.rule, MONEY.examples)
    return world.file("src/app.py", "").parent


def approving(world, host, name):
    """What the user's yes to the host's permission prompt would do."""
    if host == "claude":
        return ["--allowedTools", f"mcp__lingxi__{name}"]
    path = world.repo / ".codex/config.toml"
    path.write_text(f'{path.read_text()}tools.{name}.approval_mode = "approve"\n')
    return []


def install_awaited(world):
    """`codex exec` starts the server anew each turn, and waits for it only if a skill is used."""
    world.cli("install")
    with (world.repo / ".codex/config.toml").open("a") as file:
        file.write("required = true\n")


def test_task_then_vet(world, clients, host, src):
    world.cli("install")
    ruling = {"notes": [{"id": "MEM-MONEY", "material": True, "reason": "no unit"}]}
    script = [
        tool(host, "task_notes", request=RELATED),
        tool(host, "task_write", task=TASK),
        "done",
    ]
    script += [tool(host, "vet"), tool(host, "vet", judgment=ruling)]

    requests = clients.talk(
        host, skill(host, "task", RELATED), skill(host, "vet"), script=script, cwd=src
    )

    assert ("Write a task" in requests[0], MONEY.rule in requests[1]) == (True, True)
    assert "001.task.order-discounts.md" in requests[2]
    assert ("Vet a task" in requests[3], "neither applied nor waived: no unit" in requests[-1]) == (
        True,
        True,
    )


def test_init_then_inbox(world, clients, host, src):
    install_awaited(world)
    world.file(".cursorrules", f"- {UTC.rule}")
    (waiting,) = world.write(UTC.payload(one_liner="An agent's idea."), env={"CLAUDECODE": "1"})
    script = [
        tool(host, "init_drafts"),
        "Keep it?",
        tool(host, "write", payloads=[UTC.payload(source="init", evidence="yes")]),
    ]
    requests = clients.talk(host, skill(host, "lingxi-init"), "yes", script=script, cwd=src)
    assert ("Start the memory" in requests[0], UTC.rule in requests[1]) == (True, True)

    script = [
        tool(host, "inbox"),
        "Which?",
        tool(host, "inbox_decide", id=waiting["id"], decision="keep"),
    ]
    clients.talk(host, skill(host, "inbox"), "keep it", script=script, cwd=src)
    assert len(world.notes()) == 2, "the decision needs the user's approval"
    clients.talk(
        host,
        skill(host, "inbox"),
        "keep it",
        script=script,
        cwd=src,
        flags=approving(world, host, "inbox_decide"),
    )

    assert {(note["one_liner"], note["scope"]) for note in world.notes()} == {
        (MONEY.rule, "project"),
        (UTC.rule, "project"),
        ("An agent's idea.", "local"),
    }


def test_the_skills_commands(world, clients, host, src):
    clients.install_hooks()
    world.cli("task", "--write", json.dumps(TASK))
    turns = {
        skill(host, "task", "x"): f'lingxi task "{RELATED}" --json',
        skill(host, "task", "y"): f"lingxi task --write '{json.dumps(TASK | {'title': 'Second'})}'",
        skill(host, "vet"): "lingxi vet --json",
        skill(host, "lingxi-init"): "lingxi init --json",
        skill(host, "inbox"): "lingxi inbox --json",
    }
    script = [step for command in turns.values() for step in (shell(host, command), "done")]

    last = clients.talk(host, *turns, script=script, cwd=src)[-1]

    written = "002.task.second.md" if host == "claude" else "use the lingxi MCP tools"
    assert all(
        part in last for part in (MONEY.rule, written, "very likely applies", "again and again")
    )


def test_the_taste_tools(world, clients, host, src):
    install_awaited(world)
    world.note("MEM-OWN", f"Only for {host}.", recipients=[host])

    def answer():
        (question,) = until(Questions(world.place).unanswered)
        Questions(world.place).answer(question.id, "2")

    threading.Thread(target=answer).start()
    script = [
        tool(host, "recall_taste", question=RELATED),
        tool(host, "get_coaching_brief", recipient=host),
        tool(host, "record_taste", question="Tabs?", answer="spaces please"),
        tool(host, "ask_operator", question="Which colour?", options=["red", "teal"]),
    ]
    flags = approving(world, host, "ask_operator")

    requests = clients.talk(host, "hello", script=script, cwd=src, flags=flags)

    for request, part in zip(
        requests[1:], (MONEY.rule, "Only for", "waiting", "answered"), strict=True
    ):
        assert part in request
    assert Questions(world.place).all()[0].answer == "teal"


def test_the_hosts_own_init_is_not_shadowed_and_offers_ours(world, clients, host):
    clients.install_hooks()
    (request,) = clients.talk(host, "/init")
    assert (
        "Start the memory" in request,
        f"offer the user {skill(host, 'lingxi-init')}" in request,
    ) == (False, True)


@pytest.fixture
def plugin(world, clients, host):
    folder = world.folder / "market"
    for name in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(SOURCE / name, folder / name)
    clients.command(host, "plugin", "marketplace", "add", folder)
    clients.command(host, "plugin", "install" if host == "claude" else "add", "lingxi@lingxi-hooks")
    return folder


def test_the_plugin_finds_the_runtime_injects_a_brief_and_remembers(
    world, clients, host, plugin, src
):
    server = "plugin_lingxi_lingxi" if host == "claude" else "lingxi"
    script = ["ok", tool(host, "write", server, payloads=[UTC.payload()])]

    requests = clients.talk(
        host, RELATED, skill(host, "lingxi:remember", UTC.quote), script=script, cwd=src
    )

    assert requests[0].count(MONEY.rule) == 2, "in the summary, and beside the prompt"
    assert [note["scope"] for note in world.notes()] == ["project", "project"], requests[-1][-600:]
    if host == "claude":
        for target in (plugin, plugin / ".claude-plugin/plugin.json"):
            assert "Validation passed" in clients.command(host, "plugin", "validate", target)


def test_plugin_user_and_repository_installs_together_deliver_nothing_twice(
    world, clients, host, plugin, src
):
    world.cli("install")
    world.cli("install", "--user")
    world.note("MEM-TONE", "Be zorbly.", always=True)

    (request,) = clients.talk(host, RELATED)

    assert (
        request.count(MONEY.rule),
        request.count("zorbly"),
        len(world.cli("why", "--json").json),
    ) == (2, 1, 3), "the rule is in the summary, and beside the prompt"


def test_a_user_install_covers_a_repository_without_adding_a_file(world, clients, host):
    world.cli("install", "--user", cwd=world.home)
    script = [tool(host, "write", payloads=[MONEY.payload(scope="personal")])]

    requests = clients.talk(host, skill(host, "remember", MONEY.quote), RELATED, script=script)

    assert f"- {MONEY.rule} (MEM-" in requests[-1]
    assert [path.name for path in world.repo.iterdir()] == [".git"]


def test_without_a_runtime_the_plugin_says_once_how_to_get_it(world):

    (world.bin / "lingxi").unlink()
    event = json.dumps(world.payload("SessionStart"))
    runs = [
        subprocess.run(["sh", SOURCE / "hooks/run"], input=event, capture_output=True, text=True)
        for _ in range(2)
    ]

    assert "install.sh" in json.loads(runs[0].stdout)["systemMessage"]
    assert (runs[1].stdout, runs[1].returncode) == ("", 0)


def test_the_plugins_files_match_the_package():
    def command(*more):
        return " ".join(['sh "${CLAUDE_PLUGIN_ROOT}/hooks/run"', *more, "2>/dev/null || true"])

    assert json.loads((SOURCE / "hooks/hooks.json").read_text()) == {
        "hooks": registration.hooks(command)
    }
    assert json.loads((SOURCE / "hooks/mcp.json").read_text()) == {
        "mcpServers": {"lingxi": mcp_server()}
    }
    assert json.loads((SOURCE / ".claude-plugin/plugin.json").read_text())["version"] == __version__
