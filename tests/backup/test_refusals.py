"""What a backup leaves out, and what a restore refuses."""

import json
import random
import shutil
import tomllib
from unittest import mock
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pytest

from lingxi_hooks import hosts
from lingxi_hooks.backup import archive
from tests.backup.machines import keep, on_disk


@pytest.fixture
def members(world, file):
    keep(world, "Money is integer cents")
    world.cli("backup", file)
    with ZipFile(file) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def repack(file, members, **changes):
    manifest = json.loads(members.pop(archive.MANIFEST))
    manifest["files"] = [getattr(name, "filename", name) for name in members]
    with ZipFile(file, "w", ZIP_DEFLATED) as zipped:
        for name, data in (members | {archive.MANIFEST: json.dumps(manifest | changes)}).items():
            zipped.writestr(name, data)


def refused(new, file):
    before = on_disk(new)
    told = new.cli("restore", file, code=1).err
    assert on_disk(new) == before
    assert "Nothing was changed" in told
    return told


def settings_of(world):
    return tomllib.loads((world.home / ".lingxi/config.toml").read_text())


@pytest.mark.parametrize(
    "name",
    [
        "../outside.md",
        "{folder}/outside.md",
        "home/memory/../../outside.md",
        "home/memory/deeper/note.md",
        "home/bin/lingxi-hook",
        "repository-1/../hooks/pre-commit",
        "repository-1/local/\x1b[2J.md",
        "repository-2/local/note.md",
    ],
)
def test_a_name_that_has_no_place_in_a_backup_is_refused(new, file, members, name):
    repack(file, members | {name.format(folder=new.folder): "text"})
    assert "has no place in a backup" in refused(new, file)
    assert not list(file.parent.rglob("outside.md"))


def test_a_link_is_refused(new, file, members):
    link = ZipInfo("home/memory/note.md")
    link.external_attr = 0o120777 << 16
    repack(file, members | {link: "../config.toml"})
    assert "has no place in a backup" in refused(new, file)


@pytest.mark.parametrize(
    ("files", "manifest", "reason"),
    [
        ({}, {"layout": 2, "repositories": "otherwise"}, "newer lingxi"),
        ({}, {"format": 99}, "newer lingxi"),
        ({}, {"saved_at": "today"}, "`saved_at`"),
        ({}, {"files": []}, "not those that it lists"),
        ({"repository-1/sightings.json": '{"lessons": 3}'}, {}, "in sightings.json"),
        ({"home/config.toml": "= ="}, {}, "in config.toml"),
    ],
)
def test_a_newer_or_damaged_one_is_refused(new, file, members, files, manifest, reason):
    repack(file, members | files, **manifest)
    assert reason in refused(new, file)


def test_a_cut_or_altered_file_is_refused_unless_it_still_holds_the_same(new, file, members):
    whole, chance = file.read_bytes(), random.Random(0)
    intact = archive.read(file)
    for _ in range(300):
        data = bytearray(whole)
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        file.write_bytes(data)
        try:
            assert archive.read(file) == intact
        except archive.LingxiError as error:
            assert "Nothing was changed" in str(error)
    file.write_bytes(whole[: len(whole) // 2])
    assert "is damaged" in refused(new, file)


def test_a_foreign_archive_is_neither_restored_nor_written_over(world, file):
    with ZipFile(file, "w") as zipped:
        zipped.writestr("photo.jpg", "pixels")
    assert "no lingxi backup" in refused(world, file)
    assert "Name another file" in world.cli("backup", file, code=1).err
    assert ZipFile(file).namelist() == ["photo.jpg"]


def test_one_that_unpacks_to_too_much_is_refused_and_never_made(world, new, file, members):
    repack(file, members | {"home/memory/big.md": " " * 200_000})
    with mock.patch.object(archive, "MOST_BYTES", 100_000):
        assert "at most 100,000 bytes" in refused(new, file)
    with mock.patch.object(archive, "MOST_FILES", 1):
        assert "Nothing was saved" in world.cli("backup", world.folder / "more.zip", code=1).err


def test_a_failed_backup_leaves_the_earlier_one(world, file, members):
    before = file.read_bytes()
    with mock.patch.object(ZipFile, "writestr", side_effect=OSError(28, "No space left")):
        assert "Free some space" in world.cli("backup", file, code=1).err
    assert file.read_bytes() == before
    assert not list(file.parent.glob(".*.tmp"))


def test_an_agent_restores_no_backup(new, file, members):
    variable = next(iter(hosts.load("claude").agent_variables))
    assert "Only the user" in new.cli("restore", file, env={variable: "1"}, code=1).err
    assert new.notes() == []


def test_no_credential_is_saved_and_text_goes_nowhere_else_for_want_of_one(world, new, file):
    world.configure(
        backend="openai",
        base_url="https://me:hunter2hunter2@llm.example.com/v1",
        matrix_token_command="echo hunter2",
        api_key="hunter2",
        max_notes=2,
    )
    with (world.home / ".lingxi/config.toml").open("a") as config:
        config.write("# password = 'hunter2hunter2'\n")

    assert "`matrix_token_command`" in world.cli("backup", file).err
    new.cli("restore", file)

    with ZipFile(file) as zipped:
        assert not [name for name in zipped.namelist() if b"hunter2" in zipped.read(name)]
    assert settings_of(new) == {"backend": "none", "max_notes": 2}


def test_settings_that_are_made_here_stay_and_no_backend_is_pieced_together(world, new, file):
    world.configure(backend="openai", base_url="http://127.0.0.1:1", max_notes=2, idle_minutes=5)
    new.configure(backend="anthropic", max_notes=1)
    world.cli("backup", file)

    told = new.cli("restore", file).out

    assert settings_of(new) == {"backend": "anthropic", "max_notes": 1, "idle_minutes": 5}
    assert "backend, base_url, max_notes" in told


def test_damage_and_uncommitted_team_notes_are_named(world, file):
    world.note("MEM-1", "Money is integer cents")
    world.cli("list")
    (world.state / "sightings.json").write_text("{")

    told = world.cli("backup", "here.zip").err

    assert "sightings.json, which is damaged" in told
    assert "uncommitted changes" in told and "Do not commit it" in told


def test_team_notes_that_git_ignores_are_said_to_be_missing(world, file):
    world.file(".gitignore", ".lingxi/\n")
    world.cli("install")
    assert ".lingxi" not in world.cli("backup", file).err

    world.note("money", "Money is integer cents.")

    assert "Git ignores notes" in world.cli("backup", file).err


def test_an_uncommitted_note_in_another_worktree_is_said_to_be_missing(world, file):
    other = world.worktree()
    world.git("config", "status.showUntrackedFiles", "no")
    (other / ".lingxi/memory/project").mkdir(parents=True)
    (other / ".lingxi/memory/project/money.md").write_text("Money is integer cents.\n")

    assert f"{other}/.lingxi has uncommitted changes" in world.cli("backup", file).err


def test_backup_typed_for_restore_in_a_fresh_clone_does_not_empty_the_file(world, file):
    world.cli("remember", "Money is integer cents", "--scope", "local")
    world.cli("backup", file)
    world.settle()
    shutil.rmtree(world.state)

    assert "`lingxi restore`" in world.cli("backup", file, code=1).err
    assert "1 local note" in world.cli("restore", file).out
