"""A job that has to wait loses nothing, whatever happens in the meantime."""

import json
import os
import time
from dataclasses import replace

import pytest

from lingxi_hooks.hosts import transcripts
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.progress import MOST_ATTEMPTS, Progress
from lingxi_hooks.state.queue import Checkpoint
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.worker import work
from tests.learn.test_judgment import learn, rules
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, UTC, WANTS_TESTS, Teacher
from tests.support.transcripts import transcript


def stop_after_grouping(world, model, *turns):
    world.note("MEM-1", UTC.rule, UTC.examples)
    world.configure(max_calls_per_run=2)
    path = transcript(world, *turns)
    world.cli("distill", "--transcript", path)
    assert model.purposes == ["extract", "group"]
    world.configure(max_calls_per_run=12)
    return path


def test_its_sighting_makes_a_habit_with_one_that_was_stored_meanwhile(world, model):
    model.model = Teacher(MONEY, ASKS_FOR_TESTS, WANTS_TESTS)
    path = stop_after_grouping(world, model, MONEY.quote, ASKS_FOR_TESTS.quote)
    learn(world, "add coupons", WANTS_TESTS.quote)

    world.cli("distill", "--transcript", path)

    assert sorted(rules(world)) == sorted([UTC.rule, MONEY.rule, WANTS_TESTS.rule])
    assert Lessons.read(world.place).lessons == {}


def test_its_rule_joins_the_note_that_was_learned_meanwhile_in_other_words(world, model):
    cents = replace(MONEY, quote="amounts are always whole cents", rule="Use whole cents.")
    model.model = Teacher(replace(MONEY, restates=cents.rule), cents)
    path = stop_after_grouping(world, model, MONEY.quote)
    learn(world, cents.quote)

    world.cli("distill", "--transcript", path)

    (note,) = [note for note in Store(world.place).notes.values() if note.id != "MEM-1"]
    assert sorted(note.evidence) == [cents.quote, MONEY.quote]


def test_it_pays_for_no_second_grouping_if_nothing_was_stored_meanwhile(world, model):
    path = stop_after_grouping(world, model, MONEY.quote)

    world.cli("distill", "--transcript", path)

    assert model.purposes == ["extract", "group", "adjudicate"]


@pytest.mark.parametrize("governed", [False, True])
def test_a_note_that_the_first_release_paid_for_is_stored_without_a_call(world, model, governed):
    path = stop_after_grouping(world, model, MONEY.quote)
    ((key, job),) = Checkpoint.read_all(world.place).items()
    said = {"evidence": [MONEY.quote], "said": [MONEY.quote], "said_at": time.time(), "request": ""}
    finding = {"scene": "At work", "choice": MONEY.rule, "confidence": 0.85, **said}
    payload = MONEY.payload(source="heartbeat", confidence=0.85)
    passed = {"finding": finding, "payload": payload, "governed": governed}
    Checkpoint(read_turns=job.read_turns, passed=[passed]).save(world.place, key)

    world.cli("distill", "--transcript", path)

    assert sorted(rules(world)) == [UTC.rule, MONEY.rule]
    assert model.purposes == ["extract", "group"]


def age_and_sweep(world):
    (job,) = (world.state / "queue/jobs").iterdir()
    os.utime(job, (time.time() - 365 * 86400,) * 2)
    world.configure(max_calls_per_run=0)
    work(world.place, "claude")
    world.configure(max_calls_per_run=12)


def test_its_answers_do_not_expire_while_its_transcript_is_there(world, model):
    model.model = Teacher(MONEY, ASKS_FOR_TESTS)
    world.note("MEM-1", UTC.rule, UTC.examples)
    path = transcript(world, ASKS_FOR_TESTS.quote, hours_ago=0, session="s1")
    world.brief("from now on, ask first", transcript_path=str(path))
    world.hook("Stop", transcript_path=str(path))
    work(world.place, "claude")
    age_and_sweep(world)

    world.hook("SessionEnd", transcript_path=str(path))
    work(world.place, "claude")

    (lesson,) = Lessons.read(world.place).lessons.values()
    assert lesson.line == ASKS_FOR_TESTS.line


def test_they_expire_once_it_is_gone(world, model):
    stop_after_grouping(world, model, MONEY.quote).unlink()

    age_and_sweep(world)

    assert Checkpoint.keys(world.place) == []


def test_they_expire_if_the_job_can_never_go_on(world, model):
    path = stop_after_grouping(world, model, MONEY.quote)
    ConversationRecord(transcript=str(path), private=True).save(
        world.place, transcripts.read(path).id
    )

    age_and_sweep(world)

    assert Checkpoint.keys(world.place) == []


def test_they_stay_if_the_transcript_was_only_moved(world, model):
    path = stop_after_grouping(world, model, MONEY.quote)
    moved = path.rename(world.home / path.name)
    world.configure(max_calls_per_run=0)
    world.cli("distill", "--transcript", moved, code=None)

    age_and_sweep(world)

    assert len(Checkpoint.keys(world.place)) == 1


def gemini_and_its_log(world):
    world.configure(interval_minutes=0)
    return transcript(world, MONEY.quote, host="gemini").parents[1] / "logs.json"


@pytest.mark.parametrize("torn", [b"", b'[{"message": "caf', b'[{"message": "caf\xc3', b"\0" * 9])
def test_only_its_own_conversations_wait_until_geminis_log_is_whole(world, model, torn):
    log = gemini_and_its_log(world)
    transcript(world, UTC.quote)
    whole = log.read_bytes()
    log.write_bytes(torn)
    for _ in range(MOST_ATTEMPTS + 1):
        work(world.place, "claude")
    assert rules(world) == [UTC.rule]
    assert "logs.json" in world.cli("status").out

    log.write_bytes(whole)
    work(world.place, "claude")

    assert sorted(rules(world)) == [UTC.rule, MONEY.rule]


def test_a_torn_log_stops_no_command(world, model):
    gemini_and_its_log(world).write_text("")
    transcript(world, UTC.quote)

    preview = world.cli("distill", "--dry-run")

    assert UTC.quote in preview.out
    assert MONEY.quote not in preview.out
    assert "logs.json" in preview.err
    world.cli("init", "--yes")
    world.cli("distill", "--backfill", "--yes")
    assert UTC.rule in rules(world)


def test_the_log_is_not_needed_where_scripted_runs_count(world, model):
    gemini_and_its_log(world).write_text("")
    world.configure(capture_scripted=True)

    work(world.place, "claude")

    assert rules(world) == [MONEY.rule]


def test_an_odd_entry_in_the_log_hides_no_other(world, model):
    log = gemini_and_its_log(world)
    log.write_text(json.dumps([{}, 7, *json.loads(log.read_text())]))

    work(world.place, "claude")

    assert rules(world) == [MONEY.rule]


def test_without_a_log_a_conversation_is_scripted_and_does_not_wait(world, model):
    gemini_and_its_log(world).unlink()

    work(world.place, "claude")

    (entry,) = Progress.read(world.place).having("skipped")
    assert entry.why.startswith("scripted")


def test_what_is_added_to_a_note_is_kept_if_a_checkout_takes_its_file_just_then(world):
    path = world.note("MEM-1", UTC.rule)
    text, store = path.read_text(), Store(world.place)

    with store.writing() as writer:
        path.unlink()
        lifecycle.extend(writer, store.get("MEM-1"), "enriched", examples=UTC.examples)
    path.write_text(text)

    assert Store(world.place).get("MEM-1").examples == UTC.examples
