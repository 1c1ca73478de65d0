import subprocess

import pytest

from tests.deliver.test_checks import FLOAT
from tests.support.teacher import MONEY


@pytest.fixture(autouse=True)
def _start(world):
    world.note("MEM-1", MONEY.rule, paths=["billing/**"], check=FLOAT)
    world.note("MEM-2", "No prints.", check={"forbid": r"print\("})
    world.file("billing/old é.py", "a = float(1)\nb = 2\n")
    world.commit()


def found(world, *flags, code):
    return [
        (hit["file"], hit["line"], hit["id"])
        for hit in world.cli("check", "--json", *flags, code=code).json
    ]


def test_added_lines_are_found_in_changed_and_untracked_files(world):
    world.git("config", "diff.mnemonicPrefix", "true")
    world.file("billing/old é.py", "if x:\r\n    a = float(1)\r\n++ b/x\r\nb = float(2)\r\n")
    world.file("billing/new.py", "c = float(3)")
    world.file("billing/blob.bin", b"\0float(")

    assert found(world, code=1) == [
        ("billing/old é.py", 4, "MEM-1"),
        ("billing/new.py", 1, "MEM-1"),
    ]
    assert f"billing/new.py:1: block: {MONEY.rule} (MEM-1)" in world.cli("check", code=1).out


def test_a_warning_or_a_renamed_file_does_not_fail(world):
    world.git("mv", "billing/old é.py", "billing/moved.py")
    world.file("a.py", "print(1)")
    assert found(world, code=0) == [("a.py", 1, "MEM-2")]


def test_base_covers_a_branchs_commits(world):
    world.git("checkout", "-q", "-b", "side")
    world.file("billing/new.py", "float(3)")
    world.commit()

    assert (found(world, code=0), len(found(world, "--base", "main", code=1))) == ([], 1)
    assert "no commit" in world.cli("check", "--base", "--output=x", code=1).err


def test_as_a_pre_commit_hook_it_judges_what_is_staged(world):
    world.file(".git/hooks/pre-commit", "#!/bin/sh\nexec lingxi check --staged\n").chmod(0o755)
    world.file("billing/new.py", "float(3)")
    world.git("commit", "--allow-empty", "-m", "nothing staged")
    world.git("add", "billing")

    done = subprocess.run(
        ["git", "commit", "-m", "x"], cwd=world.repo, env=world.env, capture_output=True, text=True
    )

    assert (done.returncode, "billing/new.py:1" in done.stderr) == (1, True)
