"""No process of lingxi's takes anything from the Python environment of the project."""

import asyncio
import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from mcp import Client, StdioServerParameters

from lingxi_hooks import posix
from lingxi_hooks.hosts.launcher import mcp_command, named_pythons, write_launchers
from lingxi_hooks.hosts.runtimes import is_lasting
from tests.support.teacher import MONEY, RELATED
from tests.support.transcripts import transcript
from tests.support.world import SOURCE

LIBRARIES = sysconfig.get_path("purelib")


@pytest.fixture
def project(world):
    """The variables of a project with modules named like ours. None of those may run."""
    world.env.pop("COVERAGE_PROCESS_CONFIG", None)  # coverage itself would import them
    ran = world.folder / "ran"
    code = f"open({str(ran)!a}, 'a').write(__name__)"
    for name in ("secrets", "calendar", "sqlite3", "pydantic", "startup"):
        world.file(f"{name}.py", code)
    packages = world.file("env/site-packages/typer.py", code).parent
    yield {"PYTHONPATH": f"{world.repo}:{packages}", "PYTHONSTARTUP": f"{world.repo}/startup.py"}
    world.settle()
    assert not ran.exists(), ran.read_text()


@pytest.fixture
def whole_project(world, project):
    """Also what takes effect before a Python that is not isolated has run a line of ours."""
    world.file("sitecustomize.py", (world.repo / "secrets.py").read_text())
    return project | {"PYTHONHOME": str(world.folder / "nowhere"), "PYTHONINSPECT": "1"}


def run(world, *command, env=None):
    options = {"cwd": world.repo, "env": world.env | (env or {}), "stdin": subprocess.DEVNULL}
    return subprocess.run(command, capture_output=True, text=True, **options)


def launcher(world):
    return world.home / ".lingxi/bin/lingxi"


def write_the_first_releases_launcher(world):
    write_launchers(world.place.home)
    python = shlex.quote(sys.executable)
    launcher(world).write_text(f'#!/bin/sh\nexec {python} -P -m lingxi_hooks "$@"\n')


def recall_through_the_server(world, env):
    server = StdioServerParameters(**mcp_command(), env=world.env | env, cwd=world.repo)

    async def talk():
        async with Client(server) as client:
            return await client.call_tool("recall_taste", {"question": RELATED})

    return asyncio.run(talk()).content[0].text


def runtime_in(folder, source=SOURCE):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(f"{source}\n{LIBRARIES}\n")
    return folder / "bin/python"


def install_with(world, python):
    done = run(world, python, "-m", "lingxi_hooks", "install")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_worker_learns_and_renews_an_old_launcher(world, model, whole_project):
    write_the_first_releases_launcher(world)
    path = transcript(world, MONEY.quote, session="s1")

    world.fire(world.payload("SessionEnd", transcript_path=str(path)), env=whole_project)
    world.settle()

    listed = run(world, launcher(world), "list", "--json", env=whole_project)
    assert [note["one_liner"] for note in json.loads(listed.stdout)] == [MONEY.rule]


def test_a_detached_process_hands_no_python_variable_on(world, whole_project, monkeypatch):
    seen = world.folder / "seen"
    code = f"import os; open({str(seen)!a}, 'w').write(' '.join(os.environ))"
    packages = world.file(world.folder / "site-packages/telltale.py", code).parent
    monkeypatch.syspath_prepend(packages)
    for name, value in whole_project.items():
        monkeypatch.setenv(name, value)

    posix.detach(world.place.lock("worker"), "telltale")
    world.settle()

    assert "HOME" in seen.read_text()
    assert "PYTHON" not in seen.read_text()


def test_a_client_that_a_command_starts_gets_no_python_variable(world, project):
    seen = world.folder / "seen"
    world.file(world.bin / "claude", f"#!/bin/sh\nenv >{shlex.quote(str(seen))}\n").chmod(0o755)
    world.configure(backend="claude")
    write_launchers(world.place.home)
    path = transcript(world, MONEY.quote)

    run(world, launcher(world), "distill", "--transcript", path, env=project)

    assert "HOME=" in seen.read_text()
    assert "PYTHONPATH=" not in seen.read_text()


def test_the_server_is_isolated(world, whole_project):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    write_launchers(world.place.home)
    assert MONEY.rule in recall_through_the_server(world, whole_project)


def test_the_server_is_isolated_under_the_first_releases_launcher(world, project):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    write_the_first_releases_launcher(world)
    assert MONEY.rule in recall_through_the_server(world, project)
    assert " -P " not in launcher(world).read_text()


def test_install_writes_no_folder_of_the_project_into_the_launchers(world, project):
    done = run(world, sys.executable, "-m", "lingxi_hooks", "install", env=project)

    assert done.returncode == 0, done.stderr
    for script in launcher(world).parent.iterdir():
        assert str(world.repo) not in script.read_text()


@pytest.mark.parametrize("is_installed_there", [False, True])
def test_the_users_site_counts_only_if_lingxi_was_installed_there(world, is_installed_there):
    python = sys._base_executable
    site = run(world, python, "-m", "site", "--user-site").stdout.strip()
    world.file(f"{site}/ours.pth", f"{SOURCE}\n")
    if is_installed_there:
        world.file(f"{site}/lingxi_hooks-0.1.0.dist-info/METADATA", "")

    code = "from lingxi_hooks import runtime; print(runtime.libraries())"
    libraries = run(world, python, "-c", code).stdout

    assert (str(SOURCE) in libraries, site in libraries) == (True, is_installed_there)


def test_install_from_a_projects_environment_warns_and_its_loss_is_told(world):
    python = runtime_in(world.repo / ".venv")
    assert "stop if it is deleted" in install_with(world, python)

    shutil.rmtree(world.repo / ".venv")

    done = run(world, launcher(world), "status")
    assert (done.returncode, "its runtime is gone" in done.stderr) == (1, True)


@pytest.mark.parametrize("folder", [".lingxi/venv", ".local/share/pipx/venvs/lingxi-hooks"])
def test_a_projects_environment_leaves_the_hooks_to_a_runtime_that_lasts(world, folder):
    lasting = runtime_in(world.home / folder)
    if "pipx" in folder:
        assert "deleted" not in install_with(world, lasting)
    world.note("MEM-1", MONEY.rule, MONEY.examples)

    assert "may not last" in install_with(world, runtime_in(world.repo / ".venv"))
    shutil.rmtree(world.repo / ".venv")

    assert named_pythons(world.place.home) == [str(lasting)]
    assert MONEY.rule in str(world.fire(world.payload("UserPromptSubmit", prompt=RELATED)))


def test_the_hooks_go_back_to_an_earlier_runtime_when_the_latest_is_deleted(world):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    first = runtime_in(world.home / ".lingxi/venv")
    latest = runtime_in(world.home / "envs/it's a trial")
    for python in (latest, first, latest):
        install_with(world, python)
    assert named_pythons(world.place.home)[:2] == [str(latest), str(first)]

    shutil.rmtree(world.home / "envs")

    assert MONEY.rule in str(world.fire(world.payload("UserPromptSubmit", prompt=RELATED)))
    assert MONEY.rule in run(world, launcher(world), "list").stdout


def test_a_lasting_runtime_that_is_too_old_for_the_state_is_passed_over(world):
    old = world.file(world.folder / "old/lingxi_hooks/__init__.py", "").parents[1]
    runtime_in(world.home / ".lingxi/venv", old)
    python = runtime_in(world.repo / ".venv")

    assert "stop if it is deleted" in install_with(world, python)
    assert named_pythons(world.place.home)[0] == str(python)


@pytest.mark.parametrize(
    ("folder", "lasts"),
    [
        ("my shop/.venv", False),
        ("my shop/.tox/py311", False),
        ("my home/.cache/uv/archive-v0/abc", False),
        ("my home/.virtualenvs/activated", False),
        ("tmp/trial", False),
        ("my home/.local/share/uv/tools/lingxi-hooks", True),
        ("my home/.lingxi/venv", True),
    ],
)
def test_which_environments_last(world, monkeypatch, folder, lasts):
    monkeypatch.setattr("tempfile.tempdir", world.env["TMPDIR"])
    monkeypatch.setenv("VIRTUAL_ENV", str(world.home / ".virtualenvs/activated"))
    world.file(world.folder / folder / "pyvenv.cfg", "")
    assert is_lasting(str(world.folder / folder / "bin/python"), world.place.home) == lasts
