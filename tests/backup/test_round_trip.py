"""What is saved comes back: on a new machine, and beside what is there."""

import os
import random
import shutil
import time
from pathlib import Path
from unittest import mock
from zipfile import ZipFile

import pytest

from lingxi_hooks.backup import saving
from lingxi_hooks.locks import locked
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.draft import Draft
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.progress import Entry, Progress
from lingxi_hooks.state.question import Question
from lingxi_hooks.state.queue import Checkpoint, RememberRequest
from lingxi_hooks.state.sightings import Lesson, Lessons, Sighting
from lingxi_hooks.state.tally import Tally
from lingxi_hooks.state.usage import Usage
from tests.backup.machines import another_machine, keep, on_disk, seen_by_the_user
from tests.support.teacher import MONEY, UTC
from tests.support.transcripts import transcript
from tests.support.world import World

WORDS = ["money", "cents", "naïve", "金额", "`tabs`", "$(date)", "queue", "retry", "🙂", "a: b"]
CENTS, TABS = "Money is integer cents", "Indent with tabs"


def live_a_while(world, chance):
    """Random doings, of every kind that a backup covers."""
    place = world.place
    for _ in range(chance.randrange(2, 7)):
        name = f"{chance.getrandbits(24):06X}"
        text = " ".join([f"Rule {name}", *chance.sample(WORDS, 3)])
        note = keep(world, text, chance.choice(["local", "personal", "project"]))
        if act := chance.choice(["mute", "forget", ""]):
            world.cli(act, note)
        Usage(delivered=chance.randrange(1, 9)).save(place, note)
        Question(id=f"Q-{name}", question=text, asked_at=chance.random()).save(place, f"Q-{name}")
        lessons, progress = Lessons.read(place), Progress.read(place)
        sighting = Sighting(conversation=name, at=chance.random(), quotes=[text])
        lessons.lessons[name] = Lesson(line=text, sightings=[sighting])
        progress.sessions[name] = Entry(state="done", at=time.time(), seen=[name])
        lessons.save(place)
        progress.save(place)
        Checkpoint(read_turns=[f"next-{name}"]).save(place, name)
        if chance.random() < 0.5:
            (world.state / "inbox").mkdir(exist_ok=True)
            waiting = f"---\nid: MEM-W{name}\n---\n\n# One-liner\n\nWait for {name}\n"
            (world.state / f"inbox/MEM-W{name}-wait.md").write_text(waiting)
            Overlay(review="it is a guess").save(place, f"MEM-W{name}")


def learned(world):
    place = world.place
    return {
        **{kind: kind.read_all(place) for kind in (Overlay, Usage, Question, Checkpoint)},
        "lessons": Lessons.read(place).lessons,
        "turns": dict.fromkeys(Progress.read(place).seen_turns()),
    }


@pytest.mark.parametrize("seed", range(8))
def test_any_store_comes_back_whole_and_beside_what_is_there(world, new, file, seed):
    chance = random.Random(seed)
    live_a_while(world, chance)
    if seed % 2:
        live_a_while(new, chance)
    theirs, ours = seen_by_the_user(world), seen_by_the_user(new)
    expected = {kind: found | learned(new)[kind] for kind, found in learned(world).items()}
    our_notes = {path: data for path, data in on_disk(new).items() if path.suffix == ".md"}

    world.cli("backup", file)
    new.cli("restore", file)

    def wording(notes):
        return {(note["id"], note["one_liner"], note["status"]) for note in notes}

    now = seen_by_the_user(new)
    assert wording(now["notes"]) == wording(theirs["notes"] + ours["notes"])
    assert now["log"] == theirs["log"] + ours["log"]
    assert our_notes.items() <= on_disk(new).items()
    for found in (restored := learned(new), expected):  # a copy's file is not committed here
        for overlay in found[Overlay].values():
            overlay.uncommitted_loss = ""
    assert restored == expected

    before = on_disk(new)
    assert "Nothing was missing" in new.cli("restore", file).out
    assert on_disk(new) == before


def test_a_clone_on_a_new_machine_shows_what_the_old_one_showed(world, tools, file):
    live_a_while(world, random.Random(1))
    world.cli("mute", keep(world, CENTS, "project"))
    world.commit()
    Tally(days={"2026-01-01": {"reminders": 3}}).save(world.place)
    Draft(world.place, "MEM-1").write("half an edit", "before")
    world.configure(autonomy="review")
    new = another_machine(world, world.folder / "new", tools)

    world.cli("backup", file)
    told = new.cli("restore", file).out

    assert seen_by_the_user(new) == seen_by_the_user(world)
    assert "Muted MEM-" in told and "autonomy" in told
    assert (new.home / ".lingxi/config.toml").read_text() == 'autonomy = "review"\n'
    assert Tally.read(new.place) == Tally.read(world.place)
    assert Draft(new.place, "MEM-1").exists()
    assert new.git("status", "--porcelain") == ""
    assert file.stat().st_mode & 0o777 == 0o600
    assert not [name for name in ZipFile(file).namelist() if "index" in name or "locks" in name]


def test_no_conversation_is_paid_for_twice_and_an_unread_one_is_still_found(
    world, new, model, file, host
):
    transcript(world, MONEY.quote, host=host)
    world.cli("distill")
    transcript(world, UTC.quote, host=host)
    world.cli("backup", file)
    shutil.move(world.home / f".{host}", new.home / f".{host}")
    shutil.move(world.repo, world.folder / "gone")
    model.own.clear()

    new.cli("restore", file)
    assert len(new.notes()) == 1
    dry_run = new.cli("distill", "--dry-run").out
    assert UTC.quote in dry_run and MONEY.quote not in dry_run
    new.cli("distill")
    assert len(new.notes()) == 2


def test_progress_outlasts_the_wait_for_its_transcripts(world, new, file):
    path = transcript(world, MONEY.quote)
    entry = Entry(path=str(path), state="done", at=1, seen=["turn"])
    Progress(sessions={path.stem: entry}).save(world.place)
    world.cli("backup", file)
    path.unlink()

    new.cli("restore", file)
    Progress.read(new.place).save(new.place)

    (restored,) = Progress.read(new.place).sessions.values()
    assert Path(restored.path) == new.home / path.relative_to(world.home)


def test_a_pause_goes_along_and_once_ended_stays_ended(world, new, file):
    world.cli("pause")
    world.hook("UserPromptSubmit", prompt="something private")
    world.cli("backup", file)

    assert "Paused here" in new.cli("restore", file).out
    assert (new.state / "paused").exists()
    assert ConversationRecord.read(new.place, "s1").private
    new.cli("resume")
    new.cli("restore", file)
    assert not (new.state / "paused").exists()


def test_what_was_said_in_an_earlier_pause_reaches_no_model(world, new, model, file):
    for command, hours_ago in (("pause", 3), ("resume", 1)):
        with mock.patch("time.time", return_value=time.time() - 3600 * hours_ago):
            world.cli(command)
    transcript(new, MONEY.quote, hours_ago=2)
    assert MONEY.quote in new.cli("distill", "--dry-run").out

    world.cli("backup", file)
    new.cli("restore", file)

    assert MONEY.quote not in new.cli("distill", "--dry-run").out


def test_a_note_that_was_changed_since_stays_and_the_saved_one_is_set_beside_it(world, file):
    forgotten, moved, published, lost = (keep(world, f"{TABS} in {n}") for n in "ABCD")
    world.cli("backup", file)
    world.cli("forget", forgotten)
    world.cli("move", moved, "personal")
    world.cli("move", published, "project")
    before = world.cli("list", "--all").out
    Path(world.cli("show", lost, "--json").json["path"]).unlink()

    told = world.cli("restore", file).out

    assert world.cli("list", "--all").out == before
    assert "Restored 1 local note." in told
    for name in (forgotten, moved):
        line = next(line for line in told.splitlines() if line.startswith(f"Kept {name} "))
        assert TABS in Path(line.partition("differs: ")[2]).read_text()


def test_a_note_is_known_by_its_id_and_not_by_its_name(world, file):
    renamed, lost = keep(world, CENTS), keep(world, TABS)
    paths = [Path(world.cli("show", name, "--json").json["path"]) for name in (renamed, lost)]
    world.cli("backup", file)
    paths[0].replace(paths[1])

    world.cli("restore", file)

    assert {note["id"]: note["one_liner"] for note in world.notes()} == {renamed: CENTS, lost: TABS}
    assert len(list((world.state / "local").iterdir())) == 2


def test_work_that_was_done_since_is_not_queued_again(world, new, file):
    RememberRequest(text=CENTS).save(world.place, "request")
    Checkpoint(read_turns=["turn"]).save(world.place, "job")
    sighting = Sighting(conversation="s1", at=5, quotes=[TABS])
    Lessons(lessons={"tabs": Lesson(line=TABS, sightings=[sighting])}).save(world.place)
    world.cli("backup", file)
    new.cli("restore", file)
    assert RememberRequest.keys(new.place) and Checkpoint.keys(new.place)
    shutil.rmtree(new.state / "queue")
    Progress(sessions={"s1": Entry(at=time.time(), seen=["turn"])}).save(new.place)
    Overlay(sightings=[sighting]).save(new.place, "MEM-1")
    Lessons().save(new.place)

    assert "Nothing was missing" in new.cli("restore", file).out


def test_a_restore_that_is_cut_short_is_finished_by_the_next(world, tools, file):
    live_a_while(world, random.Random(3))
    world.commit()
    world.cli("backup", file)
    for survived in (0, 3, 8, 13):
        new = another_machine(world, world.folder / f"new {survived}", tools)
        new.cli("list")
        writes = iter([os.replace] * survived)
        full = mock.Mock(side_effect=OSError(28, "No space left on device"))
        with mock.patch("os.replace", lambda *paths, w=writes, f=full: next(w, f)(*paths)):
            new.cli("restore", file, code=1)
        new.cli("restore", file)
        assert seen_by_the_user(new) == seen_by_the_user(world)


def test_a_backup_takes_one_moment_of_a_worker_that_goes_on(world, new, file):
    Checkpoint(read_turns=["turn"]).save(world.place, "job")
    read = saving._read

    def finish_the_job_meanwhile(folder, patterns):
        files = read(folder, patterns)
        if files.pop("queue/jobs/job.json", None):  # read after the job, and progress before it
            Progress(sessions={"s": Entry(at=time.time(), seen=["turn"])}).save(world.place)
            Checkpoint.remove(world.place, "job")
        return files

    with (
        locked(world.place.lock("worker")),
        mock.patch.object(saving, "_read", finish_the_job_meanwhile),
    ):
        world.cli("backup", file)
    new.cli("restore", file)

    assert Progress.read(new.place).seen_turns() == {"turn"}


def test_several_repositories_go_in_one_file_and_each_clone_takes_its_part(world, new, file):
    blog, clone = world.folder / "blog", new.folder / "writing"
    world.git("init", "-q", blog)
    world.commit(cwd=blog)
    world.git("clone", "-q", blog, clone)
    keep(world, CENTS)
    keep(world, TABS, cwd=blog)

    assert str(blog) in world.cli("backup", file, blog).out
    assert f"It also holds {blog}" in new.cli("restore", file).out
    new.cli("restore", file, cwd=clone)

    assert [note["one_liner"] for note in new.notes()] == [CENTS]
    assert [note["one_liner"] for note in new.notes(cwd=clone)] == [TABS]
    assert "which this one would lack" in world.cli("backup", file, code=1).err


def test_another_repository_takes_only_what_it_is_told_to(world, file):
    keep(world, CENTS)
    keep(world, TABS, "personal")
    world.cli("backup", file)
    other = World(world.folder / "other", world.env["PATH"])
    other.git("commit", "-q", "--amend", "--allow-empty", "-m", "another start")

    assert f"is a backup of {world.repo}" in other.cli("restore", file, code=1).err
    assert other.notes() == []
    other.cli("restore", file, "--personal")
    assert [note["one_liner"] for note in other.notes()] == [TABS]
    other.cli("restore", file, "--from", world.repo)
    assert len(other.notes()) == 2


def test_a_shallow_clone_is_known_by_its_remote(world, file):
    world.commit()
    world.git("remote", "add", "origin", "https://me:hunter2hunter2@example.com/team/shop.git")
    clone = world.folder / "shallow"
    world.git("clone", "-q", "--depth", "1", world.repo.as_uri(), clone)
    world.git("remote", "set-url", "origin", "git@example.com:team/shop", cwd=clone)
    keep(world, CENTS)
    world.cli("backup", file)

    world.cli("restore", file, cwd=clone)

    assert len(world.notes(cwd=clone)) == 1
    assert b"hunter2" not in ZipFile(file).read("lingxi-backup.json")


def test_a_folder_without_git_is_known_by_its_name(world, new, file):
    for machine in (world, new):
        (machine.folder / "essay").mkdir()
    keep(world, TABS, cwd=world.folder / "essay")
    world.cli("backup", file, cwd=world.folder / "essay")

    new.cli("restore", file, cwd=new.folder / "essay")

    assert len(new.notes(cwd=new.folder / "essay")) == 1


def test_restore_still_takes_an_id_though_a_file_has_that_name(world):
    name = keep(world, CENTS)
    world.cli("forget", name)
    world.file(name, "no backup")

    assert world.cli("restore", name).out == f"Restored {name}: {CENTS}\n"
    assert "There is no note MEM-NONE" in world.cli("restore", "MEM-NONE", code=1).err
    assert "There is no file" in world.cli("restore", "none.zip", code=1).err
