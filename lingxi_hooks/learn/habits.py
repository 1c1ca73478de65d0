"""A case beside all that was known of it: whether it is worth a note, and what stays of it.

A case is judged by the user's own words, as if no review had been read. Only where those are too
few do review comments count, and all that can then come of it is a new note in the inbox.
"""

from dataclasses import dataclass

from lingxi_hooks.learn import merging
from lingxi_hooks.learn.finding import Case
from lingxi_hooks.memory.note import INFERRED_THRICE, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.state.sightings import (
    Lesson,
    Lessons,
    Sighting,
    conversations_of,
    from_reviews,
    in_order,
    users_own,
)

HABIT_CONVERSATIONS = 2
MOST_SHARPENINGS = 2


@dataclass
class Dossier:
    case: Case
    conversation: str
    lessons: dict[str, Lesson]
    notes: list[Note]
    provider: str = ""
    """Who held the conversation."""
    counts_reviews: bool = False

    @classmethod
    def of(
        cls, case: Case, conversation: str, provider: str, store: Store, known: Lessons
    ) -> "Dossier":
        """With the lessons and notes as they are now: another job may have changed them."""
        lessons = {key: known.lessons[key] for key in case.lessons if key in known.lessons}
        notes = [store.notes[name] for name in case.notes if name in store.notes]
        dossier = cls(case, conversation, lessons, notes, provider)
        if case.is_judged:
            dossier.counts_reviews = case.rests_on_reviews
        elif from_reviews(dossier.all_sightings):
            dossier.counts_reviews = not (case.own and dossier.is_due)
        return dossier

    @property
    def line(self) -> str:
        """The case's line sums up reviewers' words too, so it is of no use where they are out."""
        is_in_a_note = any(note.is_only_reviewers for note in self.notes)
        if self.counts_reviews or not (is_in_a_note or from_reviews(self.all_sightings)):
            return self.case.line
        return self.case.findings[-1].choice

    @property
    def sightings(self) -> list[Sighting]:
        """Those that it is judged by."""
        return self.all_sightings if self.counts_reviews else users_own(self.all_sightings)

    @property
    def all_sightings(self) -> list[Sighting]:
        """Those that no note holds yet."""
        new = [found.sighting(self.conversation, self.provider) for found in self.case.findings]
        return in_order(*(lesson.sightings for lesson in self.lessons.values()), new)

    def sightings_for(self, *, any_provider: bool) -> list[Sighting]:
        """Those that the model may be shown."""
        return [one for one in self.sightings if any_provider or one.provider == self.provider]

    @property
    def holder(self) -> Note | None:
        """The note that is about the same thing."""
        if not self.notes or self.case.bearing == "reverses" or self.reviewers_amend:
            return None
        return self.notes[0]

    @property
    def reviewers_amend(self) -> bool:
        """Whether they go beyond an active note. That is a lesson of its own."""
        is_theirs = self.case.bearing == "amends" and not self.case.own
        return is_theirs and any(note.active for note in self.notes)

    @property
    def conversations(self) -> list[str]:
        """Against a rule, only those count that came after the user last stated it."""
        if self.holder:
            held = self.holder.overlay.conversations
            return list(dict.fromkeys(held + conversations_of(self.sightings)))
        since = max((note.overlay.said_at for note in self.notes), default=0)
        return conversations_of([one for one in self.sightings if one.at >= since])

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
    def amends(self) -> bool:
        """Whether the user's own words go beyond a note whose wording is still ours."""
        note, case = self.holder, self.case
        if not note or not note.active or case.bearing != "amends":
            return False
        is_said = any(finding.evidence and not finding.is_inferred for finding in case.own)
        return is_said and merging.is_ours_to_reword(note)

    @property
    def is_due(self) -> bool:
        """Whether to adjudicate it. What was turned down waits for twice the conversations."""
        if self.case.is_judged:
            return False
        if self.counts_reviews:
            turned_down = (lesson.turned_down_with_reviews for lesson in self.lessons.values())
            return not self.holder and self._has_doubled(max(turned_down, default=0))
        if self.case.candidate or self.sharpens or self.amends:
            return True
        if note := self.holder:
            lacks_the_user = not note.overlay.review or note.overlay.rests_on_reviews
            return self.is_habit and note.state is State.WAITING and lacks_the_user
        turned_down = (lesson.turned_down for lesson in self.lessons.values())
        return self._has_doubled(max(turned_down, default=0))

    def _has_doubled(self, turned_down: int) -> bool:
        return self.is_habit and len(self.conversations) >= 2 * turned_down

    def aim(self, payload: Payload, *, is_written_up: bool) -> None:
        """Point the case's payload at the notes that it bears on, and say what it may change."""
        if not self.notes:
            return
        case, note = self.case, self.notes[0]
        payload.action, payload.target = "merge_into_existing", note.id
        if case.bearing == "reverses" or self.reviewers_amend:
            payload.action, case.further_targets = "supersede", case.notes[1:]
        elif not note.active:
            return
        elif case.doubt and case.bearing == "amends" and case.candidate:
            payload.action = "supersede"  # once the user has agreed
        elif case.doubt:  # the note gains only the quotes
            payload.triggers = payload.check = None
        elif is_written_up and payload.confidence > INFERRED_THRICE:
            self._rework(note, payload)

    def _rework(self, note: Note, payload: Payload) -> None:
        case = self.case
        case.rewords = case.bearing == "amends" or self.sharpens
        if not payload.evidence:  # a paste may give a note a moment, and nothing else
            merging.keep_the_rule(note, payload)
            payload.check = None
        elif case.bearing == "amends":
            case.further_targets = [n.id for n in self.notes[1:] if self._may_replace(n)]
            if self._may_replace(note) and not merging.is_ours_to_reword(note):
                payload.action = "supersede"  # which the user can undo, and which edits no file
        elif self.sharpens and merging.loses_the_rule(note, payload):
            merging.keep_the_rule(note, payload)

    def _may_replace(self, note: Note) -> bool:
        """A note that the user has made theirs gives way only to a rule that they state later."""
        is_later_rule = bool(self.case.candidate) and note.said_at <= self.case.said_at
        return is_later_rule or merging.is_ours_to_reword(note)

    def keep_open(self, known: Lessons) -> None:
        """Make one lesson of it all. To do so again changes nothing."""
        first = self.case.findings[0]
        place = first.link or self.conversation
        key = next(iter(self.case.lessons), digest(f"{place}{first.choice}"))
        turned_down = [lesson.turned_down for lesson in self.lessons.values()]
        with_reviews = [lesson.turned_down_with_reviews for lesson in self.lessons.values()]
        if self.case.is_judged:
            (with_reviews if self.counts_reviews else turned_down).append(len(self.conversations))
        had = known.lessons.get(key, Lesson())
        self.close(known)
        known.lessons[key] = Lesson(
            line=self.case.line,
            sightings=in_order(had.sightings, self.all_sightings),
            turned_down=max(turned_down, default=0),
            turned_down_with_reviews=max(turned_down + with_reviews, default=0),
        )

    def close(self, known: Lessons) -> None:
        for key in self.lessons:
            known.lessons.pop(key, None)
