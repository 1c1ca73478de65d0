"""What code can find wrong with a task."""

import re
from typing import Literal

from pydantic import BaseModel

from lingxi_hooks.memory.taskfile import TaskText
from lingxi_hooks.search.terms import words

Severity = Literal["high", "medium", "low"]

_VAGUE = re.compile(
    r"(?i)\b(?:properly|appropriate(?:ly)?|as (?:needed|expected)|user.friendly|intuitive|robust|"
    r"seamless(?:ly)?|works? (?:well|correctly|fine)|"
    r"(?:is|are|be|feels?|looks?) (?:fast|faster|good|better|nice|clean|reasonable)|"
    r"improved?|gracefully|tbd)\b|尽量|更好|良好|合理"
)
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:etc|and so on|and more|everything|whatever|anything else|tbd)\b|等等"
)


class Gap(BaseModel):
    severity: Severity
    kind: str = ""
    text: str
    note: str = ""


def gaps(task: TaskText) -> list[Gap]:
    found = []

    def add(severity: Severity, kind: str, text: str) -> None:
        found.append(Gap(severity=severity, kind=kind, text=text))

    if len(words(" ".join(task["goal"]))) < 3:
        add("high", "unclear goal", "The `goal` must say what will be true afterwards.")
    if not task["scope"]:
        add("high", "unbounded scope", "The `scope` must list what changes.")
    if not task["non_goals"]:
        add("medium", "unbounded scope", "`non_goals` must name something that is left out.")
    if not task["constraints"]:
        text = "There are no `constraints`. Does nothing have to stay as it is?"
        add("low", "missing constraints", text)
    if not task["acceptance_criteria"]:
        text = "There must be `acceptance_criteria`, each true or false."
        add("high", "untestable criteria", text)
    for entry in task["scope"]:
        if word := _OPEN_ENDED.search(entry):
            text = f'"{entry}": "{word[0]}" leaves the scope open. List it.'
            add("medium", "unbounded scope", text)
    for entry in task["acceptance_criteria"]:
        if (word := _VAGUE.search(entry)) and not re.search(r"\d", entry):
            text = f'"{entry}": "{word[0]}" is no yes or no. Say what to observe.'
            add("high", "untestable criteria", text)
    return found
