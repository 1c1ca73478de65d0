"""Whether a note worked, and whether it is still true."""

from dataclasses import replace

from tests.learn.test_judgment import learn, rules
from tests.support.teacher import MONEY, NOSE, PYTEST, RELATED, UTC, Teacher
from tests.support.transcripts import transcript


def inbox(world, **options):
    return {item["id"]: item["reason"] for item in world.cli("inbox", "--json", **options).json}


def test_a_correction_repeated_although_delivered_flags_one_note_as_ineffective(world, model):
    world.note("MEM-1", MONEY.rule, MONEY.examples)
    for session in "abc":
        assert world.brief(RELATED, session=session)
        world.brief(MONEY.quote, session=session)
        learn(world, RELATED, MONEY.quote, session=session)

    assert len(world.notes("--all")) == 1
    assert "ineffective" in inbox(world)["MEM-1"]
    assert "MEM-1: 0x not delivered, 3x ignored" in world.cli("status").out
    assert world.cli("show", "MEM-1", "--json").json["usage"] == {
        "delivered": 3,
        "guard_hits": 0,
        "repeated": 3,
    }


def test_a_request_for_which_the_note_was_missed_finds_it_next_time_and_stays_private(world, model):
    path, request = world.note("MEM-1", MONEY.rule, MONEY.examples), "let people tip the courier"
    assert world.brief(request) == ""
    assert world.brief(f"{MONEY.quote}: store integer cents"), (
        "the correction itself brings the note, too late"
    )

    learn(world, request, MONEY.quote, session="s1")

    assert world.brief(request, session="s2")
    assert "1x not delivered" in world.cli("status").out
    world.cli("inbox", "--publish", "MEM-1")
    assert request not in path.read_text()


def test_old_notes_come_up_a_few_at_a_time_the_least_confident_first(world):
    for number in range(5):
        world.note(
            f"MEM-{number}",
            f"Rule {number}.",
            updated_at="2020-01-01",
            confidence=0.95 - number / 50,
        )
    world.commit()
    assert list(inbox(world)) == ["MEM-4", "MEM-3", "MEM-2"]

    world.cli("inbox", "--keep", "MEM-4", "--keep", "MEM-3", "--keep", "MEM-2")

    assert (inbox(world), len(world.notes()), world.git("status", "--porcelain")) == ({}, 5, "")


def test_a_note_about_a_removed_tool_is_flagged_and_the_user_is_told(world):
    world.note("MEM-1", NOSE.rule, paths=["nose.cfg"])
    world.configure(backend="none")
    settings = world.file("nose.cfg", "")
    world.commit()
    assert inbox(world) == {}

    settings.unlink()
    world.fire(world.payload("SessionStart"))
    world.settle()

    assert "no file" in inbox(world)["MEM-1"]
    assert "1 to review" in world.hook("SessionStart", session="s2")["systemMessage"]
    world.cli("inbox", "--reject", "MEM-1")
    assert world.notes() == []


def test_two_clones_with_a_shared_submodule_merge_and_a_contradiction_surfaces(world, model):
    shared, theirs = world.folder / "rules", world.folder / "theirs"
    world.git("init", "-q", shared)
    world.commit(cwd=shared)
    world.cli("install")
    world.git("submodule", "add", "-q", shared, ".lingxi/memory/share")
    world.commit()
    world.git("clone", "-q", "--recurse-submodules", ".", theirs)
    planted = replace(
        PYTEST,
        quote="plain asserts from here on",
        rule="Check results by plain asserts.",
        reverses=NOSE.rule,
    )
    model.model = Teacher(MONEY, UTC, planted)
    for lesson, cwd in ((MONEY, world.repo), (UTC, theirs)):
        transcript(world, lesson.quote, cwd=cwd)
        world.cli("distill", cwd=cwd)
        world.cli("inbox", "--publish", *inbox(world, cwd=cwd), cwd=cwd)
    world.write(NOSE.payload())
    world.write(planted.payload(scope="share"), cwd=theirs)
    for cwd in (theirs / ".lingxi/memory/share", theirs, world.repo):
        world.commit(cwd=cwd)

    world.git("pull", "-q", theirs / ".lingxi/memory/share", "HEAD", cwd=shared)
    world.git("pull", "-q", "--no-rebase", "--no-edit", theirs, "main")
    world.git("submodule", "update", "-q")
    world.cli("distill", cwd=world.repo / ".lingxi/memory/share")

    assert sorted(rules(world)) == sorted([MONEY.rule, UTC.rule, NOSE.rule, planted.rule])
    assert ["contradicts" in reason for reason in inbox(world).values()] == [True]
    assert world.brief(f"{NOSE.rule} {planted.rule}").count("(MEM-") == 1
    assert world.git("status", "--porcelain") == ""


def test_a_note_moves_between_scopes_and_has_a_history(world):
    (note,) = world.write(MONEY.payload(scope="local"))
    for scope in ("personal", "share", "project"):
        world.cli("move", note["id"], scope)
        assert [(n["id"], n["scope"]) for n in world.notes("--all")] == [(note["id"], scope)]
    world.commit()

    assert sorted(r["op"] for r in world.cli("history", note["id"], "--json").json) == [
        "commit",
        "create",
        *["move"] * 3,
    ]
