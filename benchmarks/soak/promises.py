"""What the user has been led to expect, and whether the store has each of it exactly once."""

import random
import threading
from collections import Counter
from collections.abc import Iterator

from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.sightings import Lessons
from tests.support.teacher import Lesson, Teacher


class Promises:
    """It makes up the lessons, each with a word of its own, and has the teacher know them."""

    def __init__(self, teacher: Teacher, seed: int = 0) -> None:
        self.teacher = teacher
        self.acknowledged: list[str] = []
        """The rules that a command has said that it stored."""
        self.said: dict[str, list[str]] = {}
        """By quote, the conversations in which it was said."""
        self._chance, self._lock = random.Random(seed), threading.Lock()

    def word(self) -> str:
        return "".join(self._chance.choices("bdfgklmnprtvz", k=9)) + "o"

    def new_rule(self) -> Lesson:
        word = self.word()
        return self._known(Lesson(f"always pin the {word} package", f"Pin the {word} package."))

    def new_request(self) -> Lesson:
        """It is a sighting, and a habit once it is made in a second conversation."""
        word = self.word()
        trigger = {"kind": "command", "pattern": f"^ship {word}", "fires_on": f"ship {word}"}
        return self._known(
            Lesson(
                f"did you lint the {word} module?",
                f"Lint the {word} module before shipping.",
                line=f"Lint the {word} module",
                note={"triggers": [trigger]},
            )
        )

    def _known(self, lesson: Lesson) -> Lesson:
        with self._lock:  # a new dictionary, since the teacher may be reading the old one
            self.teacher.lessons = self.teacher.lessons | {lesson.quote: lesson}
        return lesson

    def was_said(self, lesson: Lesson, conversation: str) -> None:
        self.said.setdefault(lesson.quote, []).append(conversation)

    @property
    def spoken(self) -> list[Lesson]:
        return [lesson for lesson in self._lessons() if not lesson.line]

    @property
    def requests(self) -> list[Lesson]:
        return [lesson for lesson in self._lessons() if lesson.line]

    @property
    def habits(self) -> list[Lesson]:
        return [lesson for lesson in self.requests if len(self.said[lesson.quote]) > 1]

    @property
    def sightings(self) -> list[tuple[str, str]]:
        return [(one.quote, name) for one in self.requests for name in self.said[one.quote]]

    def _lessons(self) -> list[Lesson]:
        return [self.teacher.lessons[quote] for quote in self.said]

    def broken(self, store: Store) -> Iterator[str]:
        active = {note.one_liner for note in store.active()}
        for kind, rules in (
            ("acknowledged rule", self.acknowledged),
            ("spoken rule", [lesson.rule for lesson in self.spoken]),
            ("habit", [lesson.rule for lesson in self.habits]),
        ):
            yield from (f"Lost {kind}: {rule}" for rule in rules if rule not in active)
        stored = Counter(note.one_liner for note in store.notes.values())
        yield from (f"Doubled rule: {rule}" for rule, count in stored.items() if count > 1)
        for lesson in self.requests:
            if len(self.said[lesson.quote]) == 1 and lesson.rule in stored:
                yield f"A rule from one sighting: {lesson.rule}"
        yield from self._broken_sightings(store)

    def _broken_sightings(self, store: Store) -> Iterator[str]:
        holders = [note.overlay for note in store.notes.values()]
        kept = Counter(
            (sighting.quotes[0], sighting.conversation)
            for holder in (*holders, *Lessons.read(store.place).lessons.values())
            for sighting in holder.sightings
        )
        for quote, conversation in self.sightings:
            if (count := kept[quote, conversation]) != 1:
                yield f"{'Doubled' if count else 'Lost'} sighting: {quote} in {conversation}"
