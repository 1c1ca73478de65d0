"""A model proposes each note's gist and triggers, and code tries them."""

import pytest

from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.learn import adjudicate, enrich
from lingxi_hooks.learn.extract import Candidate, Witness
from lingxi_hooks.learn.finding import Case
from lingxi_hooks.learn.habits import Dossier
from lingxi_hooks.memory.store import Store
from tests.learn.test_judgment import learn
from tests.support.agent import Agent
from tests.support.teacher import Lesson, Teacher

RULE = "Open every pull request as a draft, so that reviewers are not called too early."
GOOD = {"kind": "command", "pattern": "^gh pr create", "fires_on": "git push && gh pr create"}
BAD = [
    {"kind": "command", "pattern": "^gh pr ready", "fires_on": "gh pr create"},
    {"kind": "command", "pattern": "^gh", "fires_on": "gh pr create", "quiet_on": "gh pr view"},
    {"kind": "added", "pattern": "(a+)+$", "fires_on": "a"},
    {"kind": "tool", "pattern": "*", "fires_on": "Bash"},
]


class Asker:
    def __init__(self, answer):
        self.answer, self.requests = answer, []

    def ask(self, request, form):
        self.requests.append(request)
        return form.model_validate(self.answer)


def finding():
    conversation = Conversation("claude", cwd="/shop")
    conversation.assistant_edited("/shop/src/a.py")
    conversation.assistant_ran("TOKEN=ghp_" + "a1B2" * 9 + " gh pr create\nits long body")
    conversation.human_said("1", "always open them as drafts", "")
    conversation.assistant_ran("gh pr ready --undo")
    said = {"scene": "a", "choice": "b", "evidence": ["always open them as drafts"]}
    candidate = Candidate(**said, confidence=0.85)
    return Witness(conversation.turns).verify(candidate)


def test_the_model_sees_what_the_agent_did_but_no_secret():
    found = finding()
    assert found.did_before[0] == "edit: src/a.py"
    assert found.did_before[1].endswith("gh pr create")
    assert "a1B2" not in found.did_before[1]
    assert found.did_after == ["gh pr ready --undo"]


def test_a_trigger_that_fails_its_examples_is_dropped_and_the_note_is_kept():
    check = {"require_edit": ["src/**"], "violating": "", "passing": ""}
    note = {"gist": "x" * 71, "triggers": [*BAD, GOOD], "check": check}
    teacher = Teacher(Lesson("always open them as drafts", RULE, note=note))
    answer = teacher.adjudicate({"candidates": [{"candidate": 1, **finding().model_dump()}]})
    case = Case(findings=[finding()], line="")

    adjudicate.adjudicate(Asker(answer), [Dossier(case, "s1", {}, [])])

    payload = case.payload
    assert payload.note().triggers == {"command": ["^gh pr create"]}
    assert (payload.note().check, payload.gist) == ({"require_edit": ["src/**"]}, "")


@pytest.mark.parametrize(
    ("required", "is_kept"), [("just lint", True), ("ruff check", True), ("npm run lint", False)]
)
def test_a_required_command_must_have_been_run_or_named(world, model, host, required, is_kept):
    check = {"require_command": f"^{required}", "violating": "ls", "passing": required}
    lesson = Lesson("always run ruff check", "Lint your changes.", note={"check": check})
    model.model = Teacher(lesson)

    learn(world, lesson.quote, ("ran", "cd api && just lint"), host=host)

    assert [bool(note["check"]) for note in world.notes()] == [is_kept]


def test_a_trigger_that_nearly_every_real_command_sets_off_is_dropped(world, model):
    broad = {"kind": "command", "pattern": "^(git|gh) ", "fires_on": "gh pr create"}
    lesson = Lesson("always open them as drafts", RULE, note={"triggers": [broad, GOOD]})
    model.model = Teacher(lesson)
    commands = [("ran", f"git show HEAD~{number}") for number in range(9)]

    learn(world, *commands, ("ran", "gh pr create"), lesson.quote)

    assert [note["triggers"] for note in world.notes()] == [{"command": ["^gh pr create"]}]


def test_an_older_note_gains_them_without_a_change_to_its_tracked_file(world):
    path = world.note("MEM-1", RULE, [f"example {n}" for n in range(9)])
    before, store = path.read_text(), Store(world.place)
    entry = {"id": "MEM-1", "gist": "Draft PRs", "triggers": [*BAD, GOOD], "examples": []}

    assert enrich.run(Asker({"notes": [entry]}), store) == 1

    assert path.read_text() == before
    assert RULE in Agent(world).is_held("gh pr create")
    assert not enrich.wanting(Store(world.place))
    world.cli("inbox", "--publish", "MEM-1")
    assert "gist: Draft PRs" in path.read_text()
    assert "^gh pr create" in path.read_text()


def test_what_the_worker_added_does_not_outlive_a_rewording(world):
    world.note("MEM-1", RULE)
    entry = {"id": "MEM-1", "gist": "Draft PRs", "triggers": [GOOD], "examples": []}
    enrich.run(Asker({"notes": [entry]}), Store(world.place))
    world.note("MEM-1", "Merge without a pull request.")
    assert not Agent(world).is_held("gh pr create")
    enrich.run(Asker({"notes": [entry | {"gist": "No PRs", "triggers": []}]}), Store(world.place))
    assert [(note["gist"], note["triggers"]) for note in world.notes()] == [("No PRs", {})]


def test_a_note_for_which_the_model_had_nothing_is_not_asked_about_again(world):
    world.note("MEM-1", RULE)
    enrich.run(Asker({"notes": []}), Store(world.place))
    assert not enrich.wanting(Store(world.place))
