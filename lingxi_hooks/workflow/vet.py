"""Challenging a task before work starts.

Code finds gaps and notes; the agent judges; code gives the verdict.
"""

import re
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.memory import taskfile
from lingxi_hooks.memory.payload import Required, explain
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.taskfile import TaskText
from lingxi_hooks.search import intents, rank
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.workflow.gaps import Gap, Severity, gaps

_MOST_NOTES = 12


class Ruling(BaseModel):
    id: Required
    material: bool
    reason: Required


class Judgment(BaseModel):
    notes: list[Ruling] = []
    findings: list[Gap] = []


def vet(store: Store, name: str = "", judged: Any = None) -> dict[str, Any]:
    path = taskfile.find(store.place, name)
    task = taskfile.read(path)
    try:
        judgment = Judgment.model_validate(judged or {})
    except ValidationError as error:
        raise LingxiError(f"Correct these:\n{explain(error, 'judgment')}") from None
    findings = gaps(task) + judgment.findings
    rulings = {store.get(ruling.id).id: ruling for ruling in judgment.notes}
    for note_id, ruling in rulings.items():
        if ruling.material:
            rule = store.get(note_id).one_liner
            text = f'{note_id} ("{rule}") is neither applied nor waived: {ruling.reason}'
            findings.append(Gap(severity="high", kind="memory", text=text, note=note_id))
    unjudged = [match for match in _unapplied(store, task) if match.rule.id not in rulings]
    for match in rank.choose(store.index, unjudged):
        text = (
            f'{match.rule.id} ("{match.rule.text}") very likely applies. '
            "Apply it, waive it, or judge it."
        )
        findings.append(Gap(severity="medium", kind="memory", text=text, note=match.rule.id))
    findings.sort(key=lambda gap: get_args(Severity).index(gap.severity))
    ready = all(gap.severity == "low" for gap in findings)
    return {
        "task": store.place.relative(str(path)),
        "ready": ready,
        "verdict": "ready" if ready else "not ready",
        "findings": scrub_all([gap.model_dump() for gap in findings]),
        "notes_to_judge": [intents.describe(match.rule) for match in unjudged],
        "content": scrub_all({"title": task.title, **task.parts}),
    }


def _unapplied(store: Store, task: TaskText) -> list[rank.Match]:
    """The relevant notes that the task does not name. Each line is a request of its own."""
    lines = [
        f"{task.title}. {' '.join(task['goal'])}",
        *task["scope"],
        *task["constraints"],
        *task["acceptance_criteria"],
    ]
    uses = " ".join(task["memory_applied"] + task["memory_waived"])
    named = set(re.findall(r"[\w.-]*\w", uses.casefold()))
    found = [
        match
        for line in lines[:60]
        for match in rank.rank(store.index, line, store.place.root, HOSTS)
    ]
    best = {match.rule.id: match for match in sorted(found, key=lambda match: match.score)}
    matches = [match for name, match in best.items() if name.casefold() not in named]
    matches.sort(key=lambda match: -match.score)
    favoured = intents.choose(matches, "vet")
    return (favoured + [match for match in matches if match not in favoured])[:_MOST_NOTES]
