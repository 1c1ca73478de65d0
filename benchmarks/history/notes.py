"""Each lesson's note, as adjudication and admission make it from the finding."""

import shutil
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.answers import Answers, UnansweredError
from benchmarks.common import scratch_world
from benchmarks.history.findings import findings
from benchmarks.history.source import History, Lesson
from lingxi_hooks.learn.adjudicate import adjudicate
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.finding import Case, Finding
from lingxi_hooks.learn.habits import Dossier
from lingxi_hooks.learn.proposal import Proposal, Trust
from lingxi_hooks.llm.model import Model
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.memory import markdown, notefile
from lingxi_hooks.memory.note import REPEATED, Note, new_id
from lingxi_hooks.memory.store import Store


@dataclass
class LessonNote:
    lesson: Lesson
    text: str
    scope: str = "local"

    def __post_init__(self) -> None:
        note = notefile.parse(self.text)
        self.id, self.rule = note.id, note.one_liner
        self.front: dict[str, Any] = markdown.load_front(markdown.split_front(self.text)[0])
        self.marks = list(filter(None, (note.id, self.front.get("gist"), note.title, self.rule)))

    def exists_in(self, conversation: int) -> bool:
        return conversation > self.lesson.taught_in[-1]

    def is_in(self, output: str) -> bool:
        """The summary has no ids."""
        return any(mark in output for mark in self.marks)

    def for_the_release(self) -> str:
        source, body = markdown.split_front(self.text)
        front = markdown.load_front(source)
        check = front.get("check", {})
        check.pop("require_edit", None)
        if not check.keys() & {"forbid", "require_command"}:
            front.pop("check", None)
        for key in ("gist", "triggers"):
            front.pop(key, None)
        return markdown.dump_front(front) + body


def write_notes(history: History, answers: Answers) -> list[LessonNote]:
    folder = answers.folder / "notes" / history.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    written = []
    with scratch_world() as world:
        asker, store = answers.model(world.place), Store(world.place)
        try:
            found = findings(history, asker)
        except ModelError as error:
            raise SystemExit(f"{answers.last}: {error}") from None
        for lesson in history.lessons:
            if lesson.id not in found:
                continue
            try:
                note = _admitted(lesson, found[lesson.id], asker, store)
            except UnansweredError:
                continue
            except ModelError as error:
                print(f"{history.name} {lesson.id}, {answers.last}: {error}", file=sys.stderr)
                continue
            if note:
                # Ids and times break ties, so they must be the same in every run.
                said = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(found[lesson.id].said_at))
                name = new_id(f"{history.name}/{lesson.id}")
                text = notefile.render(replace(note, id=name, updated_at=said))
                (folder / f"{lesson.id}.md").write_text(text, "utf-8")
                written.append(LessonNote(lesson, text, note.scope))
    return written


def _admitted(lesson: Lesson, finding: Finding, asker: Model, store: Store) -> Note | None:
    case = Case(findings=[finding], line=finding.choice)
    adjudicate(asker, [Dossier(case, "taught", {}, [])])
    if not (payload := case.payload):
        return None
    if lesson.is_habit:
        payload.confidence = REPEATED
    trust: Trust = "asked" if finding.asks_to_remember else "heard"
    (outcome,) = submit(store, [Proposal(payload, trust, "taught", finding.said_at, by_model=True)])
    if outcome.note.path:  # the next lesson may be an earlier one, and must not meet this note
        Path(outcome.note.path).unlink()
    return outcome.note if outcome.action == "created" and outcome.note.active else None
