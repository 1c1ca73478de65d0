"""The ways to install, each from a clone, into an empty home."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT
from tests.support.world import SOURCE

pytestmark = pytest.mark.packaging

_FOR_THE_INDEX = ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@pytest.fixture
def clone(world):
    """The files that a commit of this checkout would hold, as a repository."""
    (world.bin / "lingxi").unlink()
    (world.bin / "python3").symlink_to(Path(sys.executable).resolve())
    world.env |= {
        name: value
        for name, value in OUTER_ENVIRONMENT.items()
        if name.upper().startswith(_FOR_THE_INDEX)
    }
    clone = world.folder / "the clone"
    shutil.copytree(
        SOURCE,
        clone,
        ignore=shutil.ignore_patterns(".git", ".venv*", ".cache", ".*_cache", "__pycache__"),
    )
    world.git("init", "-q", cwd=clone)
    world.commit(cwd=clone)
    return clone


def run(world, *command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd or world.repo, env=world.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check(world, lingxi):
    run(world, lingxi, "install")
    assert "integer cents" in run(world, lingxi, "doctor", "--demo")
    for folder in (".claude", ".agents"):
        assert len(list(world.repo.glob(f"{folder}/skills/*/SKILL.md"))) == len(
            list(SOURCE.glob("skills/*"))
        )


def test_the_readme_command_installs_and_shows_a_brief(world, clone):
    assert "\n./install.sh" in (clone / "README.md").read_text()

    first = run(world, "./install.sh", cwd=clone)
    assert "- Store and compute money as integer cents" in first
    assert world.git("status", "--porcelain", cwd=clone) == ""
    again = run(world, "./install.sh", world.repo, cwd=clone)
    assert "Registered with codex" in again
    assert ("out of date" in first, "out of date" in again) == (False, True)

    shutil.rmtree(clone)
    check(world, world.home / ".local/bin/lingxi")


def test_a_git_url_and_a_wheel_each_give_a_working_install(world, clone):
    venv = world.folder / "venv"
    run(world, "python3", "-m", "venv", venv)
    pip = [venv / "bin/python", "-m", "pip", "--quiet"]
    run(world, *pip, "wheel", "--no-deps", "-w", world.folder, clone)
    run(world, *pip, "install", "--no-compile", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    check(world, venv / "bin/lingxi")

    run(world, venv / "bin/lingxi", "uninstall")
    run(world, *pip, "install", "--no-deps", "--force-reinstall", *world.folder.glob("*.whl"))
    check(world, venv / "bin/lingxi")
