"""A task's file, `.lingxi/tasks/NNN.task.<slug>.md`."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.memory import markdown
from lingxi_hooks.memory.markdown import Section
from lingxi_hooks.place import Place

HEADINGS = {
    "goal": "Goal",
    "scope": "Scope",
    "non_goals": "Non-goals",
    "constraints": "Constraints",
    "acceptance_criteria": "Acceptance criteria",
    "decisions": "Decisions",
    "memory_applied": "Memory applied",
    "memory_waived": "Memory waived",
}
_NAMES = {re.sub(r"\W", "", heading.lower()): name for name, heading in HEADINGS.items()}
NONE = "None."


@dataclass
class TaskText:
    title: str
    parts: dict[str, list[str]] = field(default_factory=dict)
    """The entries under each heading."""

    def __getitem__(self, name: str) -> list[str]:
        return self.parts.get(name, [])


def existing(place: Place) -> dict[int, Path]:
    paths = sorted(Path(place.in_tree(".lingxi", "tasks")).glob("*.task.*.md"))
    numbered = ((path.name.partition(".")[0], path) for path in paths)
    return {
        int(number): Path(place.in_tree(str(path)))
        for number, path in numbered
        if number.isdecimal()
    }


def find(place: Place, name: str) -> Path:
    """A task by number or path; the latest if neither is given."""
    tasks = existing(place)
    if name and not name.isdecimal():
        matching = [path for path in tasks.values() if path.name == Path(name).name]
        return matching[0] if matching else Path(place.in_tree(str(Path(name).absolute())))
    number = int(name) if name else max(tasks, default=0)
    if number not in tasks:
        missing = f"There is no task {name}".strip()
        raise LingxiError(f"{missing}. Make one with the task skill, or `lingxi task`.")
    return tasks[number]


def _name(section: Section) -> str:
    return _NAMES.get(re.sub(r"[\W_\d]", "", section.title.lower()), "")


def read(path: Path) -> TaskText:
    task = TaskText("")
    for section in markdown.split_sections(markdown.split_front(read_text(path))[1]):
        if name := _name(section):
            entries = (re.sub(r"^\[[ xX]\] *", "", entry) for entry in markdown.items(section.body))
            task.parts[name] = [entry for entry in entries if entry != NONE]
        else:
            task.title = task.title or section.title
    return task


def render(task: TaskText, original: str = "") -> str:
    """Sections that people added, and ticks on unchanged criteria, are kept."""
    sections = [Section("", 1, f"# {task.title}", "")]
    for name, heading in HEADINGS.items():
        lines = [markdown.escape(entry) for entry in task[name]]
        if name == "acceptance_criteria":
            lines = [
                f"[x] {line}" if f"[x] {line}" in original else f"[ ] {line}" for line in lines
            ]
        if name != "goal":
            lines = [f"- {line}" for line in lines]
        body = "\n".join(lines)
        if body or name not in ("decisions", "memory_waived"):
            sections.append(Section(heading, 2, f"## {heading}", body or NONE))
    theirs = [section for section in markdown.split_sections(original) if not _name(section)]
    if title := next((section for section in theirs if section.level == 1), None):
        sections[0].body = title.body
    before = [section for section in theirs if not section.level]
    after = [section for section in theirs if section.level and section is not title]
    return markdown.join_sections(before + sections + after)
