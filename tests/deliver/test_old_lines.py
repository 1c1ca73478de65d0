"""A line that was already there is never blamed, neither in the agent nor by `lingxi check`."""

import json
import subprocess

import pytest

from tests.deliver.test_checks import FLOAT, act, denial, write
from tests.deliver.test_diff import found
from tests.support.teacher import MONEY
from tests.support.world import context_of

SHORT = "a = float(1)\n"
LONG = "def rate(order):\n    return float(order.tax)\n"


@pytest.fixture(autouse=True)
def _start(world):
    world.note("MEM-1", MONEY.rule, paths=["billing/**"], check=FLOAT)
    world.file("billing/old.py", f"{SHORT}b = 2\n{LONG}")
    world.file("billing/other.py", "c = 3\n")
    world.commit()


def test_a_plain_mv_passes_and_a_copy_does_not(world):
    (world.repo / "billing/old.py").rename(world.repo / "billing/z.py")
    assert found(world, code=0) == []

    world.file("billing/copy.py", f"x = 1\n{SHORT}")
    assert found(world, code=1) == [("billing/copy.py", 2, "MEM-1")]
    assert denial(write(world, SHORT, "billing/third.py"))


@pytest.mark.parametrize("target", ["billing/other.py", "billing/new.py"])
def test_a_line_that_was_taken_out_may_be_put_in_elsewhere_once(world, target):
    world.file("billing/old.py", f"b = 2\n{LONG}")
    moved = f"c = 3\nif c:\n    {SHORT}"

    assert not denial(write(world, moved, target))
    assert denial(write(world, moved + SHORT, target))
    world.file(target, moved)
    assert found(world, code=0) == []
    world.git("add", "-A")
    assert found(world, "--staged", code=0) == []
    world.commit()
    assert found(world, "--base", "HEAD~", code=0) == []


@pytest.mark.parametrize(
    "source", ["*** Update File: billing/x.py\n@@\n-d = float(4)", "*** Delete File: billing/x.py"]
)
def test_one_patch_may_move_a_line_between_files(world, source):
    world.file("billing/x.py", "d = float(4)\n")
    patch = f"*** Begin Patch\n*** Add File: billing/y.py\n+d = float(4)\n{source}\n*** End Patch"
    assert not denial(act(world, "apply_patch", {"command": patch}))


def test_a_passage_that_is_put_in_before_it_is_taken_out_only_warns(world):
    output = write(world, f"import x\n{LONG}")
    assert (denial(output), "also in billing/old.py" in context_of(output)) == ("", True)
    assert "e = float(5)" in denial(write(world, f"{LONG}e = float(5)\n"))


def test_a_short_line_is_blocked_until_it_is_taken_out(world):
    assert "billing/old.py. If you are moving it, take it out" in denial(write(world, SHORT))


def test_a_copy_from_where_the_rule_does_not_hold_is_blocked(world):
    passage = "share = float(visitors.returning) / visitors.total\n"
    world.file("stats/a.py", passage)
    world.commit()
    assert denial(write(world, passage))


def _diverge(world):
    world.git("checkout", "-q", "-b", "side")
    world.file("billing/theirs.py", "t = float(7)\n")
    world.commit()
    world.git("checkout", "-q", "main")
    world.file("billing/ours.py", "o = float(8)\n")
    world.commit()


@pytest.mark.parametrize("flags", [(), ("--staged",)])
def test_in_a_merge_only_what_neither_side_has_is_new(world, flags):
    _diverge(world)
    world.git("merge", "-q", "--no-commit", "side")
    assert found(world, *flags, code=0) == []

    world.file("billing/theirs.py", "t = float(7)\nn = float(9)\n")
    world.git("add", "-A")
    assert found(world, *flags, code=1) == [("billing/theirs.py", 2, "MEM-1")]


def test_a_branch_that_merges_its_base_answers_only_for_its_own_lines(world):
    _diverge(world)
    world.git("merge", "-q", "--no-commit", "side")
    during = found(world, "--base", "side", code=1)
    world.commit()
    assert during == found(world, "--base", "side", code=1) == [("billing/ours.py", 1, "MEM-1")]


def test_a_merge_without_conflicts_passes_its_git_hook(world):
    _diverge(world)
    hook = world.file(".git/hooks/pre-merge-commit", "#!/bin/sh\nexec lingxi check --staged\n")
    hook.chmod(0o755)
    world.git("merge", "-q", "--no-edit", "side")


def test_an_agent_may_restore_the_other_sides_line_in_a_merge(world):
    _diverge(world)
    world.git("merge", "-q", "--no-commit", "side")
    world.file("billing/theirs.py", "")
    assert not denial(write(world, "t = float(7)\n", "billing/theirs.py"))


def test_a_shallow_clone_is_told_what_to_fetch(world):
    _diverge(world)
    clone = world.folder / "clone"
    world.git("clone", "-q", "--depth=1", "--no-single-branch", world.repo.as_uri(), clone)

    for base in ("origin/side", "HEAD~"):
        result = world.cli("check", "--base", base, cwd=clone, code=1)
        assert ("git fetch --unshallow" in result.err, result.out) == (True, "")
    world.cli("check", cwd=clone)
    world.git("fetch", "-q", "--unshallow", cwd=clone)
    assert "1 violation" in world.cli("check", "--base", "origin/side", cwd=clone, code=1).out


def notebook(source, image=""):
    outputs = [{"output_type": "display_data", "data": {"image/png": image}, "metadata": {}}]
    cell = {"cell_type": "code", "id": "c", "outputs": outputs, "source": source.splitlines(True)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize("image", ["", "A" * 3_000_000], ids=["small", "large"])
def test_a_notebooks_cell_is_judged_by_the_lines_that_it_gains(world, image):
    old = 'x = float("1")'
    world.file("billing/a.ipynb", notebook(old, image))

    def edit(source, **more):
        given = {"notebook_path": "billing/a.ipynb", "cell_id": "c", "new_source": source}
        return bool(denial(act(world, "NotebookEdit", given | more)))

    assert not edit(f"{old}\ny = 2")
    assert not edit("y = float(2)", edit_mode="delete")
    assert not denial(write(world, notebook(f"{old}\ny = 2"), "billing/a.ipynb"))
    assert edit(f"{old}\ny = float(2)")
    assert edit("y = float(2)", edit_mode="insert")


def test_a_notebooks_last_line_stays_old_when_another_follows_it(world):
    world.file("billing/a.ipynb", notebook("x = float(1)"))
    world.commit()
    world.file("billing/a.ipynb", notebook("x = float(1)\ny = float(2)  # lingxi: allow\nz = 3"))
    assert found(world, code=0) == []

    world.file("billing/a.ipynb", notebook("x = float(1)\ny = float(2)"))
    assert len(found(world, code=1)) == 1


def test_our_installed_skills_are_not_checked_and_the_users_are(world):
    world.note("MEM-2", "No such keys.", check={"forbid": "description:", "mode": "block"})
    for host in ("claude", "codex"):
        world.cli("install", "--host", host)
    assert (
        subprocess.run(["grep", "-rq", "description:", ".agents"], cwd=world.repo).returncode == 0
    )
    assert found(world, code=0) == []

    world.file(".claude/skills/mine/SKILL.md", "description: mine\n")
    assert found(world, code=1) == [(".claude/skills/mine/SKILL.md", 1, "MEM-2")]


def test_named_files_and_folders_are_checked_whole(world):
    lines = [("billing/old.py", 1, "MEM-1"), ("billing/old.py", 4, "MEM-1")]
    assert found(world, ".", code=1) == found(world, "billing/old.py", code=1) == lines
    assert found(world, "billing/other.py", code=0) == []
    assert "not in this repository" in world.cli("check", "nowhere.py", code=1).err
    assert "Drop one" in world.cli("check", "--staged", ".", code=1).err
