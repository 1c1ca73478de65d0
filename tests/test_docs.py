import asyncio
import json
import re
import shlex

import pytest
from typer.main import get_command

from lingxi_hooks.cli.main import app
from lingxi_hooks.cli.server import server
from lingxi_hooks.config import Config
from lingxi_hooks.memory.states import State
from scripts.commands import reference
from tests.support.world import SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
SKILLS = sorted(SOURCE.glob("skills/*/SKILL.md"))


def test_the_command_reference_has_not_drifted():
    assert (SOURCE / "docs/commands.md").read_text() == reference()


def test_every_setting_is_documented():
    text = (SOURCE / "docs/configuration.md").read_text()
    assert [
        name
        for name, field in Config.model_fields.items()
        if not field.exclude and f"`{name}`" not in text
    ] == []


def test_the_table_of_states_is_the_codes():
    table = (SOURCE / "docs/notes.md").read_text().partition("## States")[2].partition("##")[0]
    rows = re.findall(r"(?m)^\| `(\w+)` \| .* \| (yes|no) \| (yes|no) \|", table)
    assert [(name, delivered == "yes", guards == "yes") for name, delivered, guards in rows] == [
        (state, state is State.LIVE, state.guards) for state in State
    ]


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_readmes_example_runs_as_shown(world):
    (session,) = re.findall(r"(?s)```console\n(.*?)```", (SOURCE / "README.md").read_text())
    for command, shown in re.findall(r"(?m)^\$ lingxi (.*)\n((?:[^$].*\n)*)", session):
        printed = world.cli(*shlex.split(command)).out
        assert re.sub(r"MEM-\w+", "", printed) == re.sub(r"MEM-\w+", "", shown)
    assert world.notes()


def test_links_name_headings_that_exist():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]

    assert [
        (page.name, name, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text())
        if anchor not in anchors(page.parent / name if name else page)
    ] == []


@pytest.mark.parametrize("page", PAGES + SKILLS, ids=lambda page: str(page.relative_to(SOURCE)))
def test_every_command_that_is_shown_exists_with_its_flags(page):
    commands = get_command(app).commands
    unknown = []
    for name, rest in re.findall(r"(?m)(?:`|^\$ )lingxi ([a-z]+)([^`\n]*)", page.read_text()):
        assert name in commands
        known = [flag for one in commands[name].params for flag in one.opts + one.secondary_opts]
        unknown += [(name, flag) for flag in re.findall(r"--[a-z-]+", rest) if flag not in known]
    assert unknown == []


def test_the_skills_examples_are_accepted_as_shown(world):
    def example(skill):
        (text,) = re.findall(
            r"(?s)```json\n(.*?)```", (SOURCE / "skills" / skill / "SKILL.md").read_text()
        )
        return text

    world.note("MEM-7K2QX9", "Refunds are integer cents.")
    for skill in ("remember", "init"):
        (result,) = world.cli("write", "--payloads", example(skill)).json
        assert result["action"] == "created"
    assert world.cli("task", "--write", example("task")).json["number"] == 1
    assert world.cli("vet", "--json", "--judgment", example("vet")).json["verdict"] == "not ready"


def test_the_table_of_mcp_tools_is_the_servers():
    table = (SOURCE / "docs/workflows.md").read_text().partition("## MCP")[2].partition("##")[0]
    cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", table))
    shown = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", cells))
    tools = asyncio.run(server.list_tools())

    assert sorted(shown) == sorted(tool.name for tool in tools)
    for tool in (tool for tool in tools if shown[tool.name]):
        schema = tool.input_schema
        names = [
            name if name in schema["required"] else f"{name}?" for name in schema["properties"]
        ]
        assert shown[tool.name] == ", ".join(names)


def test_the_defaults_that_are_shown_are_the_settings():
    text = (SOURCE / "docs/configuration.md").read_text()
    shown = re.findall(r"(?m)^\| `(\w+)` \| (?:`(\w+)`|(\d+|true|false)) \|", text)
    defaults = {name: word or json.loads(value) for name, word, value in shown if name != "models"}

    assert len(defaults) > 10
    assert defaults == {name: getattr(Config(), name) for name in defaults}
