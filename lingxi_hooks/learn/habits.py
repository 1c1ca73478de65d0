"""A case beside all that was known of it: whether it is worth a note, and what stays of it."""

from dataclasses import dataclass

from lingxi_hooks.learn import merging
from lingxi_hooks.learn.finding import Case
from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.state.sightings import Lesson, Lessons, Sighting, conversations_of, in_order

HABIT_CONVERSATIONS = 2
MOST_SHARPENINGS = 2


@dataclass
class Dossier:
    case: Case
    conversation: str
    lessons: dict[str, Lesson]
    notes: list[Note]

    @classmethod
    def of(cls, case: Case, conversation: str, store: Store, known: Lessons) -> "Dossier":
        """With the lessons and notes as they are now: another job may have changed them."""
        lessons = {key: known.lessons[key] for key in case.lessons if key in known.lessons}
        notes = [store.notes[name] for name in case.notes if name in store.notes]
        return cls(case, conversation, lessons, notes)

    @property
    def sightings(self) -> list[Sighting]:
        """Those that no note holds yet."""
        new = [finding.sighting(self.conversation) for finding in self.case.findings]
        return in_order(*(lesson.sightings for lesson in self.lessons.values()), new)

    @property
    def holder(self) -> Note | None:
        """The note that is about the same thing."""
        return self.notes[0] if self.notes and self.case.bearing != "reverses" else None

    @property
    def conversations(self) -> list[str]:
        held = self.holder.overlay.conversations if self.holder else []
        return list(dict.fromkeys(held + conversations_of(self.sightings)))

    @property
    def is_habit(self) -> bool:
        """Going along with the agent makes none, however often."""
        is_firm = not all(finding.is_inferred for finding in self.case.findings)
        return is_firm and len(self.conversations) >= HABIT_CONVERSATIONS

    @property
    def sharpens(self) -> bool:
        """Whether the user had to repeat an active note, and a better one may yet help."""
        note = self.holder
        if not note or not note.active or not self.case.correction:
            return False
        done = note.overlay.sharpened
        is_new = self.conversation not in (*done, note.overlay.origin)
        return is_new and len(done) < MOST_SHARPENINGS

    @property
    def is_due(self) -> bool:
        """Whether to adjudicate it. What was turned down waits for twice the conversations."""
        if self.case.is_judged:
            return False
        if self.case.candidate or self.sharpens:
            return True
        if note := self.holder:
            return self.is_habit and note.state is State.WAITING and not note.overlay.review
        turned_down = max((lesson.turned_down for lesson in self.lessons.values()), default=0)
        return self.is_habit and len(self.conversations) >= 2 * turned_down

    def aim(self, payload: Payload, *, is_written_up: bool) -> None:
        """Point the case's payload at the notes that it bears on."""
        if not self.notes:
            return
        case, note = self.case, self.notes[0]
        payload.action, payload.target = "merge_into_existing", note.id
        if case.bearing == "reverses":
            payload.action = "supersede"
        elif note.active and case.doubt:  # an active note gains only the quotes
            payload.triggers = payload.check = None
        elif note.active and is_written_up and payload.confidence > INFERRED_THRICE:
            is_amended = case.bearing == "amends"
            case.rewords = is_amended or self.sharpens
            if self.sharpens and not is_amended:
                merging.refuse_a_loss(note, payload)
            is_later_rule = bool(case.candidate) and note.said_at <= case.said_at
            if is_amended and is_later_rule and not merging.is_ours_to_reword(note):
                payload.action = "supersede"  # which the user can undo, and which edits no file

    def keep_open(self, known: Lessons) -> None:
        """Make one lesson of it all. To do so again changes nothing."""
        first = self.case.findings[0]
        key = next(iter(self.case.lessons), digest(f"{self.conversation}{first.choice}"))
        turned_down = [lesson.turned_down for lesson in self.lessons.values()]
        if self.case.is_judged:
            turned_down.append(len(self.conversations))
        had = known.lessons.get(key, Lesson())
        self.close(known)
        known.lessons[key] = Lesson(
            line=self.case.line,
            sightings=in_order(had.sightings, self.sightings),
            turned_down=max(turned_down, default=0),
        )

    def close(self, known: Lessons) -> None:
        for key in self.lessons:
            known.lessons.pop(key, None)
