"""A folder without git keeps its notes and its pause when it gets git, or a new name."""

import shutil

import pytest

from tests.support.looks import remember


@pytest.fixture
def plain(world):
    (folder := world.folder / "plain").mkdir()
    remember(world, "Use uv", "--scope", "local", cwd=folder)
    world.cli("pause", cwd=folder)
    return folder


def seen_in(world, folder):
    rules = [note["one_liner"] for note in world.notes(cwd=folder)]
    return rules, world.cli("status", "--json", cwd=folder).json["paused"]


@pytest.mark.parametrize("installed", [False, True])
@pytest.mark.parametrize("changes", ["git", "name", "name git"])
def test_the_state_follows(world, plain, changes, installed):
    if installed:
        world.cli("install", cwd=plain)
    if "name" in changes:
        plain = plain.rename(world.home / "new name")
    if "git" in changes:
        world.git("init", "-q", cwd=plain)

    assert world.brief("install it with uv", cwd=plain) == "", "a hook is the first to run"
    assert seen_in(world, plain) == (["Use uv"], True)
    assert (plain / ".lingxi/state/paused").exists() == installed
    assert "no longer read" not in world.cli("doctor", cwd=plain, code=None).out


def test_an_installed_folder_is_known_on_another_disk_too(world, plain):
    world.cli("install", cwd=plain)
    shutil.copytree(plain, copy := plain.with_name("copy"), symlinks=True)
    shutil.copytree(plain, moved := plain.with_name("moved"), symlinks=True)
    assert seen_in(world, copy) == ([], False)

    shutil.rmtree(plain)

    assert seen_in(world, moved) == (["Use uv"], True)


def test_a_new_folder_in_a_deleted_ones_place_on_the_disk_inherits_nothing(world, plain):
    plain.rmdir()
    (other := plain.with_name("other")).mkdir()
    assert seen_in(world, other) == ([], False)


def test_doctor_names_notes_that_a_repository_around_their_folder_hides(world):
    (inner := world.home / "outer/inner").mkdir(parents=True)
    remember(world, "Use uv", "--scope", "local", cwd=inner)
    world.git("init", "-q", cwd=inner.parent)

    found = world.cli("doctor", "--json", cwd=inner, code=1).json
    (problem,) = [line for line in found if "no longer read" in line["text"]]
    folder = problem["text"].split("'")[1]
    world.cli("import", folder, "--scope", "local", "--yes", cwd=inner)

    assert (problem["level"], seen_in(world, inner)[0]) == ("problem", ["Use uv"])
