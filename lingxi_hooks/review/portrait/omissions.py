"""What is in no note: lessons, what capture skipped, and what keeps it from reading."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass

from lingxi_hooks.config import Config
from lingxi_hooks.place import Place
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.portrait import commands
from lingxi_hooks.review.portrait.commands import Command
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.logs import Distilled
from lingxi_hooks.state.opening import is_marked_as_paused
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.sightings import Lessons, users_own
from lingxi_hooks.text import count

MOST_SKIPPED = 50


@dataclass
class OpenLesson:
    line: str
    asking: Asking
    command: Command


def open_lessons(place: Place) -> list[OpenLesson]:
    """The user's own; the most often asked first, then the latest."""
    known = Lessons.for_display(place)
    lessons = []
    for lesson in map(known.lessons.__getitem__, known.latest_first()):
        if own := users_own(lesson.sightings):
            asking = Asking.from_sightings(own, evidence=[])
            lessons.append(OpenLesson(lesson.line, asking, commands.to_remember(lesson.line)))
    return sorted(lessons, key=lambda lesson: -lesson.asking.conversations)


def skipped(place: Place, hidden: Container[str]) -> list[Distilled]:
    """The latest first, and each once."""
    lines: dict[tuple[str, str], Distilled] = {}
    for line in reversed(Distilled.read(place)):
        if line.outcome == "skipped" and line.id not in hidden:
            lines.setdefault((line.rule, line.reason), line)
    return list(lines.values())[:MOST_SKIPPED]


def skipped_conversations(place: Place) -> list[tuple[str, int]]:
    """How many, for each reason."""
    return Counter(job.why for job in Progress.for_display(place).having("skipped")).most_common()


def blind_spots(place: Place, settings: Config) -> Iterator[tuple[str, Command]]:
    """Why a repeat may have gone uncounted, each with the next step."""
    status = commands.lingxi("See why", "status")
    activity, progress = Activity.for_display(place), Progress.for_display(place)
    if not activity.fired:
        yield "The hooks have never fired here.", commands.lingxi("Set up", "install")
    if is_marked_as_paused(place.state) or is_marked_as_paused(place.home):
        yield "lingxi is paused.", commands.lingxi("Resume", "resume")
    if settings.backend == "none":
        yield "The backend is none, so no conversation is read.", status
    if activity.failure:
        yield f"Learning last failed: {activity.failure}", status
    unread = [*progress.having("waiting"), *progress.having("failed")]
    unread += progress.having("unrecognised")
    if unread:
        yield f"Not read: {count(len(unread), 'conversation')}.", status
