"""A teammate who still runs the first release shares the notes that this one writes."""

import subprocess

import pytest

from tests.support.looks import file_of, remember
from tests.support.teacher import MONEY
from tests.upgrade.installation import Installation, unpack_release


def test_the_release_reads_and_changes_new_files_with_the_same_meaning(world):
    try:
        source = unpack_release(world.folder / "release")
    except subprocess.CalledProcessError:
        pytest.skip("this checkout lacks the release's commit")
    payload = MONEY.payload(
        gist="Money is integer cents, never floats",
        title="Money",
        kind="constraint",
        when_to_load=["Reviewing: prices, totals", "It's [about] money"],
        paths=["billing/**", "*.{sql,py}"],
        tags=["money", "2024", "no"],
        recipients=["claude"],
        rationale="Floats drift.",
    )
    (money,) = world.write(payload)
    remember(world, "Use uv", "--forbid-command", "^pip ", "--block")
    remember(world, "提交信息一律用中文")
    world.commit()
    world.git("clone", "-q", ".", clone := world.folder / "clone")
    ours = {note["id"]: note for note in world.notes(cwd=clone)}

    release = Installation(world, source)
    theirs = release.run("list", "--json", cwd=clone).json

    assert len(theirs) == len(ours) == 3
    for note in theirs:
        assert note == {key: ours[note["id"]][key] for key in note}

    release.run("forget", money["id"], cwd=clone)
    world.commit(cwd=clone)
    path = file_of(world, money["id"])
    world.git("pull", "-q", clone, "main")
    note = world.cli("show", money["id"], "--json").json
    assert (note["state"], note["path"], note["gist"]) == ("archived", str(path), payload["gist"])
