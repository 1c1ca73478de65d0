"""Every proposed note passes here. What it may do depends on who stands behind it."""

import time
from collections import defaultdict
from dataclasses import replace

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import merging, quotes, steps
from lingxi_hooks.learn.placing import Placer
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.text import wording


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
            elif outcome.is_reworded:
                activity.add_rewording(note.id)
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
                lifted = ", whose check no longer applies" if old.check else ""
                outcome.add_reason(f'it reverses {old.id} ("{old.one_liner}"){lifted}')


def _in_place_of(proposal: Proposal, new: Note, replaced: list[Note]) -> Note:
    """A rewording keeps what the old notes had, and leaves one whose check it could not keep."""
    for old in replaced:
        if proposal.rewords:
            if new.supersedes and merging.joint_check(old.check, new.check) is None:
                continue
            new = replace(new, **merging.reworded(old, new))
        inherited = [] if old.is_only_reviewers else old.supersedes  # they only proposed that
        new.supersedes = list(dict.fromkeys([*new.supersedes, old.id, *inherited]))
    return new


class _Admission:
    def __init__(self, writer: Writer, autonomy: str) -> None:
        self.writer = writer
        self.notes = writer.notes
        self.placer = Placer(writer, autonomy)
        self.by_wording: dict[str, set[str]] = defaultdict(set)
        for note in self.notes.values():
            self.by_wording[wording(note.one_liner)].add(note.id)
        self.raw_by_conversation: dict[str, list[str]] = defaultdict(list)
        self.raw_by_request: dict[str, list[str]] = defaultdict(list)
        for note in self.notes.values():
            if note.overlay.verbatim:
                self.raw_by_request[wording(" ".join(note.evidence))].append(note.id)
                for conversation in note.overlay.conversations:
                    self.raw_by_conversation[conversation].append(note.id)

    def take(self, proposal: Proposal) -> Outcome:
        payload = proposal.payload
        if payload.check and proposal.by_model:
            payload.check.mode = "warn"
        content = payload.note().content()
        if proposal.is_typed:
            self.writer.spare(content)
        clean = content if proposal.is_typed else scrub_all(content)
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
        is_replaced = target and payload.action == "supersede" and target is not twin
        replaced = [target] if target and is_replaced else []
        replaced += filter(None, map(self.notes.get, proposal.further_targets))
        new = _in_place_of(proposal, new, [old for old in replaced if old is not twin])
        if target and not is_replaced and proposal.trust != "none":
            outcome = self.placer.restate(proposal, new, target)
            is_users = proposal.trust == "user" and outcome.action != "skipped"
            if twin and is_users and proposal.made(twin):
                self._absorb(self.notes[twin.id], outcome.note)
            return outcome
        known = twin if is_replaced else twin or self._raw_text_of(proposal, new)
        if known:
            return self.placer.restate(proposal, new, known)
        return self.placer.create(proposal, new)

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
        if proposal.verbatim:
            return None
        names = list(self.raw_by_conversation.get(proposal.conversation, ()))
        for quote in new.evidence:
            names += self.raw_by_request.get(wording(quote), ())
        for other in map(self.notes.__getitem__, names):
            is_raw = other.overlay.verbatim and not other.state.is_retired
            if is_raw and quotes.is_kept(" ".join(other.evidence), [new]):
                return other
        return None

    def _absorb(self, twin: Note, kept: Note) -> None:
        """The twin was written a moment ago, and then found to restate a neighbour."""
        keeps_its_check = not twin.check or (twin.check, twin.paths) == (kept.check, kept.paths)
        is_spare = twin.id != kept.id and twin.active and kept.active
        if is_spare and keeps_its_check and not twin.blocks:
            self.writer.change(twin, "merge", f"into {kept.id}", status="superseded")
