"""What holds for any notes, and after any commands."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.memory.check import compile_check
from lingxi_hooks.memory.claim import Claim
from lingxi_hooks.memory.ids import Applicant, assign_ids
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import resolve
from lingxi_hooks.memory.states import State
from lingxi_hooks.place import FOLDERS
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.state.overlay import Overlay
from tests.support.looks import AGENT, inbox, lose_the_cache, on_command, on_edit, remember
from tests.support.teacher import MONEY

ANALYZER = Analyzer()
OPPOSITES = [
    ("Use pytest, never unittest", "Use unittest, never pytest"),
    ("Always squash commits", "Never squash commits"),
]
LOOK_ALIKES = ["Always use UTC dates", "Always use ISO dates", "Use ruff for linting"]
RULES = [*sum(OPPOSITES, ()), *LOOK_ALIKES, "Since May, use unittest, not pytest"]
BLOCK = {"forbid": "x", "mode": "block"}
(CHECK,) = compile_check(BLOCK)
IDS = [f"MEM-{number}" for number in range(7)]


def notes(rules=RULES, **fields):
    times = st.sampled_from([0, 1, 2])
    overlays = st.builds(Overlay, said_at=times, acted_at=times)
    any_fields = {
        "scope": st.sampled_from(FOLDERS),
        "status": st.sampled_from(["active", "active", "active", "archived", "superseded"]),
        "confidence": st.sampled_from([0.5, 0.85, 0.85, 1]),
        "supersedes": st.lists(st.sampled_from(IDS), max_size=1),
        "check": st.sampled_from([{}, {}, BLOCK]),
        "always": st.booleans(),
        "overlay": overlays,
    }
    note = st.builds(Note, st.sampled_from(rules), **any_fields | fields)
    return st.lists(note, max_size=len(IDS)).map(
        lambda found: [replace(note, id=name) for name, note in zip(IDS, found, strict=False)]
    )


def resolved(found):
    return resolve(Claim.of(note, [CHECK] if note.check else [], ANALYZER) for note in found)


IN_FORCE = {
    "scope": st.sampled_from(["project", "share", "local", "personal"]),
    "status": st.just("active"),
    "confidence": st.sampled_from([0.85, 1]),
    "supersedes": st.just([]),
}


@given(notes(), st.randoms())
def test_the_order_of_the_notes_changes_nothing(found, chance):
    assert resolved(found) == resolved(chance.sample(found, len(found)))


@given(notes(**IN_FORCE), st.sampled_from(RULES[:4]), st.sampled_from(["project", "personal"]))
def test_the_users_latest_word_wins_over_any_opposite(found, rule, scope):
    latest = Note(rule, id="MEM-LAST", scope=scope, overlay=Overlay(said_at=3, acted_at=3))
    found = [note for note in found if not (note.blocks and note.one_liner == RULES[-1])]

    states = resolved([*found, latest]).states

    assert states["MEM-LAST"].guards
    (pair,) = [pair for pair in OPPOSITES if rule in pair]
    assert not any(states[n.id].guards for n in found if n.one_liner in set(pair) - {rule})


@given(notes(**IN_FORCE, overlay=st.builds(Overlay, said_at=st.sampled_from([1, 2]))))
def test_without_an_own_act_every_block_holds(found):
    states = resolved(found).states
    assert all(states[note.id].guards for note in found if note.blocks)


@given(notes(LOOK_ALIKES, **IN_FORCE))
def test_every_rule_without_an_opposite_is_delivered_once(found):
    states = resolved(found).states
    live = [note.one_liner for note in found if states[note.id] is State.LIVE]
    assert sorted(live) == sorted({note.one_liner for note in found})


APPLICANTS = st.builds(
    Applicant,
    st.text("ab", max_size=3),
    st.sampled_from(FOLDERS),
    *[st.sampled_from(IDS[:3])] * 2,
    st.sampled_from("xy"),
    st.just(False),
)


@given(st.lists(APPLICANTS, unique_by=lambda applicant: applicant.path), st.randoms())
def test_ids_are_unique_whatever_the_order_and_only_a_repetition_gets_none(applicants, chance):
    ids = assign_ids(applicants)

    assert ids == assign_ids(chance.sample(applicants, len(applicants)))
    assert len(set(ids.values())) == len(ids)
    kept = {(one.wanted, one.substance) for one in applicants if one.path in ids}
    assert kept == {(one.wanted, one.substance) for one in applicants}


def view(world):
    return world.notes("--all"), inbox(world)


@pytest.mark.parametrize("seed", range(4))
def test_neither_the_order_in_which_files_came_nor_the_cache_changes_a_state(world, seed):
    chance = random.Random(seed)
    folders = [world.project, world.project.with_name("share"), world.state / "local"]
    for _ in range(30):
        path = chance.choice(folders) / f"{chance.choice('abcd')}.md"
        front = [f"id: {chance.choice(IDS[:4])}", f"supersedes: {chance.choice(IDS)}"]
        front.append(chance.choice(["status: superseded", "confidence: 1", "always: true"]))
        world.file(path, "\n".join(["---", *front, "---", chance.choice(RULES)]))
        if chance.random() < 0.2:
            path.unlink()
        world.notes()
    followed = view(world)

    lose_the_cache(world)
    assert view(world) == followed

    texts = {path: path.read_text() for folder in folders for path in folder.glob("*.md")}
    for folder in filter(Path.exists, folders):
        shutil.rmtree(folder)
    for path in chance.sample(sorted(texts), len(texts)):
        world.file(path, texts[path])
        world.notes()
    assert view(world) == followed


@pytest.mark.parametrize("seed", range(3))
def test_after_any_statements_the_last_one_of_each_pair_holds(world, seed):
    chance, last = random.Random(seed), {}
    for _ in range(14):
        rule = chance.choice(pair := chance.choice(OPPOSITES))
        flags = ["--scope", chance.choice(["project", "share", "local", "personal"])]
        if chance.random() < 0.3:
            flags += ["--forbid", "x", "--block"]
        remember(world, rule, *flags)
        last[pair] = rule

        live = {note["one_liner"] for note in world.notes() if note["state"] == "live"}
        assert live == set(last.values())


class Session:
    """Commands of which none asks to drop a rule or to lift a check."""

    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.rules, self.blocked = set(), set()

    def remember(self):
        rule, word = self.chance.choice(LOOK_ALIKES), self.chance.choice(["aa", "bb", "cc"])
        flags = self.chance.choice(
            [
                [],
                ["--always"],
                ["--path", "docs/**"],
                ["--forbid", word],
                ["--forbid-command", word, "--block"],
                ["--forbid", word, "--block"],
            ]
        )
        scope = self.chance.choice([[], ["--scope", "local"], ["--scope", "personal"]])
        note_id = remember(self.world, rule, *flags, *scope)
        self.rules.add(rule)
        if "--block" in flags:
            paths = self.world.cli("show", note_id, "--json").json["paths"]
            self.blocked.add((flags[0], word, (paths or ["src/**"])[0].replace("**", "a.py")))

    def agent_writes(self):
        blocking = [note["id"] for note in self.world.notes() if note["check"].get("mode")]
        self.world.brief(self.chance.choice(["fix the login page", "/remember the login page"]))
        fields = {"one_liner": self.chance.choice(LOOK_ALIKES), "paths": ["lib/**"]}
        if blocking:
            fields["target"] = self.chance.choice(blocking)
            fields["action"] = self.chance.choice(["supersede", "merge_into_existing"])
        self.world.write(MONEY.payload(evidence="the login page", **fields), **AGENT)

    def move(self):
        if found := self.world.notes():
            note = self.chance.choice(sorted(found, key=lambda note: note["one_liner"]))
            self.world.cli("move", note["id"], self.chance.choice(["project", "local", "share"]))

    def teammate_repeats(self):
        name = f"MEM-{self.chance.randrange(10**6)}"
        self.world.note(name, self.chance.choice(LOOK_ALIKES), confidence=1)

    def branch_and_come_back(self):
        self.world.git("checkout", "-q", "-b", f"branch-{self.chance.random()}")
        self.world.commit()
        self.world.git("checkout", "-q", "main")

    def clean(self):
        self.world.git("clean", "-xfdq")

    def verify(self):
        live = {note["one_liner"] for note in self.world.notes() if note["state"] == "live"}
        assert self.rules <= live
        for flag, word, path in self.blocked:
            if flag == "--forbid":
                assert on_edit(self.world, word, path) == "blocked"
            else:
                assert on_command(self.world, word) == "blocked"


@pytest.mark.parametrize("seed", range(8))
def test_no_sequence_of_commands_loses_a_note_or_a_check(world, seed):
    session = Session(world, seed)
    steps = [session.remember] * 4 + [session.agent_writes, session.move, session.clean]
    steps += [session.teammate_repeats, session.branch_and_come_back]
    for _ in range(25):
        session.chance.choice(steps)()
        session.verify()
    before = view(world)
    lose_the_cache(world)
    assert view(world) == before
