import re
import shlex

from lingxi_hooks.config import Config
from lingxi_hooks.memory.states import State
from scripts.commands import reference
from tests.support.world import SOURCE

PAGES = [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]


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
