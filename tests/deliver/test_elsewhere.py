"""A file is judged by the notes of its own checkout, wherever the agent stands."""

import os
from contextlib import ExitStack
from unittest import mock

import pytest

from tests.deliver.test_checks import FLOAT, act, denial
from tests.support.agent import Agent
from tests.support.teacher import MONEY
from tests.support.world import context_of

GENERATED = "Never edit generated code by hand."


@pytest.fixture(autouse=True)
def _start(world):
    world.note("MEM-1", MONEY.rule, paths=["billing/**"], check=FLOAT)
    world.note("MEM-2", GENERATED, paths=["gen/**"])
    world.file("gen/api.py", "")
    world.file("billing/a.py", "")
    world.commit()


def repository(world, path):
    path.mkdir(parents=True)
    world.git("init", "-q", cwd=path)
    return path


def blocked(agent, path, content="x = float(y)"):
    return denial(agent.tries("Write", {"file_path": str(path), "content": content}))


@pytest.fixture(params=["nested clone", "parent", "other repository", "plain folder", "worktree"])
def cwd(world, request):
    if request.param == "nested clone":
        return repository(world, world.repo / "vendor/lib")
    if request.param == "other repository":
        return repository(world, world.folder / "blog")
    if request.param == "worktree":
        return world.worktree()
    return world.folder if request.param == "parent" else world.folder / "tmp"


def test_a_guard_and_a_reminder_follow_the_file(world, cwd, host):
    agent = Agent(world, cwd=cwd, host=host)
    relative = os.path.relpath(world.repo / "billing/new/b.py", cwd)
    patch = f"*** Begin Patch\n*** Add File: {relative}\n+float(y)\n*** End Patch"

    assert "In billing/a.py" in blocked(agent, world.repo / "billing/a.py")
    assert "(MEM-1)" in denial(agent.tries("apply_patch", {"command": patch}))
    assert not blocked(agent, world.repo / "docs/a.py")
    assert [GENERATED in agent.reads(str(world.repo / "gen/api.py")) for _ in "12"] == [True, False]


@pytest.mark.parametrize("where", ["side tree", "my shop/.claude/worktrees/side"])
def test_a_file_in_another_worktree_meets_the_notes_of_its_branch(world, where):
    tree = world.folder / where
    world.git("worktree", "add", "-q", "-b", "side", tree)
    assert blocked(Agent(world), tree / "billing/a.py").count("(MEM-1)") == 1

    (tree / ".lingxi/memory/project/MEM-1.md").unlink()
    assert not blocked(Agent(world), tree / "billing/a.py")


@pytest.mark.parametrize("how", ["before", "after", "command"])
def test_a_waiver_holds_there_and_after_the_agent_has_gone_there(world, cwd, how):
    agent, file = Agent(world, cwd=cwd), world.repo / "billing/a.py"
    if how != "before":
        assert blocked(agent, file)
    world.cli("waive", "MEM-1") if how == "command" else agent.hears("waive MEM-1")

    if how == "before":
        assert not blocked(agent, file)
    assert not blocked(Agent(world), file)
    assert not blocked(agent, file)
    assert blocked(Agent(world, "s2", cwd=cwd), file)


def test_a_reminder_comes_again_after_a_compaction(world, cwd):
    agent, file = Agent(world, cwd=cwd), str(world.repo / "gen/api.py")
    agent.reads(file)
    assert (agent.start("compact") + agent.reads(file)).count(GENERATED) == 1


@pytest.mark.parametrize("opening", ["cd '{}' && ", 'cd "{}"; ', "cd '{}'\n"])
def test_a_command_that_changes_to_a_repository_meets_its_notes(world, cwd, opening):
    world.cli(
        "remember", "Use uv", "--forbid-command", "^pip install", "--block", "--scope", "local"
    )
    agent, cd = Agent(world, cwd=cwd), opening.format(os.path.relpath(world.repo, cwd))
    patch = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: billing/b.py\n+float(1)\nE"

    assert agent.is_held(f"{cd}pip install x").count("- Use uv") == 1
    assert "In billing/b.py" in agent.is_held(cd + patch)
    assert GENERATED in context_of(agent.tries("Bash", {"command": f"{cd}cat gen/api.py"}))


def test_a_command_that_leaves_it_again_does_not(world):
    world.cli("remember", "Use uv", "--forbid-command", "^pip install", "--block")
    assert not Agent(world, cwd=world.folder).is_held("cd 'my shop'; ls; cd ..; pip install x")


def test_what_is_owed_there_is_asked_for_and_can_be_paid(world, cwd):
    world.note("MEM-3", "Run the tests.", paths=["src/**"], check={"require_command": "^pytest"})
    agent = Agent(world, cwd=cwd)

    agent.writes(str(world.repo / "src/a.py"))
    agent.ran("pytest")
    assert agent.stops() == ""
    agent.writes(str(world.repo / "src/a.py"))
    assert ["Run the tests." in agent.stops(), agent.stops()] == [True, ""]


def test_one_patch_is_judged_in_each_repository(world):
    blog = repository(world, world.folder / "blog")
    world.cli("remember", "No prints", "--forbid", r"print\(", "--block", cwd=blog)
    files = "*** Add File: billing/b.py\n+float(1)\n*** Add File: ../blog/b.py\n+print(float(1))"

    reason = denial(act(world, "apply_patch", {"command": f"*** Begin Patch\n{files}"}))

    assert (reason.count(MONEY.rule), reason.count("No prints")) == (1, 1)


def test_a_nested_clone_is_spared_the_outer_notes_unless_one_names_it(world):
    world.note("MEM-3", "No prints.", check={"forbid": r"print\(", "mode": "block"})
    world.note("MEM-4", "Patch vendored code upstream.", paths=["vendor/**"])
    agent = Agent(world)

    assert not blocked(agent, repository(world, world.repo / "tools") / "a.py", "print(1)")
    assert "upstream" in agent.reads(str(repository(world, world.repo / "vendor/lib") / "a.py"))


def test_what_was_said_in_a_folder_of_repositories_holds_in_them(world):
    world.cli("remember", "No prints", "--forbid", r"print\(", "--block", cwd=world.folder)
    world.cli("remember", "Sort imports", "--path", "*.py", "--scope", "personal")
    agent = Agent(world, cwd=world.folder)

    assert agent.reads("my shop/a.py").count("Sort imports") == 1
    assert "No prints" in blocked(agent, "my shop/a.py", "print(1)")


def test_a_personal_guard_holds_in_a_strange_repository_and_a_read_leaves_nothing_there(world):
    world.cli("remember", "No prints", "--forbid", r"print\(", "--block", "--scope", "personal")
    blog, agent = repository(world, world.folder / "blog"), Agent(world)

    assert (agent.reads(str(blog / "a.py")), (blog / ".git/lingxi").exists()) == ("", False)
    assert blocked(agent, blog / "a.py", "print(1)")


def test_a_paused_repository_is_left_alone(world):
    world.cli("pause")
    assert not blocked(Agent(world, cwd=world.folder), world.repo / "billing/a.py")


def test_a_repository_that_cannot_be_opened_does_not_lift_this_ones_guards(world):
    world.cli("remember", "Use uv", "--forbid-command", "^pip install", "--block")
    blog = repository(world, world.folder / "blog")
    (blog / ".git/lingxi").mkdir()
    (blog / ".git/lingxi/format.json").write_text('{"format": 99}')
    (blog / "needs.txt").touch()

    assert Agent(world).is_held("pip install -r ../blog/needs.txt")
    assert "newer lingxi" in world.errors()


@pytest.fixture
def _ignoring_case():
    """The calls that look a path up find it in any letter case, as on macOS."""
    listdir = os.listdir

    def found(path):
        if not isinstance(path, str) or not path.startswith("/"):
            return path
        folder = ""
        for name in filter(None, path.split("/")):
            try:
                names = {other.lower(): other for other in listdir(folder or "/")}
            except OSError:
                names = {}
            folder += "/" + names.get(name.lower(), name)
        return folder or "/"

    def ignoring(call):
        return lambda path, *rest, **options: call(found(path), *rest, **options)

    with ExitStack() as stack:
        for name in ("stat", "lstat", "listdir", "access"):
            stack.enter_context(mock.patch(f"os.{name}", ignoring(getattr(os, name))))
        yield


@pytest.mark.usefixtures("_ignoring_case")
@pytest.mark.parametrize("root", ["my shop", "My Shop"])
def test_a_path_in_another_letter_case_counts_where_the_disk_ignores_that(world, root):
    agent = Agent(world)
    assert "In billing/New.py" in blocked(agent, world.folder / root / "Billing/New.py")
    assert GENERATED in agent.reads(str(world.folder / root / "GEN/Api.py"))


def test_where_the_disk_minds_letter_case_it_is_another_path(world):
    if (world.repo / "BILLING").exists():
        pytest.skip("this file system ignores letter case")
    world.file("BILLING/a.py", "")
    assert not context_of(act(world, "Read", {"file_path": "GEN/api.py"}))
    assert not blocked(Agent(world), "BILLING/a.py")
