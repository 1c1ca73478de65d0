"""A published rule stays its owner's, until someone deletes it."""

import pytest

from lingxi_hooks.worker import work
from tests.support.looks import lose_the_cache, on_command, remember

RULE = ("Use uv", "--forbid-command", "^pip ", "--block")


@pytest.fixture(params=["remembered", "published"])
def put(request, world):
    """Put the rule into the project, beside a committed one, and give its file's name."""
    world.note("MEM-OLD", "Keep it simple.")
    world.cli("install")
    world.commit()

    def put(cwd=None):
        if request.param == "remembered":
            note_id = remember(world, *RULE, cwd=cwd)
        else:
            note_id = remember(world, *RULE, "--scope", "local", cwd=cwd)
            world.cli("inbox", "--publish", note_id, cwd=cwd)
        return f".lingxi/memory/project/{note_id}.md"

    return put


def where(world, cwd=None):
    """The scope in which the rule and its guard hold, which the cache has no say in."""
    answers = []
    for _ in range(2):
        is_on = on_command(world, "pip install x", cwd=cwd) == "blocked"
        scopes = [n["scope"] for n in world.notes("--all", cwd=cwd) if n["id"] != "MEM-OLD"]
        assert is_on == bool(scopes)
        answers.append(scopes)
        lose_the_cache(world)
    assert answers[0] == answers[1]
    return " ".join(answers[0])


def test_it_follows_its_owner_to_other_branches_and_is_one_note_after_the_merge(world, put):
    world.git("checkout", "-q", "-b", "rules")
    put()
    world.commit()
    assert where(world) == "project"

    world.git("checkout", "-q", "main")
    assert where(world) == "local"

    world.git("merge", "-q", "rules")
    assert (where(world), world.git("status", "--porcelain")) == ("project", "")


@pytest.mark.parametrize("sweep", [("clean", "-xfd"), ("stash", "-u")])
def test_it_outlives_a_sweep_before_the_commit(world, put, sweep):
    put()
    world.git(*sweep)
    assert where(world) == "local"


def test_a_published_one_outlives_a_gentle_sweep_too_and_can_be_published_again(world):
    world.note("MEM-OLD", "Keep it simple.")
    world.cli("install")
    world.commit()
    note_id = remember(world, *RULE, "--scope", "local")
    for _ in range(2):
        world.cli("inbox", "--publish", note_id)
        assert where(world) == "project"
        world.git("clean", "-fd")
        assert where(world) == "local"


def test_deleting_a_file_that_was_just_remembered_ends_the_rule(world):
    (world.project / f"{remember(world, *RULE)}.md").unlink()
    assert where(world) == ""
    world.git("clean", "-xfd")
    assert where(world) == ""


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("made_in", ["main", "worktree"])
def test_git_rm_in_a_worktree_ends_it(world, put, made_in, committed):
    if made_in == "main":
        name = put()
        world.commit()
    side = world.worktree()
    if made_in == "worktree":
        name = put(side)
        world.commit(cwd=side)
        assert on_command(world, "pip install x") == "blocked"

    world.git("rm", "-q", name, cwd=side)
    if committed:
        world.commit(cwd=side)

    assert where(world) == ("project" if made_in == "main" else "")
    assert where(world, side) == ""


def test_a_teammates_deletion_ends_it_though_the_file_never_showed_on_this_branch(world, put):
    world.configure(backend="none")
    world.git("checkout", "-q", "-b", "rules")
    name = put()
    world.commit()
    world.git("clone", "-q", ".", theirs := world.folder / "theirs")
    world.git("checkout", "-q", "main")
    assert where(world) == "local"
    on_command(world, "ls")
    world.git("rm", "-q", name, cwd=theirs)
    world.commit(cwd=theirs)

    world.git("pull", "-q", theirs, "rules")
    work(world.place, "claude")

    assert where(world) == ""


def test_the_copy_follows_edits_and_forgetting(world, put):
    world.git("checkout", "-q", "-b", "rules")
    path = world.repo / put()

    def on_main():
        world.commit()
        world.notes()
        world.git("checkout", "-q", "main")
        rules = [note["one_liner"] for note in world.notes() if note["id"] != "MEM-OLD"]
        world.git("checkout", "-q", "rules")
        return rules

    path.write_text(path.read_text().replace("\nUse uv", "\nInstall with uv"))
    assert on_main() == ["Install with uv"]
    world.cli("forget", path.stem)
    assert on_main() == []


def test_a_change_to_the_copy_is_not_written_over(world, put):
    world.git("checkout", "-q", "-b", "rules")
    note_id = (world.repo / put()).stem
    world.commit()
    world.git("checkout", "-q", "main")
    assert "your copy" in world.cli("show", note_id).out

    world.cli("edit", note_id, env={"EDITOR": "sed -i 's/^Use uv/Install with uv/'"})
    world.git("merge", "-q", "rules")

    assert {"Use uv", "Install with uv"} < {note["one_liner"] for note in world.notes()}
