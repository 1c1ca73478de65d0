import json
import subprocess

import pytest

from tests.support.teacher import MONEY, NOSE, PYTEST, RELATED


def test_remember_keeps_the_words_and_merges_a_restatement(world):
    first = world.cli("remember", "Use uv, not pip", "--json").json
    world.cli("remember", "use  UV, not pip.", "--path", "tools/**")

    (note,) = world.notes()
    assert (note["id"], note["one_liner"], note["evidence"]) == (
        first["id"],
        "Use uv, not pip",
        ["Use uv, not pip"],
    )
    assert (note["confidence"], note["paths"]) == (0.95, ["tools/**"])
    assert note["id"] in (world.repo / ".lingxi/memory/INDEX.md").read_text()
    assert [record["op"] for record in world.cli("log", "--json").json] == [
        "create",
        "merge",
        "edit",
    ]


@pytest.mark.parametrize(
    ("scope", "folder"),
    [
        ("project", "my shop/.lingxi/memory/project"),
        ("share", "my shop/.lingxi/memory/share"),
        ("local", "my shop/.git/lingxi/local"),
        ("personal", "my home/.lingxi/memory"),
    ],
)
def test_each_scope_has_its_folder(world, scope, folder):
    world.write(MONEY.payload(scope=scope))

    assert len(list((world.folder / folder).glob("MEM-*.md"))) == 1
    assert MONEY.rule in world.brief(RELATED)
    assert world.state.stat().st_mode & 0o777 == 0o700


def test_outside_git_the_state_is_in_the_home(world):
    plain = world.folder / "plain"
    (plain / "deep").mkdir(parents=True)
    world.write(MONEY.payload(), cwd=plain)

    assert MONEY.rule in world.brief(RELATED, cwd=plain / "deep")
    assert len(list(world.home.glob(".lingxi/state/plain-*"))) == 1


def test_invalid_payloads_get_all_their_errors_at_once(world):
    payloads = [
        MONEY.payload(),
        {"scene": "x", "source": "dream"},
        MONEY.payload(kind="whim", confidence=7),
    ]

    errors = world.cli("write", "--payloads", "-", stdin=json.dumps(payloads), code=1).err

    for fault in ("2 choice", "2 one_liner", "2 source", "3 kind", "3 confidence"):
        assert f"payload {fault}:" in errors
    assert world.notes() == []


def test_other_names_in_a_payload_are_read(world):
    world.write(
        MONEY.payload(
            principles=["float"],
            suggested_storage_kind="constraint",
            content_type="domain_knowledge",
        )
    )

    (note,) = world.notes()
    assert (note["alternatives"], note["kind"], note["content_type"]) == (
        ["float"],
        "constraint",
        "domain",
    )
    assert set(world.cli("write", "--schema").json["required"]) == {
        "scene",
        "choice",
        "one_liner",
        "source",
    }


@pytest.mark.parametrize(
    ("action", "left"), [("supersede", PYTEST.rule), ("merge_into_existing", NOSE.rule)]
)
def test_the_reply_lists_neighbours_and_a_second_write_settles_it(world, action, left):
    world.write(NOSE.payload())
    (reply,) = world.write(PYTEST.payload())

    world.write(PYTEST.payload(action=action, target=reply["neighbours"][0]["id"]))

    assert [note["one_liner"] for note in world.notes()] == [left]
    assert len(world.notes("--all")) == 2


def test_restore_undoes_a_supersession(world):
    (old,) = world.write(NOSE.payload())
    world.write(PYTEST.payload(action="supersede", target=old["id"]))

    world.cli("restore", old["id"].lower())

    assert len(world.notes()) == 2


def test_why_edit_and_forget_show_in_the_next_prompt(world):
    (note,) = world.write(MONEY.payload())
    assert MONEY.rule in world.brief(RELATED)
    why = world.cli("why").out
    assert note["id"] in why
    assert "discount" in why.splitlines()[-1]

    world.cli("edit", note["id"], env={"EDITOR": "perl -pi -e 's/integer cents/minor units/'"})
    assert "minor units" in world.brief(RELATED)

    world.cli("forget", note["id"])
    assert world.brief(RELATED, session="s2") == ""
    world.cli("restore", note["id"])
    assert "minor units" in world.brief(RELATED, session="s2")


def test_a_broken_edit_keeps_both_the_note_and_the_draft(world):
    (note,) = world.write(MONEY.payload())

    result = world.cli(
        "edit", note["id"], env={"EDITOR": "perl -pi -e 's/^source.*/status: gone/'"}, code=1
    )

    assert "status" in result.err
    assert MONEY.rule in world.cli("show", note["id"]).out
    assert "status: gone" in world.stored_text()


def test_simultaneous_writers_lose_and_double_nothing(world):
    commands = [["lingxi", "remember", f"Rule number {number % 4} holds"] for number in range(8)]
    writers = [
        subprocess.Popen(command, cwd=world.repo, env=world.env, stdout=subprocess.DEVNULL)
        for command in commands
    ]

    assert [writer.wait() for writer in writers] == [0] * 8
    assert sorted(note["confidence"] for note in world.notes()) == [0.95] * 4


def test_a_rule_remembered_in_a_worktree_outlives_it(world):
    side = world.worktree()
    world.write(MONEY.payload(), cwd=side)
    assert [note["scope"] for note in world.notes(cwd=side)] == ["project"]

    world.git("worktree", "remove", "--force", side)

    assert MONEY.rule in world.brief(RELATED)


def test_branches_merge_cleanly_and_recall_leaves_the_tree_clean(world):
    world.cli("install")
    world.commit()
    for branch, lesson in (("a", MONEY), ("b", PYTEST)):
        world.git("checkout", "-q", "-b", branch, "main")
        world.write(lesson.payload())
        world.commit()
    assert sorted(note["scope"] for note in world.notes()) == ["local", "project"]

    world.git("merge", "-q", "a", "-m", "merge")

    assert all(MONEY.rule in world.brief(RELATED, session=str(number)) for number in range(50))
    assert world.git("status", "--porcelain") == ""


def test_a_teammate_gets_shared_notes_and_nothing_private(world):
    world.cli("install")
    world.write(MONEY.payload(), PYTEST.payload(scope="personal"), NOSE.payload(scope="local"))
    world.commit()
    world.git("clone", "-q", ".", clone := world.folder / "clone")
    theirs = {"cwd": clone, "env": {"LINGXI_HOME": str(world.folder / "theirs")}}

    assert MONEY.rule in world.brief(RELATED, host="codex", **theirs)
    assert len(world.notes("--all", **theirs)) == 1
    assert str(world.folder) not in world.git("log", "-p")


def test_two_notes_with_one_id_both_count(world):
    world.note("MEM-001", MONEY.rule)
    world.note("MEM-001", PYTEST.rule, scope="share")

    assert len({note["id"] for note in world.notes()}) == 2


def test_text_stays_text_in_the_terminal(world):
    world.file(".lingxi/memory/project/a.md", "Use [red]uv\x1b]0;x\x07 always")
    assert "Use [red]uv]0;x always" in world.cli("list").out


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["show", "MEM-NONE"], "lingxi list"),
        (["remember", " "], "nothing to remember"),
        (["remember", "x" * 2000], "Shorten"),
        (["write", "--payloads", "{"], "not valid JSON"),
        (["write"], "--payloads"),
    ],
)
def test_a_failure_says_what_to_do(world, arguments, advice):
    assert advice in world.cli(*arguments, code=1).err
