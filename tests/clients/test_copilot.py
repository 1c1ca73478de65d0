"""The real Copilot CLI, by its own registration, by Claude Code's, and by both."""

import json
import shlex

import pytest

from lingxi_hooks.deliver.authorship import is_the_users
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.state.logs import Delivery, Heard
from tests.support.api import Call
from tests.support.clients import binary, shell
from tests.support.copilot import Copilot, bash, create, streamed
from tests.support.teacher import MONEY, RELATED

OWN = ("--host", "copilot")
WAYS = {"own": [OWN], "claude's": [()], "both": [(), OWN], "user": [(*OWN, "--user")]}
ZORB = "Keep zorbs apart from quuxes."


@pytest.fixture
def copilot(world, api, tmp_path_factory):
    return Copilot(world, api, tmp_path_factory.getbasetemp() / "copilot-cache")


@pytest.fixture
def claude(world, clients):
    """With a stored login: Copilot keeps ANTHROPIC_API_KEY from its hooks and commands."""
    login = {"primaryApiKey": world.env["ANTHROPIC_API_KEY"]}
    (world.home / ".claude.json").write_text(json.dumps(login))
    return clients


def install(world, way="own"):
    """Without the MCP server, whose start would be most of each turn's time."""
    for flags in WAYS[way]:
        world.cli("install", *flags)
    for name in (".mcp.json", ".github/mcp.json"):
        (world.repo / name).unlink(missing_ok=True)
    (world.home / ".copilot/mcp-config.json").unlink(missing_ok=True)


def credited(world):
    fired = world.cli("status", "--json").json["hooks"]
    given = {delivery.host for delivery in Delivery.read(world.place)}
    return given | {host for host, at in fired.items() if at}


def heard(world):
    return [one.text for one in Heard.read(world.place) if is_the_users(one.submission)]


@pytest.mark.parametrize("way", WAYS)
def test_it_is_briefed_held_and_guarded_once_and_under_its_own_name(world, copilot, way):
    install(world, way)
    world.configure(backend="none")
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", ZORB)
    world.cli("remember", "Tell the team first", "--on-command", "^touch launched")
    world.cli("remember", "Never call float", "--forbid", r"float\(", "--block")
    world.cli("remember", "Leave the bell be", "--forbid-command", "^touch bell", "--block")
    world.cli("remember", "Fetch the blips again", "--on-error", "blip.*No such file")
    total = world.repo / "total.py"

    first, held, ran, _, edited, rang, failed = copilot.talk(
        RELATED,
        bash("touch launched"),
        bash("touch launched"),
        create(total, "x = int(y)"),
        Call("edit", {"path": str(total), "old_str": "int", "new_str": "float"}),
        bash("touch bell"),
        bash("ls blip"),
    )

    assert (first.count(ZORB), first.count(MONEY.rule)) == (1, 2)
    assert (held.count("Held once"), ran.count("Held once")) == (1, 1)
    assert (edited.count("breaks a rule"), rang.count("breaks a rule")) == (1, 2)
    assert "Fetch the blips again" in failed.rpartition("No such file")[2]
    assert (world.repo / "launched").exists()
    assert not (world.repo / "bell").exists()
    assert total.read_text() == "x = int(y)\n"
    effects = [delivery.effect for delivery in Delivery.read(world.place)]
    assert (effects.count("held"), effects.count("blocked")) == (1, 2)
    assert (credited(world), heard(world), world.errors()) == ({"copilot"}, [RELATED], "")


def test_a_patch_is_guarded(world, copilot):
    install(world)
    world.cli("remember", "Never call float", "--forbid", r"float\(", "--block")
    patch = "*** Begin Patch\n*** Add File: total.py\n+x = float(y)\n*** End Patch\n"

    _, denied = copilot.talk(
        "write it", Call("apply_patch", {"input": patch}), env={"COPILOT_MODEL": "gpt-5.4"}
    )

    assert "breaks a rule" in denied
    assert not (world.repo / "total.py").exists()


def test_what_is_owed_continues_the_turn_once_and_is_not_the_humans_word(world, copilot):
    install(world, "both")
    world.cli("remember", "Run the zorb tests", "--require-command", "^echo zorb")

    requests = copilot.talk("write it", create(world.repo / "a.py", "x"))

    assert [text.count("No command matching") for text in requests] == [0, 0, 1]
    (path,) = transcripts.find([str(world.repo)])
    assert [turn.text for turn in transcripts.read(path).turns] == heard(world) == ["write it"]


def test_the_reason_of_anothers_stop_hook_is_not_the_humans_word(world, copilot):
    install(world)
    block = json.dumps({"decision": "block", "reason": 'Always run the "linter" — twice.'})
    command = f"grep -q 'active\":true' || echo {shlex.quote(block)}"
    world.file(".github/hooks/lint.json", json.dumps({"hooks": {"Stop": [{"bash": command}]}}))

    _, continued = copilot.talk("hello")

    assert "Always run the" in continued
    (path,) = transcripts.find([str(world.repo)])
    assert [turn.text for turn in transcripts.read(path).turns] == heard(world) == ["hello"]


def test_a_subagent_gets_the_summary_and_its_task_is_not_the_humans_word(world, copilot):
    install(world)
    world.note("MEM-2", ZORB)
    task = {"name": "n", "description": "d", "agent_type": "general-purpose", "mode": "sync"}

    _, inside, _ = copilot.talk("hello", Call("task", task | {"prompt": "Always use tabs."}))

    assert ("Always use tabs." in inside, inside.count(ZORB)) == (True, 1)
    assert heard(world) == ["hello"]


@pytest.mark.parametrize("flags", [(), ("--user",)])
def test_the_remember_skill_stores_a_note_through_mcp(world, copilot, flags):
    world.cli("install", *OWN, *flags)
    world.cli("remember", "Read a skill with care", "--on-tool", "Skill")
    skill = Call("skill", {"skill": "remember"})
    write = Call("lingxi-write", {"payloads": [MONEY.payload()]})

    _, held, loaded, stored = copilot.talk(f"/remember {MONEY.quote}", skill, skill, write)

    assert "Held once" in held
    assert "copied letter for letter" in loaded
    assert "created" in stored.removeprefix(loaded)
    assert (MONEY.rule, "project") in [(one["one_liner"], one["scope"]) for one in world.notes()]


def test_a_tool_trigger_holds_an_mcp_call(world, copilot):
    world.cli("install", *OWN)
    path = world.repo / ".github/mcp.json"
    server = json.loads(path.read_text())["mcpServers"]["lingxi"]
    path.write_text(json.dumps({"mcpServers": {"my-desk": server}}))
    world.cli("remember", "Ask before you look", "--on-tool", "mcp__my-desk__inbox")

    _, held = copilot.talk("hello", Call("my-desk-inbox"))

    assert "Ask before you look" in held.partition("Held once")[2]


def test_it_teaches_claude_code_once_the_user_has_chosen_a_backend(world, copilot, claude, api):
    install(world, "both")
    world.configure(capture_scripted=True, interval_minutes=0)

    copilot.talk(f"stop. {MONEY.quote}")
    assert api.own == []
    assert "Copilot CLI cannot serve as a backend" in world.cli("status").out

    world.configure(backend="claude")
    copilot.talk("hello")

    (request,) = claude.talk("claude", RELATED)
    assert request.count(MONEY.rule) == 2
    assert not world.errors()


def test_its_turn_waits_for_no_second_look(world, copilot, model):
    install(world, "claude's")
    world.configure(second_look=True)
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    world.note("MEM-2", "Name each order's discount code in capitals.", ["add a coupon code"])

    (request,) = copilot.talk(RELATED)

    assert request.count(MONEY.rule) == 2
    assert "second_look" not in model.purposes


def test_claude_code_started_by_its_agent_is_claude_code(world, copilot, claude):
    install(world, "claude's")
    world.configure(backend="none")
    world.note("MEM-2", ZORB)
    command = shlex.join([str(binary("claude")), "-p", "inner words"])
    call = Call("bash", {"command": command, "description": "d", "initial_wait": 200})

    _, inner, _ = copilot.talk("hello", call, None)

    assert ("inner words" in inner, inner.count(ZORB)) == (True, 1)
    assert credited(world) == {"copilot", "claude"}


def test_started_by_claude_codes_agent_it_is_still_copilot(world, copilot, clients):
    install(world, "claude's")
    world.configure(backend="none")
    world.note("MEM-2", ZORB)
    world.env |= copilot.variables
    call = shell("claude", shlex.join([str(copilot.binary), "-p", "inner words"]))
    script = [call, streamed("ok")]

    _, inner, _ = clients.talk("claude", "hello", script=script, flags=["--allowedTools", "Bash"])

    assert ("inner words" in inner, inner.count(ZORB)) == (True, 1)
    assert credited(world) == {"copilot", "claude"}


def test_a_teammate_without_lingxi_is_not_hindered(world, copilot):
    install(world)
    path = world.repo / "big.txt"

    copilot.talk("write it", create(path, "x" * 300_000), env={"LINGXI_HOME": str(world.bin)})

    assert path.exists()
