"""From a request to a task that the memory has shaped."""

from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.learn import agents
from lingxi_hooks.locks import locked
from lingxi_hooks.memory import taskfile
from lingxi_hooks.memory.payload import Line, Lines, Payload, Required, explain
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.taskfile import TaskText
from lingxi_hooks.search import intents, rank
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.text import slug
from lingxi_hooks.workflow.gaps import gaps


class Use(BaseModel):
    id: Required
    how: Required = Field(validation_alias=AliasChoices("how", "why"))


class Choice(BaseModel):
    question: Required
    answer: Required = Field(description="The user's own words")
    alternatives: Lines = []
    rule: Line = Field(
        "", description="Only if the choice holds beyond this task: the rule, in one sentence"
    )
    examples: Lines = []

    def payload(self) -> Payload:
        return Payload.of_words(
            self.rule,
            scene=self.question,
            choice=self.answer,
            evidence=self.answer,
            source="choice",
            alternatives=self.alternatives,
            examples=self.examples,
        )


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid")

    number: int | None = Field(None, description="The task to update")
    title: Line = ""
    goal: Line = ""
    scope: Lines = []
    non_goals: Lines = []
    constraints: Lines = []
    acceptance_criteria: Lines = []
    memory_applied: list[Use] = []
    memory_waived: list[Use] = []
    choices: list[Choice] = []


def shortlist(store: Store, request: str) -> dict[str, Any]:
    """The notes for the agent to judge, and the tasks that it might update."""
    matches = rank.rank(store.index, request, store.place.root, HOSTS)
    rules = [match.rule for match in intents.choose(matches, "task")]
    rules += rank.shortlist(store.index, matches, HOSTS)
    notes = list({rule.id: intents.describe(rule) for rule in rules}.values())[:12]
    tasks = sorted(taskfile.existing(store.place).items())[-10:]
    return {
        "notes": notes,
        "tasks": [{"number": n, "path": store.place.relative(str(path))} for n, path in tasks],
    }


def save(store: Store, data: Any, *, by_agent: bool) -> dict[str, Any]:
    place = store.place
    task, text = _validated(store, data)
    lasting = [choice.payload() for choice in task.choices if choice.rule]
    notes = agents.write(store, lasting, by_agent=by_agent) if lasting else []
    text.parts["memory_applied"] = text["memory_applied"] + [
        f"{note['id']}: decided in this task." for note in notes
    ]
    place.prepare()
    with locked(place.lock("tasks")):
        tasks = taskfile.existing(place)
        name = f".task.{slug(task.title)}.md"
        number = task.number or _number_for(task.title, name, tasks)
        path = tasks.get(number) or Path(place.in_tree(".lingxi", "tasks", f"{number:03}{name}"))
        write_text(path, taskfile.render(text, read_text(path) if number in tasks else ""))
    return {
        "number": number,
        "path": place.relative(str(path)),
        "updated": number in tasks,
        "notes": notes,
    }


def _number_for(title: str, name: str, tasks: dict[int, Path]) -> int:
    """That of the task with this title and file name, or else the next one."""
    for number, path in tasks.items():
        if path.name.endswith(name) and taskfile.read(path).title == title:
            return number
    return max(tasks, default=0) + 1


def _validated(store: Store, data: Any) -> tuple[Task, TaskText]:
    """Raises with every gap at once, those of form and those of content."""
    faults = []
    data = scrub_all(data)
    try:
        task = Task.model_validate(data)
    except ValidationError as error:
        faults.append(explain(error, "task"))
        broken = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
        sound = {key: value for key, value in data.items() if key not in broken} if broken else {}
        task = Task.model_validate(sound)
    text = TaskText(
        task.title,
        task.model_dump(include={"scope", "non_goals", "constraints", "acceptance_criteria"}),
    )
    text.parts |= {
        "goal": [task.goal],
        "decisions": [f"{c.question} {c.answer}" for c in task.choices],
    }
    for name, uses in (
        ("memory_applied", task.memory_applied),
        ("memory_waived", task.memory_waived),
    ):
        for use in uses:
            try:
                note = store.get(use.id)
            except LingxiError as error:
                faults.append(f"{name}: {error}")
            else:  # a task is committed, so only the team's notes are quoted
                rule = f' ("{scrub(note.one_liner)}")' if note.tracked else ""
                text.parts.setdefault(name, []).append(f"{note.id}{rule}: {use.how}")
    if not task.title:
        faults.append("The task needs a `title`.")
    faults += [gap.text for gap in gaps(text) if gap.severity != "low"]
    if task.number is not None and task.number not in taskfile.existing(store.place):
        faults.append(f"There is no task {task.number}. Leave `number` out for a new one.")
    if faults:
        raise LingxiError("\n".join(["Nothing was written. Correct these:", *faults]))
    return task, text
