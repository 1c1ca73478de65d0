"""Questions to the user, kept with their options and answers. One file each, so none is lost or overwritten."""

import re
import secrets
import time
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel, Field, ValidationError

from lingxi_hooks import config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_state, remove, write_state
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.payload import Line, Lines, Payload, Required, explain
from lingxi_hooks.memory.resolve import rule_digest
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.posix import Lock
from lingxi_hooks.review import inbox
from lingxi_hooks.search import intents, rank
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state import queue
from lingxi_hooks.text import one_line, wording

_MOST_OPEN, _MOST_KEPT = 100, 2000
_SURE_NOTE = 0.85
_LASTS = re.compile(
    r"(?i)\b(?:always|never(?! mind)|from now on|going forward|as a rule|every time)\b|以后|一律|永远"
)


class Question(BaseModel):
    id: str = Field(default_factory=lambda: "Q-" + secrets.token_hex(3).upper())
    question: Required
    options: Lines = []
    context: Line = ""
    tags: Lines = []
    asked_at: float = Field(default_factory=time.time)
    answer: str = ""
    answered_at: float = 0
    note: str = ""
    """The id of the note that a lasting answer became."""
    about: str = ""
    """For an inbox confirmation: the note's id, and a digest of its wording when asked."""
    posted: str = ""
    refused: list[str] = []
    """The ids of its Matrix message, and of the replies that could not be taken."""

    def shown(self) -> str:
        numbered = (f"{number}. {option}" for number, option in enumerate(self.options, 1))
        return "\n".join(filter(None, [self.question, self.context, *numbered]))

    def decision(self) -> dict[str, Any]:
        return self.model_dump(include={"id", "question", "options", "answer", "note"})


class Questions:
    def __init__(self, place: Place) -> None:
        self.place = place
        self._folder = Path(place.at("questions"))

    def all(self) -> list[Question]:
        states = filter(None, map(read_state, self._folder.glob("*.json")))
        return sorted(map(Question.model_validate, states), key=lambda question: question.asked_at)

    def unanswered(self) -> list[Question]:
        return [question for question in self.all() if not question.answered_at]

    def get(self, name: str) -> Question:
        name = "Q-" + re.sub(r"\W", "", name.upper().removeprefix("Q-"))
        if state := read_state(self._folder / f"{name}.json"):
            return Question.model_validate(state)
        raise LingxiError(f"There is no question {name}. `lingxi answer` lists the open ones.")

    def open(self, **fields: Any) -> Question:
        """Keep a new question, or find the same one still open."""
        try:
            new = Question.model_validate(
                scrub_all({key: value for key, value in fields.items() if value is not None})
            )
        except ValidationError as error:
            raise LingxiError(explain(error, "")) from None
        with self.locked():
            kept = self.all()
            waiting = [old for old in kept if not old.answered_at]
            for old in waiting:
                if (wording(old.question), old.options, old.about) == (
                    wording(new.question),
                    new.options,
                    new.about,
                ):
                    return old
            if len(waiting) >= _MOST_OPEN:
                raise LingxiError(
                    f"{_MOST_OPEN} questions are open already. Answer or drop some with `lingxi answer`."
                )
            for old in [old for old in kept if old.answered_at][:-_MOST_KEPT]:
                self.drop(old)
            self.save(new)
        return new

    def answer(self, name: str, text: str, lasting: bool | None = None) -> Question:
        """Record the user's answer, an option's number or free text. The first answer stands."""
        with self.locked():
            question, text = self.get(name), scrub(one_line(text))[:2000]
            if question.answered_at:
                return question
            if not text:
                raise LingxiError(
                    "The answer is empty. Give an option's number, or your own words."
                )
            lasting = bool(_LASTS.search(text)) if lasting is None else lasting
            if (
                question.options
                and text not in question.options
                and (number := re.match(r"(\d+)(?:\.?$|[.,)] | always)", text))
            ):
                if not 1 <= int(number[1]) <= len(question.options):
                    raise LingxiError(
                        f"There is no option {number[1]}. Give 1 to {len(question.options)}, or words."
                    )
                text = question.options[int(number[1]) - 1] + text.removeprefix(number[1]).rstrip(
                    "."
                )
            question.answer, question.answered_at = text, time.time()
            if question.about:
                self._confirm(question)
            elif lasting:
                question.note = self._remember(question)
            self.save(question)
        queue.hear(self.place, question.id, text, answer=True)
        return question

    def amend(self, name: str, **fields: Any) -> None:
        with self.locked():
            self.save(self.get(name).model_copy(update=fields))

    def like(self, text: str, least: float) -> list[Question]:
        """The answered questions that share at least this part of their terms with the text, newest first."""
        analyzer, found = Analyzer(), []
        asked = set(analyzer.terms(text))
        for old in reversed(self.all()):
            terms = set(analyzer.terms(old.question))
            if (
                old.answered_at
                and not old.about
                and len(asked & terms) >= least * max(len(asked | terms), 1)
            ):
                found.append(old)
        return found

    def locked(self) -> Lock:
        self.place.prepare()
        return Lock(self.place.at("locks", "questions"))

    def save(self, question: Question) -> None:
        write_state(self._folder / f"{question.id}.json", question.model_dump())

    def drop(self, question: Question) -> None:
        remove(self._folder / f"{question.id}.json")

    def _confirm(self, question: Question) -> None:
        store, (note_id, wording_then) = Store(self.place), question.about.split()
        question.answer = question.answer.lower().rstrip(".!")
        if question.answer not in question.options:
            raise LingxiError(f"Answer with one of: {', '.join(question.options)}.")
        if rule_digest(store.get(note_id)) != wording_then:
            raise LingxiError(f"{note_id} was reworded after you were asked. See `lingxi inbox`.")
        if question.answer != "skip":
            inbox.decide(store, note_id, cast(inbox.Decision, question.answer))

    def _remember(self, question: Question) -> str:
        payload = choice(question.question, question.answer, tags=question.tags)
        payload.alternatives = [
            option for option in question.options if not question.answer.startswith(option)
        ]
        proposal = Proposal(payload, "asked", question.id)
        return submit(Store(self.place), [proposal], config.load(self.place).autonomy)[0].note.id


def choice(question: str, answer: str, **fields: Any) -> Payload:
    """An answer as a rule. It keeps its question, without which it may mean nothing."""
    room = max(ONE_LINER_BYTES - len(answer.encode()) - 1, 200)
    rule = f"{question.encode()[:room].decode(errors='ignore')} {answer}".encode()[:ONE_LINER_BYTES]
    told = {
        "scene": question,
        "choice": answer,
        "evidence": answer,
        "examples": [question],
        "source": "choice",
    }
    return Payload.of_words(rule.decode(errors="ignore"), content_type="decision", **told, **fields)


def standing_answers(store: Store, text: str, least: float) -> list[dict[str, Any]]:
    """Earlier answers to like questions, without those whose note was since forgotten or superseded."""
    found = Questions(store.place).like(text, least)
    return [
        old.decision() for old in found if not old.note or store.states.get(old.note) == "live"
    ][:3]


def earlier_decision(store: Store, text: str, options: list[str]) -> dict[str, Any] | None:
    for old in standing_answers(store, text, 1):  # one word may be "staging", or "production"
        if not options or not old["options"] or set(old["options"]) == set(options):
            return old
    best = rank.rank(store.index, " ".join([text, *options]), store.place.root, HOSTS)[:1]
    return intents.describe(best[0].rule) if best and best[0].score >= _SURE_NOTE else None
