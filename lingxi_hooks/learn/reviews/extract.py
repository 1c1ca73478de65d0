"""A model finds what many comments ask for, and code keeps what it finds in their words."""

from pydantic import BaseModel

from lingxi_hooks.hosts.conversation import Turn
from lingxi_hooks.learn import prompts, quotes
from lingxi_hooks.learn.extract import Sighted, Witness
from lingxi_hooks.learn.finding import Finding
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.text import one_line


class QuotedComment(BaseModel):
    number: int
    quote: str


class ReviewLesson(BaseModel):
    line: str
    comments: list[QuotedComment]


class ReviewLessons(BaseModel):
    lessons: list[ReviewLesson]


def request(turns: list[Turn]) -> Request:
    """It names no author."""
    numbers = {turn.id: number for number, turn in enumerate(turns, 1)}
    comments = []
    for number, turn in enumerate(turns, 1):
        shown = {"number": number, "pull_request": turn.pull_request, "file": turn.edited[0]}
        if turn.replies_to:
            shown["replies_to"] = numbers.get(turn.replies_to, 0)
        comments.append(shown | {"human": turn.text})
    return model.request("reviews", prompts.load("reviews"), {"comments": comments}, ReviewLessons)


def findings(asker: model.Model, turns: list[Turn]) -> list[Finding]:
    """One for each lesson and comment. Those of one lesson have the same `choice`."""
    numbered = dict(enumerate(turns, 1))
    found = {}
    for lesson in asker.ask(request(turns), ReviewLessons).lessons:
        for quoted in lesson.comments:
            turn = numbered.get(quoted.number)
            if turn and (finding := _verified(turn, lesson.line, one_line(quoted.quote))):
                found[finding.choice, turn.id] = finding
    return list(found.values())


def _verified(turn: Turn, line: str, quote: str) -> Finding | None:
    if not quotes.holds(quotes.own_words(turn.text), quote):
        return None
    if finding := Witness([turn]).verify_sighting(Sighted(line=line, quote=quote)):
        finding.assistant = f"I changed {turn.edited[0]}."
        finding.author, finding.link = turn.author, turn.link
        finding.pull_request = turn.pull_request
    return finding
