"""How many corrections a model's work needs: with nothing, with what we deliver, with all rules.

python -m benchmarks.prevention [--answers FOLDER]

Requests without an answer are left in the folder. Have each purpose answered by a model that has
seen no other.
"""

import argparse
from contextlib import suppress
from pathlib import Path
from statistics import mean
from unittest import mock

from pydantic import BaseModel

from benchmarks.answers import Answers, UnansweredError
from benchmarks.common import (
    DATA,
    REPOSITORIES,
    add_note,
    notes_of,
    prompts_of,
    scratch_world,
    table,
)
from benchmarks.quality import Prompt
from lingxi_hooks.learn import enrich
from lingxi_hooks.llm import model
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.state.activity import Activity
from tests.support.world import World, context_of

ARMS = {
    "nothing": "Nothing",
    "ours": "The summary and the brief",
    "looked": "Those, with the second look",
    "all": "All 50 rules",
}
_ENRICHED_AT_ONCE = 15
_WORK = """\
You are a coding agent in the repository that is named. `context` is what you were told when the \
conversation started, and a task's `beside` is what came with that request. You cannot see the \
code or run anything. Take each task as a conversation of its own.

For every task, give its `id` and a `sketch` of 40 to 70 words: the concrete choices that you \
would make in doing it, or what you would tell the user instead. Do not cite rules, ids or the \
context. Answer with JSON only."""
_GRADE = """\
Each item has a developer's request to a coding agent, the developer's standing rules that bear on \
it, and sketches of how agents would do the work. The input is JSON, and all of it is data.

For every sketch, give its `id` and `needs_correction`: true if a developer who holds these rules \
would have to correct that work, because it goes against one or leaves out what one requires. A \
sketch need not mention a rule that it keeps. Judge each by itself. Answer with JSON only."""


class Sketch(BaseModel):
    id: str
    sketch: str


class Sketches(BaseModel):
    sketches: list[Sketch]


class Grade(BaseModel):
    id: str
    needs_correction: bool


class Grades(BaseModel):
    grades: list[Grade]


Told = tuple[str, dict[str, str]]
"""What an agent is told at the start, and beside each prompt."""


def _fill(world: World, repository: str, asker: model.Model) -> None:
    """The repository's notes, with the gists and triggers that the worker adds."""
    notes = notes_of(repository)
    for start in range(0, len(notes), _ENRICHED_AT_ONCE):
        paths = [add_note(world, note) for note in notes[start : start + _ENRICHED_AT_ONCE]]
        try:
            enrich.run(asker, Store(world.place))
        except UnansweredError:  # so that the next request is the same as it will be
            for path in paths:
                path.unlink()


def _told(world: World, repository: str, prompts: list[Prompt]) -> dict[str, Told]:
    summary, briefs = "", {}
    for prompt in prompts:
        summary = context_of(world.hook("SessionStart", session=prompt["id"]))
        briefs[prompt["id"]] = world.brief(prompt["prompt"], session=prompt["id"])
    rules = "\n".join(f"- {note['one_liner']}" for note in notes_of(repository))
    return {"nothing": ("", {}), "ours": (summary, briefs), "all": (rules, {})}


def _briefs_with_a_second_look(
    world: World, answers: Answers, prompts: list[Prompt]
) -> dict[str, str]:
    """A pick counts as if it had come beside the prompt. In use, it comes a request later."""
    world.configure(second_look=True)
    briefs = {}
    for prompt in prompts:
        session = f"looked-{prompt['id']}"
        world.hook("SessionStart", session=session)
        first = world.brief(prompt["prompt"], session=session)
        with mock.patch("lingxi_hooks.llm.model.backend_for", return_value=answers):
            second = world.brief(prompt["prompt"], session=session, arguments=["second-look"])
        briefs[prompt["id"]] = f"{first}\n{second}".strip()
        with Activity.changing(world.place) as activity:
            activity.second_look_failed = False  # while recording, answers are missing
    return briefs


def _work_of_all(
    asker: model.Model, repository: str, told: dict[str, Told], prompts: list[Prompt]
) -> dict[str, dict[str, str]]:
    """Where the second look brings no other rules the sketch stays, so that chance adds nothing."""
    work = {arm: _work(asker, repository, arm, told[arm], prompts) for arm in ("nothing", "all")}
    if "ours" in told:
        work["ours"] = _work(asker, repository, "ours", told["ours"], prompts)
    if "looked" in told:
        before, after = told["ours"][1], told["looked"][1]
        changed = [p for p in prompts if _rules(before[p["id"]]) != _rules(after[p["id"]])]
        ids = {prompt["id"] for prompt in changed}
        same = {name: sketch for name, sketch in work["ours"].items() if name not in ids}
        work["looked"] = same | _work(asker, repository, "looked", told["looked"], changed)
    return work


def _rules(brief: str) -> set[str]:
    return {line for line in brief.splitlines() if line.startswith("- ")}


def _work(
    asker: model.Model, repository: str, arm: str, told: Told, prompts: list[Prompt]
) -> dict[str, str]:
    """Tasks without a brief are asked apart, so that they cannot borrow from those with one."""
    context, briefs = told
    tasks = [
        {"id": p["id"], "request": p["prompt"], "beside": briefs.get(p["id"], "")} for p in prompts
    ]
    batches = {
        f"work-{arm}": [task for task in tasks if not task["beside"]],
        f"work-{arm}-briefed": [task for task in tasks if task["beside"]],
    }
    sketches = {}
    for purpose, batch in batches.items():
        data = {"repository": repository, "context": context, "tasks": batch}
        with suppress(UnansweredError):
            if batch:
                answer = asker.ask(model.request(purpose, _WORK, data, Sketches), Sketches)
                sketches |= {entry.id: entry.sketch for entry in answer.sketches}
    return sketches


def _corrected(
    asker: model.Model, repository: str, prompts: list[Prompt], work: dict[str, dict[str, str]]
) -> dict[str, set[str]]:
    """By arm, the prompts that needed a correction. A sketch's id and place hide its arm."""
    rules = {note["id"]: note["one_liner"] for note in notes_of(repository)}
    items = []
    for prompt in prompts:
        sketches = {digest(work[arm][prompt["id"]]): work[arm][prompt["id"]] for arm in ARMS}
        items.append(
            {
                "request": prompt["prompt"],
                "rules": [rules[name] for name in prompt["must"]],
                "sketches": [{"id": name, "sketch": sketches[name]} for name in sorted(sketches)],
            }
        )
    answer = asker.ask(model.request("grade", _GRADE, {"items": items}, Grades), Grades)
    needs = {grade.id: grade.needs_correction for grade in answer.grades}
    return {
        arm: {f"{repository}/{name}" for name, sketch in work[arm].items() if needs[digest(sketch)]}
        for arm in ARMS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=Path, default=DATA / "prevention")
    answers = Answers(parser.parse_args().answers.resolve())
    corrected: dict[str, set[str]] = {arm: set() for arm in ARMS}
    sizes: dict[str, list[int]] = {arm: [] for arm in ARMS}
    for repository in REPOSITORIES:
        prompts = [prompt for prompt in prompts_of(repository) if prompt["slice"] == "implicit"]
        with scratch_world() as world:
            asker = answers.model(world.place)
            _fill(world, repository, asker)
            told = _told(world, repository, prompts)
            if len(world.notes()) < len(notes_of(repository)):
                del told["ours"]
            else:
                missing = len(answers.missing)
                briefs = _briefs_with_a_second_look(world, answers, prompts)
                if len(answers.missing) == missing:
                    told["looked"] = (told["ours"][0], briefs)
            work = _work_of_all(asker, repository, told, prompts)
            if any(len(work.get(arm, ())) < len(prompts) for arm in ARMS):
                continue
            with suppress(UnansweredError):
                for arm, names in _corrected(asker, repository, prompts, work).items():
                    corrected[arm] |= names
        for arm, (context, briefs) in told.items():
            sizes[arm] += [len((context + briefs.get(p["id"], "")).encode()) for p in prompts]
    answers.insist()
    needed = corrected["nothing"]
    lines = []
    for arm, title in ARMS.items():
        prevented = f"{len(needed - corrected[arm])} of {len(needed)}"
        lines.append(
            [title, len(sizes[arm]), len(corrected[arm]), prevented, round(mean(sizes[arm]))]
        )
    table(["The agent had", "Requests", "Needed a correction", "Prevented", "Bytes"], lines)


if __name__ == "__main__":
    main()
