"""Where the portrait is written. Git stages it only if the user chose such a place."""

from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import pytest


def written(world, **options):
    address = world.cli("portrait", **options).out.splitlines()[-1]
    return Path(unquote(address.removeprefix("file://")))


def staged(world, cwd=None):
    world.git("add", "-A", cwd=cwd)
    return world.git("diff", "--cached", "--name-only", cwd=cwd)


@pytest.mark.parametrize("name", ["", "docs"])
def test_by_default_it_lies_in_the_working_folder_and_is_not_staged(world, name):
    for root in (world.repo, world.worktree()):
        (folder := root / name).mkdir(exist_ok=True)
        assert written(world, cwd=folder) == folder / "portrait.html"
        assert (folder / "portrait.html").exists() and staged(world, root) == ""
    assert (world.repo / ".git/info/exclude").read_text().count("portrait.html") == 1


def test_the_entry_for_one_folder_does_not_stand_in_for_another(world):
    for name in ("site/docs", "docs", "", "app/[id]", "*", "文 档"):
        (folder := world.repo / name).mkdir(parents=True, exist_ok=True)
        assert written(world, cwd=folder) == folder / "portrait.html"
    world.file("app/i/portrait.html", "Mine")
    world.file("art/portrait.html", "Mine")
    assert staged(world).split() == ["app/i/portrait.html", "art/portrait.html"]


@pytest.mark.parametrize("name", ['a "b"', "a\\b", "a\n*"])
def test_a_folder_with_an_odd_name_does_not_get_it_staged(world, name):
    (folder := world.repo / name).mkdir(parents=True)
    world.file("kept.txt", "")
    assert written(world, cwd=folder).exists() and staged(world) == "kept.txt\n"


@pytest.mark.parametrize(("name", "text"), [("portrait.html", "Mine"), (".gitignore", "!*.html")])
def test_where_git_cannot_ignore_it_it_goes_to_the_state_folder(world, name, text):
    path = world.file(name, text)
    world.commit()
    assert written(world) == world.state / "portrait.html"
    assert (path.read_text(), staged(world)) == (text, "")


def test_a_file_that_the_user_names_is_written_with_a_warning_if_git_would_stage_it(world):
    assert "`git add -A` would stage it" in world.cli("portrait", "-o", "site/taste.html").err
    assert staged(world) == "site/taste.html\n"
    assert world.cli("portrait", "--output", world.folder / "taste.html").err == ""


def test_it_needs_no_git(world):
    (folder := world.folder / "essays").mkdir()
    assert written(world, cwd=folder) == folder / "portrait.html"


def test_where_gits_folder_is_read_only_it_is_still_written_with_the_warning(world):
    with (
        mock.patch("lingxi_hooks.worktree.keep_out", side_effect=PermissionError),
        mock.patch("lingxi_hooks.place.Place.can_write", False),
    ):
        assert "would stage it" in world.cli("portrait").err
    assert (world.repo / "portrait.html").exists()
