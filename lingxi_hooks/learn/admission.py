"""Every proposed note passes here. What it may do depends on who stands behind it."""

import time
from collections import defaultdict
from dataclasses import replace

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import merging, quotes, steps
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.learn.steps import Step
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import INFERRED, INFERRED_THRICE, REPEATED, STATED, Note
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.text import union, wording

_MOST_CONVERSATIONS = 50
_INFERRED_AT = 3


def submit(store: Store, proposals: list[Proposal], autonomy: str = "local") -> list[Outcome]:
    """Apply the proposals in order. Submitting the same ones again adds no note."""
    with store.writing() as writer:
        _validate(store, proposals)
        admission = _Admission(writer, autonomy)
        taken = [(proposal, admission.take(proposal)) for proposal in proposals]
        _leave_word(store, taken)
    _record_reversals(store, [outcome for proposal, outcome in taken if proposal.is_own_act])
    for _, outcome in taken:
        outcome.note = store.notes.get(outcome.note.id, outcome.note)
    return [outcome for _, outcome in taken]


def _validate(store: Store, proposals: list[Proposal]) -> None:
    faults = []
    for number, proposal in enumerate(proposals, 1):
        try:
            compile_globs(proposal.payload.paths)
            if proposal.payload.target:
                proposal.payload.target = store.get(proposal.payload.target).id
        except LingxiError as error:
            faults.append(f"payload {number}: {error}")
    if faults:
        raise LingxiError("\n".join(["Nothing was written. Correct these:", *faults]))


def _leave_word(store: Store, taken: list[tuple[Proposal, Outcome]]) -> None:
    """For the user, what came without their asking; for the worker, that there is work."""
    with Activity.changing(store.place) as activity:
        for proposal, outcome in taken:
            note = outcome.note
            if outcome.action == "created" and (note.overlay.to_compare or not note.examples):
                activity.work_at = time.time()
            if outcome.action == "created" and proposal.trust != "user":
                activity.add_news([note.id])
            elif outcome.action == "waiting" and note.overlay.review:
                activity.add_news([])


def _record_reversals(store: Store, outcomes: list[Outcome]) -> None:
    """What the user has just reversed is superseded in the files, so that teammates follow."""
    stored = {outcome.note.id: outcome for outcome in outcomes if outcome.action != "skipped"}
    reversals = [
        (stored[rivalry.other], rivalry.note)
        for rivalry in store.rivalries
        if rivalry.relation is Relation.OPPOSITE and rivalry.is_decided and rivalry.other in stored
    ]
    if not reversals:
        return
    with store.writing() as writer:
        for outcome, old_id in reversals:
            new, old = store.get(outcome.note.id), store.get(old_id)
            # In another repository, the old note's id may be that of an unrelated one.
            if new.scope != "personal" or old.scope == "personal":
                lifecycle.supersede(writer, new, [old.id])
                outcome.add_reason(f'it reverses {old.id} ("{old.one_liner}")')


class _Admission:
    def __init__(self, writer: Writer, autonomy: str) -> None:
        self.writer = writer
        self.notes = writer.notes
        self.autonomy = autonomy
        self.by_wording: dict[str, set[str]] = defaultdict(set)
        for note in self.notes.values():
            self.by_wording[wording(note.one_liner)].add(note.id)
        self.raw = [note.id for note in self.notes.values() if note.overlay.verbatim]

    def take(self, proposal: Proposal) -> Outcome:
        payload = proposal.payload
        if payload.check and proposal.by_model:
            payload.check.mode = "warn"
        content = payload.note().content()
        clean = scrub_all(content)
        new = Note(**clean)
        if reason := self._reason_to_skip(proposal, new):
            return Outcome("skipped", new, reason)
        outcome = self._admit(proposal, new)
        if clean != content:
            outcome.add_reason("a secret was redacted")
        if payload.check and proposal.by_model and outcome.action != "skipped":
            self._offer_to_block(outcome.note)
        self.by_wording[wording(outcome.note.one_liner)].add(outcome.note.id)
        return outcome

    def _reason_to_skip(self, proposal: Proposal, new: Note) -> str:
        payload = proposal.payload
        if payload.action == "skip_as_not_durable":
            return payload.durability_reason or "not durable"
        if payload.value_scores and not payload.value_scores.passes and not proposal.explicit:
            return "its value scores are too low"
        if proposal.verbatim and proposal.conversation:
            notes = self.notes.values()
            from_there = [n for n in notes if proposal.conversation in n.overlay.conversations]
            if quotes.is_kept(" ".join(new.evidence), from_there):
                return "the agent has stored it meanwhile"
        return ""

    def _offer_to_block(self, note: Note) -> None:
        if note.active and note.check.get("forbid") and not note.blocks and not note.overlay.review:
            self.writer.annotate(note, review="its check warns; only you can make it block")

    def _admit(self, proposal: Proposal, new: Note) -> Outcome:
        payload, twin = proposal.payload, self._twin(proposal, new)
        target = self.notes.get(payload.target) if payload.action != "create" else None
        if target and payload.action == "supersede" and target is not twin:
            new.supersedes = [target.id, *target.supersedes]
        elif target and proposal.trust != "none":
            outcome = self._restate(proposal, new, target)
            is_users = proposal.trust == "user" and outcome.action != "skipped"
            if twin and is_users and _is_its_own(proposal, twin):
                self._absorb(self.notes[twin.id], outcome.note)
            return outcome
        if known := twin or self._raw_text_of(proposal, new):
            return self._restate(proposal, new, known)
        return self._create(proposal, new)

    def _twin(self, proposal: Proposal, new: Note) -> Note | None:
        """Of the notes in the same words, the one that fits best."""

        def fit(note: Note) -> tuple[bool, bool, bool, bool, bool, str]:
            has_room = steps.has_room(note, proposal, new)
            is_live = note.state is State.LIVE
            return note.active, not note.state.is_retired, has_room, is_live, note.tracked, note.id

        rule = wording(new.one_liner)
        twins = map(self.notes.__getitem__, self.by_wording[rule])
        return max((n for n in twins if wording(n.one_liner) == rule), key=fit, default=None)

    def _raw_text_of(self, proposal: Proposal, new: Note) -> Note | None:
        """The stored raw request that this writes up. From elsewhere, it must quote all of it."""
        for other in map(self.notes.__getitem__, self.raw):
            if not other.overlay.verbatim or other.state.is_retired or proposal.verbatim:
                continue
            request = " ".join(other.evidence)
            if proposal.conversation in other.overlay.conversations:
                if quotes.is_kept(request, [new]):
                    return other
            elif wording(request) in map(wording, new.evidence):
                return other
        return None

    def _absorb(self, twin: Note, kept: Note) -> None:
        """The twin was written a moment ago, and then found to restate a neighbour."""
        keeps_its_check = not twin.check or (twin.check, twin.paths) == (kept.check, kept.paths)
        is_spare = twin.id != kept.id and twin.active and kept.active
        if is_spare and keeps_its_check and not twin.blocks:
            self.writer.change(twin, "merge", f"into {kept.id}", status="superseded")

    def _restate(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        match steps.step_for(proposal, new, known):
            case Step.SKIP:
                return Outcome("skipped", known, _WHY_SKIPPED.get(known.state, "already known"))
            case Step.COUNT:
                return self._count(proposal, new, known)
            case Step.MERGE:
                return self._merge(proposal, new, known)
            case Step.WRITE_UP:
                return self._write_up(proposal, new, known)
            case Step.RESTORE:
                known = lifecycle.restore(self.writer, known, own_act=proposal.is_own_act)
                return self._restate(proposal, new, known)
            case Step.RENEW:
                return self._renew(proposal, new, known)
            case Step.BESIDE:
                return self._beside(proposal, new, known)

    def _create(self, proposal: Proposal, new: Note) -> Outcome:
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
        is_unchecked = proposal.verbatim or proposal.payload.source == "choice"
        new.overlay.to_compare = is_unchecked and bool(self.notes)
        return self._placed(self.writer.add(new, scope, proposal.payload.durability_reason))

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
        outcome = self._create(proposal, new)
        if known.active:
            outcome.add_reason(f"{known.id} ({known.scope}) stays as it is")
        return outcome

    def _renew(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        """The user goes back to a rule that they had reversed or forgotten."""
        if not proposal.stated or proposal.said_at <= known.said_at:
            return Outcome("skipped", known, "it was superseded")
        # A note may supersede another only to sharpen it, so that alone lifts no block.
        newer = [
            other.id
            for other in self.notes.values()
            if known.id in other.supersedes and other.active and not other.blocks
        ]
        new.supersedes = list(dict.fromkeys([*new.supersedes, *newer, known.id]))
        return self._create(proposal, new)

    def _write_up(self, proposal: Proposal, new: Note, known: Note) -> Outcome:
        scope, overlay = proposal.placement(self.autonomy)
        if known.active and (scope == "inbox" or not _is_moved(proposal, known)):
            scope = known.scope
        if known.overlay.said_at or known.active:
            fields = merging.descriptions(known, new) | merging.reach(known, new)
            fields["evidence"] = union(known.evidence, new.evidence)
            fields["examples"] = union(known.publishable().examples, new.examples)
            inherited = lifecycle.guarding(self.notes, known.supersedes)
            fields["supersedes"] = [
                n for n in known.supersedes if self.notes.get(n) not in inherited
            ]
        else:  # nobody stood behind it, so nothing of it may act
            fields = new.content() | merging.descriptions(known, new) | {"supersedes": []}
        fields |= {"source": new.source, "confidence": max(known.confidence, new.confidence)}
        if not known.check:
            fields["recipients"] = fields["recipients"] or new.recipients
        if _is_provisional_wording(known) and (proposal.is_own_act or not known.blocks):
            fields["one_liner"] = new.one_liner
        fields = {name: value for name, value in fields.items() if name not in ("id", "updated_at")}
        note = self.writer.change(known, "replace", f"was: {known.one_liner}", **fields)
        note = self.writer.annotate(
            note,
            conversations=union(known.overlay.conversations, overlay.conversations),
            origin=overlay.origin,
            review=overlay.review,
            destination=overlay.destination,
            verbatim=overlay.verbatim,
            said=note.rule_digest,
            said_at=max(known.overlay.said_at, overlay.said_at),
            own_act=overlay.own_act or (known.is_own_act and known.rule_digest == note.rule_digest),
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
        return self._supersede(proposal, new, Outcome("merged", known, "it restates this note"))

    def _add_evidence(self, proposal: Proposal, new: Note, known: Note, confidence: float) -> Note:
        return lifecycle.extend(
            self.writer,
            known,
            "restated",
            by_user=proposal.trust == "user",
            evidence=new.evidence,
            examples=new.examples,
            confidence=confidence,
            check=None if proposal.trust == "user" else new.check,
        )

    def _amend(self, proposal: Proposal, new: Note, known: Note) -> Note:
        """What the user asks for along with a restatement."""
        fields = merging.descriptions(known, new) | merging.reach(known, new)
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
            for old in guarded if _is_its_own(proposal, note) else []:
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


def _only_the_user_lifts(guarded: list[Note]) -> str:
    return f"it would lift the blocking check of {guarded[0].id}, which only you can do"


def _is_its_own(proposal: Proposal, note: Note) -> bool:
    """Whether the note comes from whoever makes the proposal, and from the same conversation."""
    is_from_there = bool(note.overlay.said_at) and note.overlay.origin == proposal.conversation
    return is_from_there and note.is_own_act == proposal.is_own_act


def _conversations(proposal: Proposal, known: Note) -> list[str]:
    conversations = filter(None, [*known.overlay.conversations, proposal.conversation])
    return list(dict.fromkeys(conversations))[-_MOST_CONVERSATIONS:]


def _is_moved(proposal: Proposal, known: Note) -> bool:
    """A local note goes where the proposal would; any other only where the user names a scope."""
    if known.scope == "local":
        return not known.is_copy or bool(proposal.payload.scope)
    return proposal.trust == "user" and bool(proposal.payload.scope)


def _is_provisional_wording(note: Note) -> bool:
    """False once the user has reworded a raw request in its file."""
    if not note.active:
        return not note.is_own_act or not note.overlay.said_at
    return wording(note.one_liner) in wording(" ".join(note.evidence))
