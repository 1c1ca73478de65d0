"""The commands that the page offers, each ready for a POSIX shell."""

import shlex
from typing import NamedTuple

from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import inbox
from lingxi_hooks.review.inbox import Review
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.question import Question
from lingxi_hooks.text import one_line


class Command(NamedTuple):
    label: str
    line: str


def lingxi(label: str, *arguments: str) -> Command:
    return Command(label, shlex.join(["lingxi", *arguments]))


def change_folder(root: str) -> Command:
    return Command("The commands run in", shlex.join(["cd", root]))


def to_decide(store: Store, note: Note) -> list[Command]:
    reviews = inbox.open_reviews(store, note)
    if note.tracked and not note.overlay.review:  # nothing of it is unpublished
        reviews.remove("publish")
    offered = [_review(note, review, has_a_rival="replace" in reviews) for review in reviews]
    return [*offered, lingxi("Edit", "edit", note.id)]


def to_change(note: Note) -> list[Command]:
    history = lingxi("See its history", "history", note.id)
    if note.state.is_retired:
        return [lingxi("Restore", "restore", note.id), history]
    commands = [lingxi("Edit", "edit", note.id)]
    if note.state in (State.UNSURE, State.WAITING):
        commands.insert(0, _review(note, "keep"))
    if note.overlay.muted:
        commands.append(lingxi("Unmute", "unmute", note.id))
    elif note.state.guards:
        commands.append(lingxi("Mute", "mute", note.id))
    return [*commands, lingxi("Retire", "forget", note.id), history]


def to_answer(question: Question) -> list[Command]:
    options = enumerate(question.options, 1)
    answers = [lingxi(option, "answer", question.id, str(number)) for number, option in options]
    return [*answers, lingxi("Drop the question", "answer", question.id, "--drop")]


def to_remember(line: str) -> Command:
    """The line is redacted before it is quoted, since redacting could take a closing quote."""
    return lingxi("Make it a rule", "remember", "--scope", "local", "--", scrub(one_line(line)))


def _review(note: Note, review: Review, *, has_a_rival: bool = False) -> Command:
    arguments = ["inbox", f"--{review}", note.id]
    match review:
        case "keep":
            return lingxi("Keep both" if has_a_rival else "Keep", *arguments)
        case "publish" if note.evidence:
            return lingxi("Publish, no quotes", *arguments, "--no-quote")
        case "publish":
            return lingxi("Publish", *arguments)
        case "reject" if inbox.outlasts_rejection(note):
            return lingxi("Drop the proposal", *arguments)
        case "reject":
            return lingxi("Reject", *arguments)
        case "block":
            return lingxi("Keep and block", *arguments)
        case "replace":
            return lingxi("Replace the other", *arguments)
