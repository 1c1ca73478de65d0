import json
import os
from pathlib import Path
from unittest import mock

import pytest

from lingxi_hooks.edits import Edit, backup_folder
from lingxi_hooks.errors import LingxiError


def edited(path, text):
    edit = Edit.of(path)
    edit.replace(text)
    return edit


@pytest.mark.parametrize(
    ("stored", "saved"),
    [
        ("a\nb\nc", "a\nnew\nb\nc"),
        ("\ufeffa\r\nb\r\nc", "\ufeffa\r\nnew\r\nb\r\nc"),
        ("a\rb\rc", "a\rnew\rb\rc"),
        ("a\r\nb\nc", "a\r\nnew\r\nb\nc"),
    ],
)
def test_a_file_keeps_its_line_ends_its_mark_and_its_permissions(world, stored, saved):
    path = world.file("notes.md", stored)
    path.chmod(0o640)
    assert Edit.of(path).text == "a\nb\nc"

    edited(path, "a\nnew\nb\nc").save(world.place)

    assert (path.read_bytes().decode(), path.stat().st_mode & 0o777) == (saved, 0o640)


@pytest.mark.parametrize("text", ["[2]", "[oops"])
def test_a_text_that_is_not_what_was_meant_is_refused(world, text):
    edit = Edit.of(world.file("a.json", "[]"))
    with pytest.raises(LingxiError, match="Nothing was changed"):
        edit.change(text, verify=lambda result: json.loads(result) == [1])
    assert (edit.text, edit.save(world.place)) == ("[]", "")


@pytest.mark.parametrize("existed", [True, False])
def test_what_was_written_meanwhile_is_not_written_over(world, existed):
    path = world.file("a.md", "old") if existed else world.repo / "a.md"
    edit = edited(path, "ours")
    path.write_text("theirs")

    with pytest.raises(LingxiError, match="meanwhile"):
        edit.save(world.place)
    assert path.read_text() == "theirs"


def test_a_read_only_file_is_not_replaced(world):
    path = world.file("a.md", "old")
    with (
        mock.patch.object(os, "access", lambda name, _: Path(name) != path),  # root may write all
        pytest.raises(LingxiError, match="read-only"),
    ):
        edited(path, "new").save(world.place)


def test_a_circle_of_links_is_refused(world):
    (world.repo / "a").symlink_to("a")
    with pytest.raises(LingxiError, match="is no file"):
        Edit.of(world.repo / "a")


def test_the_diff_has_one_line_for_each_of_the_file(world):
    diff = edited(world.file("a.md", "a\fb\r\nc"), "a\fb\nd").diff()
    assert diff.endswith(" a\fb\n-c\n+d\n")


def test_backups_are_private_and_only_the_latest_are_kept(world):
    other, path = world.file("b.md", "other"), world.file("a.md", "0")
    edited(other, "").save(world.place)
    for number in range(1, 9):
        edited(path, str(number)).save(world.place)

    folder = backup_folder(world.place)
    backups = sorted(folder.glob("*.md"))
    assert [backup.read_text() for backup in backups] == ["other", *"34567"]
    assert not any(each.stat().st_mode & 0o077 for each in [folder, *backups])
    assert not folder.is_relative_to(world.repo)
