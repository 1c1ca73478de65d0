"""What every registered host must do. Its captured payloads and transcripts are in `samples/`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from lingxi_hooks import config, hosts
from lingxi_hooks.hosts import rulefiles, skills, transcripts
from lingxi_hooks.hosts.instructions import Instructions
from lingxi_hooks.hosts.launcher import hook_script, write_launchers
from lingxi_hooks.hosts.plan import Plan
from lingxi_hooks.learn.agents import called_by_agent
from lingxi_hooks.llm.model import backend_for, who_pays
from lingxi_hooks.llm.protocol import ModelError
from tests.support.transcripts import transcript

SAMPLES = Path(__file__).parent / "samples"
RULE = "Never use floats for money."


@pytest.fixture(params=hosts.HOSTS)
def host(request):
    return hosts.load(request.param)


def events(host, name=""):
    """The captured events, or those of one name."""
    found = []
    for path in sorted(SAMPLES.glob(f"{host.name}-hooks/*.json")):
        event = hosts.read_event(json.loads(path.read_text()), [host.name])
        if name in ("", event.name):
            found.append(event)
    assert found, f"{host.name} has no sample of {name or 'any event'}"
    return found


def files_under(*folders):
    paths = [path for folder in folders for path in folder.rglob("*")]
    return {path for path in paths if path.is_file() and not {".git", "backups"} & set(path.parts)}


def test_it_describes_itself(world, host):
    registration = host.registration(world.place)

    assert type(host).__module__ == f"lingxi_hooks.hosts.{host.name}"
    assert all([host.title, host.agent_variables, host.instruction_files, host.skill_prefix])
    assert all([registration.trust_step, registration.shared_paths])
    assert set(host.private_instruction_files) <= set(host.instruction_files)


@pytest.mark.parametrize(
    "name", ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
)
def test_its_events_say_where_they_come_from(host, name):
    for event in events(host, name):
        assert event.host == host.name
        assert event.session
        assert os.path.isabs(event.cwd)


def test_its_prompts_are_read_and_told_apart(host):
    prompts = events(host, "UserPromptSubmit")

    assert all(event.prompt for event in prompts)
    assert len({event.fingerprint for event in prompts}) == len(prompts)


def test_its_conversations_are_recognised_when_the_arguments_name_no_host(host, monkeypatch):
    for name in host.agent_variables:
        monkeypatch.setenv(name, "1")
    senders = {
        hosts.read_event(event.payload, ["plugin"]).host
        for event in events(host)
        if not event.is_internal
    }

    assert senders == {host.name}


def test_its_commands_and_edits_are_understood(host):
    actions = [event.action() for event in events(host, "PreToolUse")]
    edits = [edit for action in actions for edit in action.edits]

    assert any(action.command for action in actions)
    assert edits
    assert all(edit.path and edit.new for edit in edits)


@pytest.mark.parametrize("tool_input", [None, 7, "ls", [], {}])
def test_a_tool_that_it_does_not_know_does_nothing(world, host, tool_input):
    event = hosts.read_event({"tool_name": "unheard-of", "tool_input": tool_input}, [host.name])
    action = event.action()
    files = action.files(world.place.root)

    assert (action.command, action.edits, files, event.answers()) == ("", [], [], [])


def test_its_replies_carry_their_text(host):
    start, tool, stop = (events(host, name)[0] for name in ("SessionStart", "PreToolUse", "Stop"))

    assert start.reply() == {}
    assert RULE in json.dumps(start.reply(context=RULE))
    assert RULE in json.dumps(start.reply(message=RULE))
    assert RULE in json.dumps(tool.denial(RULE))
    assert RULE in json.dumps(stop.continuation(RULE))


def test_its_captured_transcripts_are_read_as_its_own(host):
    conversations = [transcripts.read(path) for path in SAMPLES.glob(f"{host.name}/*")]

    assert {conversation.host for conversation in conversations} == {host.name}
    assert all(conversation.id and conversation.cwd for conversation in conversations)
    assert any(conversation.turns for conversation in conversations)


def test_its_transcripts_are_found_and_yield_only_what_the_human_said(world, host):
    turns = [
        "add a price",
        ("injected", "a brief"),
        ("assistant", "done"),
        ("tool", "output"),
        RULE,
    ]
    path = transcript(world, *turns, host=host.name)

    assert transcripts.find([str(world.repo)]) == [path]
    assert transcripts.host_of(path) == host.name
    assert [(turn.assistant, turn.text) for turn in transcripts.read(path).turns] == [
        ("", "add a price"),
        ("done", RULE),
    ]


@pytest.mark.parametrize("user", [False, True])
def test_its_registration_can_be_repeated_and_taken_back(world, host, user):
    def register(wanted):
        registration = host.registration(world.place, user=user)
        plan = Plan(world.place, {}, wanted=wanted)
        registration.plan(plan)
        plan.save()
        assert registration.is_installed() == wanted
        return {path: path.read_bytes() for path in files_under(world.home, world.repo)}

    before = register(False)
    installed = register(True)
    added = installed.keys() - before.keys()

    assert added <= files_under(world.home if user else world.repo)
    assert len([path for path in added if path.name == "SKILL.md"]) == len(skills.packaged())
    assert any(b"lingxi mcp" in installed[path] for path in added)
    assert register(True) == installed
    assert register(False) == before


def test_each_file_that_it_registers_is_either_shared_or_private(world, host):
    registration = host.registration(world.place)
    plan = Plan(world.place, {}, wanted=True)
    registration.plan(plan)

    for path in plan.names:
        name = path.relative_to(world.repo).as_posix()
        assert name.startswith(registration.shared_paths) != (name in registration.private_paths)


def test_its_instruction_files_are_read_and_can_be_imported(world, host):
    for name in host.instruction_files:
        path = world.file(name, f"- {RULE}\n")

        assert Instructions(world.place, host, str(world.repo)).contain(RULE)
        assert name in rulefiles.patterns()

        path.unlink()
        assert not Instructions(world.place, host, str(world.repo)).contain(RULE)


def test_each_of_its_variables_marks_an_agent(host, monkeypatch):
    for name in host.agent_variables:
        assert not called_by_agent()
        monkeypatch.setenv(name, "1")
        assert called_by_agent()
        monkeypatch.delenv(name)


def test_its_conversations_go_to_its_own_client_or_to_none(world, host):
    settings = config.load(world.place)

    assert (host.title in who_pays(settings)) == bool(host.backend)
    if host.backend:
        assert backend_for(settings, host.name).name == host.backend
    else:
        with pytest.raises(ModelError, match="Set `backend`"):
            backend_for(settings, host.name)


def test_a_host_with_no_client_is_not_served_by_anothers(world, host, monkeypatch):
    monkeypatch.setattr(host, "backend", "")

    with pytest.raises(ModelError, match=f"{host.title} cannot serve as a backend"):
        backend_for(config.load(world.place), host.name)


def test_its_hook_loads_no_other_host_and_none_of_its_own_slow_parts(world, host):
    world.configure(backend="none")
    world.note("MEM-1", RULE, always=True)
    world.cli("list")
    write_launchers(world.place.home)
    script = hook_script(world.place.home)
    script.write_text(script.read_text().replace(" -IS ", " -IS -X importtime "))
    any_host = rf"lingxi_hooks\.hosts\.((?:{'|'.join(hosts.HOSTS)})\S*)"

    for name in ("UserPromptSubmit", "PreToolUse", "Stop"):
        payload = events(host, name)[0].payload | {"cwd": str(world.repo)}
        done = subprocess.run(
            [script, host.name],
            input=json.dumps(payload),
            capture_output=True,
            text=True,
            env=world.env,
        )
        assert re.findall(any_host, done.stderr) == [host.name]
