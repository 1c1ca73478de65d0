"""Carrying out the steps of admission."""

from dataclasses import replace

from lingxi_hooks.learn import merging, steps
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.learn.steps import Step
from lingxi_hooks.memory import exposure, lifecycle
from lingxi_hooks.memory.note import INFERRED, INFERRED_THRICE, REPEATED, STATED, Note
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.secrets import with_secrets
from lingxi_hooks.text import union, wording

_MOST_CONVERSATIONS = 50
_INFERRED_AT = 3


class Placer:
    def __init__(self, writer: Writer, autonomy: str) -> None:
        self.writer = writer
        self.notes = writer.notes
        self.autonomy = autonomy

    def restate(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        match steps.step_for(proposal, new, known):
            case Step.SKIP:
                return Outcome("skipped", known, _why_skipped(known))
            case Step.COUNT:
                return self._count(proposal, new, known)
            case Step.MERGE:
                return self._merge(proposal, new, known)
            case Step.WRITE_UP:
                return self._write_up(proposal, new, known)
            case Step.RESTORE:
                known = lifecycle.restore(self.writer, known, own_act=proposal.is_own_act)
                return self.restate(proposal, new, known)
            case Step.RENEW:
                return self._renew(proposal, new, known)
            case Step.BESIDE:
                return self._beside(proposal, new, known)

    def create(self, proposal: Proposal, new: Note) -> Outcome:
        scope, new.overlay = proposal.placement(self.autonomy)
        if proposal.trust == "heard" and not proposal.stated:
            new.confidence = min(new.confidence, INFERRED)
        if later := self._later_word(proposal, new):
            reason = f"you later said otherwise, in {later.id}"
            new = replace(new, status="superseded", supersedes=[])
            new.overlay.review = ""
            return Outcome("skipped", self.writer.add(new, "local", reason), reason)
        if (guarded := self._out_of_reach(proposal, new.supersedes)) and scope != "inbox":
            new.overlay.review = _only_the_user_lifts(guarded)
            scope, new.overlay.destination = "inbox", scope
        is_raw_answer = proposal.payload.source == "choice" and not proposal.payload.value_scores
        is_unchecked = proposal.verbatim or is_raw_answer or not proposal.is_compared
        new.overlay.to_compare = is_unchecked and bool(self.notes)
        if proposal.payload.value_scores:  # adjudication has been asked for them
            new.overlay.moments_for = new.rule_digest
        is_withheld = proposal.is_typed and not proposal.payload.scope and _holds_a_secret(new)
        if is_withheld:
            scope = "local"
        outcome = self._placed(self.writer.add(new, scope, proposal.payload.durability_reason))
        if is_withheld:
            outcome.add_reason(
                f"kept out of git; `lingxi move {outcome.note.id} project` publishes it"
            )
        return outcome

    def _later_word(self, proposal: Proposal, new: Note) -> Note | None:
        """A note that this would supersede, though the user said it afterwards."""
        if proposal.trust == "user":
            return None
        for old in filter(None, map(self.notes.get, new.supersedes)):
            if not old.state.is_retired and old.said_at > proposal.said_at:
                return old
        return None

    def _out_of_reach(self, proposal: Proposal, ids: list[str]) -> list[Note]:
        return [] if proposal.is_own_act else lifecycle.guarding(self.notes, ids)

    def _placed(self, note: Note) -> Outcome:
        if note.state is State.WAITING:
            return Outcome("waiting", note, note.overlay.review or "only inferred so far")
        lifecycle.retire(self.writer, note)
        return Outcome("created", note)

    def _beside(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        if not proposal.payload.scope and known.active:  # a private rule stays private
            proposal.payload.scope = known.scope  # type: ignore[assignment]
        outcome = self.create(proposal, new)
        if known.active:
            outcome.add_reason(f"{known.id} ({known.scope}) stays as it is")
        return outcome

    def _renew(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        """The user goes back to a rule that they had reversed or forgotten."""
        if not proposal.stated or proposal.said_at <= known.said_at:
            return Outcome("skipped", known, "it was superseded")
        if proposal.is_own_act and not known.is_only_reviewers and merging.fits(known, new):
            new = replace(new, **merging.descriptions(known, new) | merging.reach(known, new))
        # A note may supersede another only to sharpen it, so that alone lifts no block.
        newer = [
            other.id
            for other in self.notes.values()
            if known.id in other.supersedes and other.active and not other.blocks
        ]
        new.supersedes = list(dict.fromkeys([*new.supersedes, *newer, known.id]))
        return self.create(proposal, new)

    def _write_up(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        scope, overlay = proposal.placement(self.autonomy)
        if known.active and (scope == "inbox" or not _is_moved(proposal, known)):
            scope = known.scope
        if known.overlay.said_at or known.active:
            fields = merging.descriptions(known, new) | merging.reach(known, new)
            fields["evidence"] = union(known.evidence, new.evidence)
            fields["examples"] = union(known.publishable().examples, new.examples)
            if proposal.by_model and not (known.active or known.is_own_act):
                fields["check"] = new.check  # the waiting note's may be why it had to wait
            inherited = lifecycle.guarding(self.notes, known.supersedes)
            fields["supersedes"] = [
                n for n in known.supersedes if self.notes.get(n) not in inherited
            ]
        elif known.overlay.rests_on_reviews:  # nothing that others said goes into the user's note
            fields = new.content() | {"evidence": union(known.evidence, new.evidence)}
            fields["supersedes"] = []
        else:  # nobody stood behind it, so nothing of it may act
            fields = new.content() | merging.descriptions(known, new) | {"supersedes": []}
        fields |= {"source": new.source, "confidence": max(known.confidence, new.confidence)}
        if not known.check:
            fields["recipients"] = fields["recipients"] or new.recipients
        if _is_provisional_wording(known) and (proposal.is_own_act or not known.blocks):
            fields["one_liner"] = new.one_liner
            fields["gist"] = new.gist
        fields = {name: value for name, value in fields.items() if name not in ("id", "updated_at")}
        note = self.writer.change(known, "replace", f"was: {known.one_liner}", **fields)
        acted_at = known.acted_at if note.rule_digest == known.rule_digest else 0
        note = self.writer.annotate(
            note,
            conversations=union(known.overlay.conversations, overlay.conversations),
            origin=overlay.origin,
            review=overlay.review,
            destination=overlay.destination,
            verbatim=overlay.verbatim,
            said=note.rule_digest,
            said_at=max(known.overlay.said_at, overlay.said_at),
            acted_at=max(overlay.acted_at, acted_at),
        )
        if scope != note.scope:
            note = self.writer.move(note, scope)
        return self._supersede(proposal, new, self._placed(note))

    def _count(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        if known.confidence > INFERRED_THRICE:
            # Going along with an agent that follows a rule is no new evidence for the rule.
            return Outcome("skipped", known, "already known")
        conversations = _conversations(proposal, known)
        confidence = INFERRED_THRICE if len(conversations) >= _INFERRED_AT else 0
        known = self._add_evidence(proposal, new, known, confidence)
        known = self.writer.annotate(known, conversations=conversations)
        if confidence and known.state is State.WAITING and not known.overlay.review:
            review = f"inferred from {len(conversations)} conversations"
            return Outcome("waiting", self.writer.annotate(known, review=review), review)
        return Outcome("merged", known, "it restates this note")

    def _merge(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        is_new = proposal.conversation not in known.overlay.conversations
        confidence = 0.0
        if proposal.stated and is_new:
            confidence = REPEATED if known.confidence >= STATED else STATED
        rule = known.one_liner
        if proposal.rewords:
            known = self._reword(new, known)
        known = self._add_evidence(proposal, new, known, confidence)
        known = self.writer.annotate(known, conversations=_conversations(proposal, known))
        known = lifecycle.mark_said(
            self.writer, known, proposal.said_at, own_act=proposal.is_own_act
        )
        if proposal.trust == "user":
            known = self._amend(proposal, new, known)
        elif known.tracked and known.overlay.evidence and is_new:
            review = "you said it again; your words and the higher confidence are not published yet"
            known = self.writer.annotate(known, review=review)
        outcome = Outcome("merged", known, "it restates this note")
        if known.one_liner != rule:
            outcome = Outcome("merged", known, f"reworded from: {rule}", is_reworded=True)
        return self._supersede(proposal, new, outcome)

    def _reword(self, new: Note, known: Note) -> Note:
        """A note that the user has made theirs keeps its words, and gains only triggers."""
        if not merging.is_ours_to_reword(known):
            if known.rule_digest != new.rule_digest:
                new.supersedes = []  # its words do not cover the others
            return lifecycle.add_triggers(self.writer, known, new.triggers)
        if not (changed := merging.changed(known, merging.reworded(known, new))):
            return known
        why = f"was: {known.one_liner}" if "one_liner" in changed else "sharpened"
        return self.writer.change(known, "merge", why, **changed)

    def _add_evidence(self, proposal: Proposal, new: Note, known: Note, confidence: float) -> Note:
        return lifecycle.extend(
            self.writer,
            known,
            "restated",
            by_user=proposal.trust == "user",
            evidence=new.evidence,
            examples=new.examples,
            confidence=confidence,
            gist=new.gist if new.rule_digest == known.rule_digest else "",
            triggers=new.triggers,
            check=None if proposal.trust == "user" else new.check,
        )

    def _amend(self, proposal: Proposal, new: Note, known: Note) -> Note:
        """What the user asks for along with a restatement."""
        fields = merging.descriptions(known, new) | merging.reach(known, new)
        if proposal.is_own_act and new.gist:
            fields["gist"] = new.gist
        if changed := merging.changed(known, fields):
            known = self.writer.change(known, "edit", "restated", **changed)
        wanted = proposal.payload.scope or "project"
        if wanted != known.scope and _is_moved(proposal, known):
            known = lifecycle.confirm(self.writer, known, wanted, own_act=proposal.is_own_act)
        return self.writer.keep_copy(known)

    def _supersede(self, proposal: Proposal, new: Note, outcome: Outcome) -> Outcome:
        """A note that was there already takes on what its restatement supersedes."""
        note = outcome.note
        if not new.supersedes or (note.tracked and proposal.trust != "user"):
            return outcome
        if note.state is State.WAITING:
            supersedes = list(dict.fromkeys(note.supersedes + new.supersedes))
            outcome.note = self.writer.change(
                note, "edit", "supersedes more", supersedes=supersedes
            )
            return outcome
        if guarded := self._out_of_reach(proposal, new.supersedes):
            for old in guarded if proposal.made(note) else []:
                # The note is held back, and the inbox puts the two to the user.
                lifecycle.judge_pair(self.writer, note, old, Relation.CONTRADICTION)
            outcome.reason = _only_the_user_lifts(guarded)
            return outcome
        outcome.note = lifecycle.supersede(self.writer, note, new.supersedes)
        outcome.reason = f"it now supersedes {new.supersedes[0]}"
        return outcome


_WHY_SKIPPED = {
    State.SUPERSEDED: "it was superseded",
    State.ARCHIVED: "you rejected or forgot it",
}


def _why_skipped(known: Note) -> str:
    if known.is_only_reviewers and known.state is State.WAITING:
        return "it waits in the inbox already"
    return _WHY_SKIPPED.get(known.state, "already known")


def _only_the_user_lifts(guarded: list[Note]) -> str:
    return f"it would lift the blocking check of {guarded[0].id}, which only you can do"


def _conversations(proposal: Proposal, known: Note) -> list[str]:
    conversations = filter(None, [*known.overlay.conversations, proposal.conversation])
    return list(dict.fromkeys(conversations))[-_MOST_CONVERSATIONS:]


def _is_moved(proposal: Proposal, known: Note) -> bool:
    """A local note goes where the proposal would; any other only where the user names a scope."""
    if not known.tracked and exposure.line_with_a_secret(known):
        return proposal.is_own_act and bool(proposal.payload.scope)
    if known.scope == "local":
        return not known.overlay.tracked_path or bool(proposal.payload.scope)
    return proposal.trust == "user" and bool(proposal.payload.scope)


def _holds_a_secret(note: Note) -> bool:
    return any(with_secrets(note.content()))


def _is_provisional_wording(note: Note) -> bool:
    """False once the user has reworded a raw request in its file."""
    if _holds_a_secret(note):  # whoever writes it up has seen it only redacted
        return False
    if not note.active:
        return not note.is_own_act or not note.overlay.said_at
    return wording(note.one_liner) in wording(" ".join(note.evidence))
