"""The real pre-commit framework runs our hook."""

import json
import re
import subprocess
import sys

import pytest

from tests.deliver.test_checks import FLOAT
from tests.support.teacher import MONEY
from tests.support.world import SOURCE


def _recipe():
    manual = (SOURCE / "docs/guards.md").read_text()
    return re.search(r"(?s)```yaml\n(# \.pre-commit-config\.yaml\n.*?)```", manual)[1]


def _by_url(world):
    """Our manifest in a repository. Offline nothing can be installed, so `lingxi` is on PATH."""
    hooks = world.folder / "hooks"
    world.git("init", "-q", hooks)
    (hooks / ".pre-commit-hooks.yaml").write_text((SOURCE / ".pre-commit-hooks.yaml").read_text())
    world.commit(hooks)
    revision = world.git("rev-parse", "HEAD", cwd=hooks).strip()
    hook = {"id": "lingxi-check", "language": "system"}
    return json.dumps({"repos": [{"repo": str(hooks), "rev": revision, "hooks": [hook]}]})


@pytest.fixture(autouse=True, params=["recipe", "manifest"])
def _start(world, request):
    world.file(
        ".pre-commit-config.yaml", _recipe() if request.param == "recipe" else _by_url(world)
    )
    world.note("MEM-1", MONEY.rule, check=FLOAT)
    world.file("old é.py", "a = float(1)\n")
    world.commit()


def blamed(world, *command):
    done = subprocess.run(command, cwd=world.repo, env=world.env, capture_output=True, text=True)
    output = done.stdout + done.stderr
    places = re.findall(r"(?m)^(.*:\d+): block", output)
    assert done.returncode == (1 if places else 0), output
    return places


def pre_commit(world, *arguments):
    return blamed(world, sys.executable, "-m", "pre_commit", *arguments)


def test_a_commit_answers_for_its_staged_lines_only(world):
    pre_commit(world, "install")
    world.file("old é.py", "a = float(1)\nb = 2\n")
    world.file("-new.py", "c = float(3)\n")
    assert blamed(world, "git", "commit", "-am", "an old line") == []

    world.git("add", "-A")
    world.file("old é.py", "d = float(4)\n")
    assert blamed(world, "git", "commit", "-m", "a new one") == ["-new.py:1"]


def test_all_files_finds_a_committed_violation_whatever_is_staged(world):
    assert pre_commit(world, "run", "--all-files") == ["old é.py:1"]

    world.file("old é.py", "a = float(1)\nb = 2\n")
    world.git("add", "-A")
    assert pre_commit(world, "run", "--all-files") == ["old é.py:1"]


def test_a_range_finds_what_its_commits_added(world):
    world.file("old é.py", "a = float(1)\nb = float(2)\n")
    world.commit()
    world.file("old é.py", "a = float(1)\nb = float(2)\nc = 3\n")
    world.commit()

    assert pre_commit(world, "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD~") == ["old é.py:2"]
    assert pre_commit(world, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD") == []


def test_a_merge_is_not_blamed_for_the_other_side(world):
    world.git("checkout", "-q", "-b", "side")
    world.file("theirs.py", "t = float(7)\n")
    world.commit()
    world.git("checkout", "-q", "main")
    world.git("merge", "-q", "--no-ff", "--no-commit", "side")
    assert pre_commit(world, "run") == []
