"""A published rule stays its owner's, until someone deletes it."""

import pytest

from lingxi_hooks.memory.names import without_words
from lingxi_hooks.posix import Flock
from lingxi_hooks.worker import work
from tests.support.looks import file_of, inbox, lose_the_cache, on_command, remember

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
        return f".lingxi/memory/project/{file_of(world, note_id, cwd=cwd).name}"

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


@pytest.mark.parametrize("sweep", [("clean", "-xfd"), ("clean", "-fd"), ("stash", "-u")])
def test_it_outlives_a_sweep_before_the_commit(world, put, sweep):
    put()
    world.git(*sweep)
    assert where(world) == "local"


def test_after_a_sweep_it_can_be_published_again(world):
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
    file_of(world, remember(world, *RULE)).unlink()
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
    world.cli("forget", without_words(path))
    assert on_main() == []


@pytest.mark.parametrize(
    "change",
    ["s/^Use uv/Install with uv/", "$a # Does not apply\\nIn the docs", "forget"],
)
def test_a_change_to_the_copy_is_kept_and_shown_after_the_merge(world, put, change):
    world.git("checkout", "-q", "-b", "rules")
    note_id = without_words(put())
    world.commit()
    world.git("checkout", "-q", "main")
    remember(world, "Use uv")

    command = "forget" if change == "forget" else "edit"
    assert "your copy" in world.cli(command, note_id, env={"EDITOR": f"sed -i '{change}'"}).out
    (changed,) = [note for note in world.notes("--all") if note["id"] == note_id]
    world.git("merge", "-q", "rules")

    (kept,) = [note for note in world.notes("--all") if note["scope"] == "local"]
    written = ("one_liner", "status", "counter_signals", "check")
    assert [kept[name] for name in written] == [changed[name] for name in written]
    assert "where its file was missing" in inbox(world)[note_id]


def test_a_loss_that_may_have_been_meant_is_put_to_the_user(world):
    world.cli("install")
    world.commit()
    note_id = remember(world, *RULE)
    world.git("add", "-A")
    world.git("reset", "--hard")

    assert (where(world), "its file is gone" in inbox(world)[note_id]) == ("local", True)
    world.cli("inbox", "--reject", note_id)
    assert world.notes() == []


def test_visiting_a_branch_does_not_change_the_rule_elsewhere(world, put):
    world.git("branch", "old")
    path = world.repo / put()
    world.commit()

    def visit(branch):
        world.git("checkout", "-q", branch)
        world.notes()
        world.git("checkout", "-q", "old")
        return on_command(world, "pip install x")

    world.git("checkout", "-q", "-b", "experiment")
    for text in (path.read_text().replace("block", "warn"), "<<<<<<< a\n=======\n>>>>>>> b\n"):
        world.git("checkout", "-q", "experiment")
        path.write_text(text)
        world.commit()
        assert visit("experiment") == "blocked"
    world.git("checkout", "-q", "-b", "later", "main")
    world.cli("forget", without_words(path))
    world.commit()
    assert visit("main") == ""


def test_a_teammates_unmerged_deletion_changes_nothing(world, put):
    world.git("branch", "old")
    name = put()
    world.commit()
    world.git("clone", "-q", ".", theirs := world.folder / "theirs")
    world.git("checkout", "-q", "old")
    world.git("rm", "-q", name, cwd=theirs)
    world.commit(cwd=theirs)

    world.git("fetch", "-q", theirs, "main:refs/remotes/theirs/main")

    assert where(world) == "local"


def test_an_edit_that_a_hook_could_not_copy_is_copied_later(world):
    world.git("checkout", "-q", "-b", "rules")
    path = file_of(world, remember(world, "Use uv"))
    check = "check: {target: command, forbid: '^pip ', mode: block}"
    path.write_text(path.read_text().replace("---", f"---\n{check}", 1))
    with Flock(world.place.lock("memory"), wait=0):
        assert on_command(world, "pip install x") == "blocked"
    world.notes()

    world.commit()
    world.git("checkout", "-q", "main")

    assert where(world) == "local"


def test_where_git_does_not_answer_the_rules_are_kept(world):
    for path in [file_of(world, remember(world, rule)) for rule in ("Use uv", "Sign every tag")]:
        path.unlink()
    (world.bin / "git").write_text("#!/bin/sh\nexit 1\n")
    (world.bin / "git").chmod(0o755)
    assert [note["scope"] for note in world.notes()] == ["local", "local"]
