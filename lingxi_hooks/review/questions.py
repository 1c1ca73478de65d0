"""Putting questions to the user, and taking their answers."""

import re
import secrets
import time
from contextlib import AbstractContextManager
from typing import Any, cast

from pydantic import BaseModel, ValidationError

from lingxi_hooks import config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.payload import Line, Lines, Payload, Required, explain
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review import inbox
from lingxi_hooks.search import intents, rank
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state.logs import hear
from lingxi_hooks.state.question import Question
from lingxi_hooks.text import one_line, wording

_MOST_OPEN, _MOST_KEPT = 100, 2000
_SURE_NOTE = 0.85
_LASTS = re.compile(
    r"(?i)\b(?:always|never(?! mind)|from now on|going forward|as a rule|every time)\b"
    r"|以后|一律|永远"
)


class _Asked(BaseModel):
    """What an asker gives."""

    question: Required
    options: Lines = []
    context: Line = ""
    tags: Lines = []
    about: str = ""


class Questions:
    def __init__(self, place: Place) -> None:
        self.place = place

    def all(self) -> list[Question]:
        questions = Question.read_all(self.place).values()
        return sorted(questions, key=lambda question: question.asked_at)

    def unanswered(self) -> list[Question]:
        return [question for question in self.all() if not question.answered_at]

    def get(self, name: str) -> Question:
        name = "Q-" + re.sub(r"\W", "", name.upper().removeprefix("Q-"))
        if (question := Question.read(self.place, name)).id:
            return question
        raise LingxiError(f"There is no question {name}. `lingxi answer` lists the open ones.")

    def open(self, **fields: Any) -> Question:
        """Keep a new question, or find the same one still open."""
        given = {key: value for key, value in fields.items() if value is not None}
        try:
            asked = _Asked.model_validate(scrub_all(given))
        except ValidationError as error:
            raise LingxiError(explain(error, "")) from None
        name = "Q-" + secrets.token_hex(3).upper()
        new = Question(id=name, asked_at=time.time(), **asked.model_dump())
        with self._locked():
            kept = self.all()
            waiting = [old for old in kept if not old.answered_at]
            for old in waiting:
                if _substance(old) == _substance(new):
                    return old
            if len(waiting) >= _MOST_OPEN:
                advice = "Answer or drop some with `lingxi answer`."
                raise LingxiError(f"{_MOST_OPEN} questions are open already. {advice}")
            for old in [old for old in kept if old.answered_at][:-_MOST_KEPT]:
                self.drop(old)
            new.save(self.place, new.id)
        return new

    def answer(self, name: str, text: str, lasting: bool | None = None) -> Question:
        """Record the user's answer, an option's number or free text. The first answer stands."""
        with self._locked():
            question, text = self.get(name), scrub(one_line(text))[:2000]
            if question.answered_at:
                return question
            if not text:
                advice = "Give an option's number, or your own words."
                raise LingxiError(f"The answer is empty. {advice}")
            lasting = bool(_LASTS.search(text)) if lasting is None else lasting
            text = _spelled_out(text, question.options)
            question.answer, question.answered_at = text, time.time()
            if question.about:
                self._confirm(question)
            elif lasting:
                question.note = self._remember(question)
            question.save(self.place, question.id)
        hear(self.place, question.id, text, answer=True)
        return question

    def amend(self, name: str, **fields: Any) -> None:
        with self._locked():
            question = self.get(name).replace(**fields)
            question.save(self.place, question.id)

    def like(self, text: str, least: float) -> list[Question]:
        """The answered ones that share this part of their terms with the text, newest first."""
        analyzer, found = Analyzer(), []
        asked = set(analyzer.terms(text))
        for old in reversed(self.all()):
            terms = set(analyzer.terms(old.question))
            is_alike = len(asked & terms) >= least * max(len(asked | terms), 1)
            if is_alike and old.answered_at and not old.about:
                found.append(old)
        return found

    def drop(self, question: Question) -> None:
        Question.remove(self.place, question.id)

    def _locked(self) -> AbstractContextManager[None]:
        self.place.prepare()
        return locked(self.place.lock("questions"))

    def _confirm(self, question: Question) -> None:
        store, (note_id, wording_then) = Store(self.place), question.about.split()
        question.answer = question.answer.lower().rstrip(".!")
        if question.answer not in question.options:
            raise LingxiError(f"Answer with one of: {', '.join(question.options)}.")
        if store.get(note_id).rule_digest != wording_then:
            raise LingxiError(f"{note_id} was reworded after you were asked. See `lingxi inbox`.")
        if question.answer != "skip":
            inbox.decide(store, note_id, cast(inbox.Review, question.answer))

    def _remember(self, question: Question) -> str:
        payload = choice(question.question, question.answer, tags=question.tags)
        payload.alternatives = [
            option for option in question.options if not question.answer.startswith(option)
        ]
        proposal = Proposal(payload, "asked", question.id)
        return submit(Store(self.place), [proposal], config.load(self.place).autonomy)[0].note.id


def _substance(question: Question) -> tuple[str, list[str], str]:
    return wording(question.question), question.options, question.about


def _spelled_out(answer: str, options: list[str]) -> str:
    """The answer with an option's words in place of its number."""
    match = re.match(r"(\d+)(?:\.?$|[.,)] | always)", answer)
    if not match or not options or answer in options:
        return answer
    number = match[1]
    if not 1 <= int(number) <= len(options):
        raise LingxiError(f"There is no option {number}. Give 1 to {len(options)}, or words.")
    return options[int(number) - 1] + answer.removeprefix(number).rstrip(".")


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


def valid_answers(store: Store, text: str, least: float) -> list[dict[str, Any]]:
    """Earlier answers to like questions, without those whose note is no longer in force."""
    in_force = {note.id for note in store.notes.values() if note.state.guards}
    found = Questions(store.place).like(text, least)
    return [old.decision() for old in found if not old.note or old.note in in_force][:3]


def earlier_decision(store: Store, text: str, options: list[str]) -> dict[str, Any] | None:
    for old in valid_answers(store, text, 1):  # one word may be "staging", or "production"
        if not options or not old["options"] or set(old["options"]) == set(options):
            return old
    best = rank.rank(store.index, " ".join([text, *options]), store.place.root, HOSTS)[:1]
    return intents.describe(best[0].rule) if best and best[0].score >= _SURE_NOTE else None
