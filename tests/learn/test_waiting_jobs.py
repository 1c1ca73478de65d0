"""A job that has to wait loses nothing, whatever happens in the meantime."""

import os
import time
from dataclasses import replace

from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.store import Store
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


def test_a_conversation_waits_while_gemini_rewrites_its_log_of_typed_prompts(world, model):
    path = transcript(world, MONEY.quote, host="gemini")
    log = path.parents[1] / "logs.json"
    whole = log.read_text()
    log.write_text("")
    work(world.place, "claude")

    log.write_text(whole)
    work(world.place, "claude")

    assert rules(world) == [MONEY.rule]


def test_what_is_added_to_a_note_is_kept_if_a_checkout_takes_its_file_just_then(world):
    path = world.note("MEM-1", UTC.rule)
    text, store = path.read_text(), Store(world.place)

    with store.writing() as writer:
        path.unlink()
        lifecycle.extend(writer, store.get("MEM-1"), "enriched", examples=UTC.examples)
    path.write_text(text)

    assert Store(world.place).get("MEM-1").examples == UTC.examples
