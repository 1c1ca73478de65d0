"""The gate: every proposed note passes here, and what it may do depends on who stands behind it."""

from dataclasses import replace
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import INFERRED, INFERRED_THRICE, REPEATED, STATED, Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import TRACKED
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state import news
from lingxi_hooks.state.queue import note_work
from lingxi_hooks.text import union, wording

_MOST_CONVERSATIONS = 50
_INFERRED_AT = 3


def submit(store: Store, proposals: list[Proposal], autonomy: str = "local") -> list[Outcome]:
    """Apply the proposals in order. Submitting the same ones again changes nothing."""
    with store.writing() as writer:
        _validate(store, proposals)
        intake = _Intake(writer, store.notes, autonomy)
        outcomes = [intake.take(proposal) for proposal in proposals]
        unasked = [
            outcome for outcome, p in zip(outcomes, proposals, strict=True) if p.trust != "user"
        ]
        news.add(store.place, [o.note for o in unasked if o.action in ("created", "waiting")])
        if any(outcome.action == "created" and not outcome.note.examples for outcome in outcomes):
            note_work(store.place)
    return outcomes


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


class _Intake:
    def __init__(self, writer: Writer, notes: dict[str, Note], autonomy: str) -> None:
        self.writer = writer
        self.notes = notes
        self.autonomy = autonomy
        ranked = sorted(
            notes.values(), key=lambda note: (note.active, note.status == "active", note.tracked)
        )
        self.by_wording = {wording(note.one_liner): note.id for note in ranked}

    def take(self, proposal: Proposal) -> Outcome:
        payload = proposal.payload
        if payload.check and proposal.by_model:
            payload.check.mode = "warn"
        content = payload.note().public()
        clean = scrub_all(content)
        outcome = self._route(proposal, Note(**clean))
        if clean != content:
            outcome.reason = "; ".join(filter(None, (outcome.reason, "a secret was redacted")))
        if (
            payload.check
            and proposal.by_model
            and outcome.note.active
            and outcome.action != "skipped"
        ):
            outcome.note = self._offer_check(outcome.note)
        if outcome.note.id:
            self.notes[outcome.note.id] = outcome.note
            self.by_wording[wording(outcome.note.one_liner)] = outcome.note.id
        return outcome

    def _offer_check(self, note: Note) -> Note:
        if note.check.get("mode") == "block" or not note.check.get("forbid"):
            return note
        return self.writer.annotate(
            note, review=note.overlay.review or "its check warns; only you can make it block"
        )

    def _route(self, proposal: Proposal, note: Note) -> Outcome:
        payload = proposal.payload
        if payload.action == "skip_as_not_durable":
            return Outcome("skipped", note, payload.durability_reason or "not durable")
        if payload.value_scores and not payload.value_scores.passes and not proposal.explicit:
            return Outcome("skipped", note, "its value scores are too low")
        if proposal.verbatim and proposal.conversation:
            fulfilled = [
                other
                for other in self.notes.values()
                if proposal.conversation in other.overlay.conversations
            ]
            if quotes.is_kept(" ".join(note.evidence), fulfilled):
                return Outcome("skipped", note, "the agent has stored it meanwhile")
        twin = self.notes.get(self.by_wording.get(wording(note.one_liner), ""))
        if twin and proposal.trust == "user" and payload.scope == "personal" and twin.tracked:
            twin = None  # wanted in other repositories too
        target = self.notes.get(payload.target) if payload.action != "create" else None
        if target and payload.action == "supersede" and target is not twin:
            note.supersedes = [target.id, *target.supersedes]
        elif target and proposal.trust != "none":
            if twin and twin is not target and twin.active and proposal.trust == "user":
                # Written a moment ago, then found to restate a neighbour.
                self.notes[twin.id] = self.writer.change(
                    twin, "merge", f"into {target.id}", status="superseded"
                )
            return self._restate(proposal, note, target)
        known = twin or self._raw_text_of(proposal, note)
        return self._restate(proposal, note, known) if known else self._create(proposal, note)

    def _raw_text_of(self, proposal: Proposal, note: Note) -> Note | None:
        """The stored raw request that this note writes up. From elsewhere, it must quote all of it."""
        for other in self.notes.values():
            if other.overlay.verbatim and other.status == "active":
                request = " ".join(other.evidence)
                if proposal.conversation in other.overlay.conversations:
                    if quotes.is_kept(request, [note]):
                        return other
                elif wording(request) in map(wording, note.evidence):
                    return other
        return None

    def _create(self, proposal: Proposal, note: Note) -> Outcome:
        scope, note.overlay = proposal.placement(self.autonomy)
        if proposal.trust == "heard" and not proposal.stated:
            note.confidence = min(note.confidence, INFERRED)
        rivals = (self.notes[name] for name in note.supersedes if name in self.notes)
        later = next(
            (old for old in rivals if old.status == "active" and old.said_at > proposal.said_at),
            None,
        )
        if later and proposal.trust != "user":
            note = replace(
                note, status="superseded", supersedes=[], overlay=replace(note.overlay, review="")
            )
            reason = f"you later said otherwise, in {later.id}"
            return Outcome("skipped", self.writer.add(note, "local", reason), reason)
        note = self.writer.add(note, scope, proposal.payload.durability_reason)
        return self._placed(note)

    def _placed(self, note: Note) -> Outcome:
        if note.scope == "inbox":
            return Outcome("waiting", note, note.overlay.review or "only inferred so far")
        lifecycle.retire(self.writer, note, self.notes, by_user=note.tracked)
        return Outcome("created", note)

    def _restate(self, proposal: Proposal, note: Note, known: Note) -> Outcome:
        """The rule is in the memory already, in some state."""
        if proposal.trust == "none" or (
            proposal.payload.source in ("import", "init") and known.scope != "inbox"
        ):
            return Outcome(
                "skipped",
                known,
                "already known" if known.status == "active" else f"it is {known.status}",
            )
        if known.status == "archived":
            if not proposal.explicit:
                return Outcome("skipped", known, "you rejected or forgot it")
            if proposal.trust != "user":
                return self._revert(proposal, note, known)
            known = lifecycle.restore(self.writer, known, self.notes)
        if known.status == "superseded":
            return self._revert(proposal, note, known)
        provisional = known.scope == "inbox" or (known.overlay.verbatim and not proposal.verbatim)
        if (
            provisional
            and (proposal.stated or proposal.explicit)
            and not (known.tracked and proposal.trust != "user")
        ):
            return self._replace(proposal, note, known)
        return self._merge(proposal, note, known)

    def _revert(self, proposal: Proposal, note: Note, known: Note) -> Outcome:
        """The user goes back to a rule that they had reversed."""
        if not proposal.stated or proposal.said_at <= known.said_at:
            return Outcome("skipped", known, "it was superseded")
        newer = [
            other.id
            for other in self.notes.values()
            if known.id in other.supersedes and other.active
        ]
        note.supersedes = list(dict.fromkeys([*note.supersedes, *newer, known.id]))
        return self._create(proposal, note)

    def _replace(self, proposal: Proposal, note: Note, known: Note) -> Outcome:
        """A better-founded payload takes the place, and the id, of a provisional note."""
        scope, overlay = proposal.placement(self.autonomy)
        if known.active and (
            scope == "inbox" or (known.scope != "local" and not proposal.payload.scope)
        ):
            scope = known.scope
        overlay.conversations = union(known.overlay.conversations, overlay.conversations)
        if known.overlay.said_at:  # a waiting note's quote is only kept if it was ever verified
            note.evidence = union(known.evidence, note.evidence)
        note.supersedes = union(known.supersedes if known.overlay.said_at else [], note.supersedes)
        if known.active:
            note.paths, note.always = note.paths or known.paths, note.always or known.always
            note.check = known.check or note.check
        fields = {
            key: value
            for key, value in note.public().items()
            if key not in ("id", "scope", "path", "updated_at")
        }
        known = self.writer.change(known, "replace", f"was: {known.one_liner}", **fields)
        known = self.writer.annotate(known, **vars(overlay))
        return self._placed(known if scope == known.scope else self.writer.move(known, scope))

    def _merge(self, proposal: Proposal, note: Note, known: Note) -> Outcome:
        payload, heard_in = proposal.payload, known.overlay.conversations
        by_user = proposal.trust == "user" and (
            not known.tracked or payload.scope in (None, *TRACKED)
        )
        is_new = proposal.conversation not in heard_in
        conversations = union(heard_in, [proposal.conversation][: bool(proposal.conversation)])
        confidence = 0.0
        if proposal.stated and is_new:
            confidence = REPEATED if known.confidence >= STATED else STATED
        elif not proposal.stated and len(conversations) >= _INFERRED_AT:
            confidence = INFERRED_THRICE
        if not proposal.stated and known.confidence > INFERRED_THRICE:
            # Going along with an agent that follows a rule is no new evidence for the rule.
            return Outcome("skipped", known, "already known")
        known = lifecycle.extend(
            self.writer, known, "restated", by_user=by_user,
            evidence=note.evidence, examples=note.examples, confidence=confidence,
            check={} if proposal.by_model and known.check else note.check,
        )  # fmt: skip
        facts: dict[str, Any] = {"conversations": conversations[-_MOST_CONVERSATIONS:]}
        facts["said_at"] = max(known.overlay.said_at, proposal.said_at)
        surfaces = (
            confidence == INFERRED_THRICE and known.scope == "inbox" and not known.overlay.review
        )
        if surfaces:
            facts["review"] = f"inferred from {len(conversations)} conversations"
        elif known.tracked and known.overlay.evidence and is_new:
            facts["review"] = (
                "you said it again; your words and the higher confidence are not published yet"
            )
        known = self.writer.annotate(known, **facts)
        if by_user:
            known = self._amend(payload, note, known)
        elif proposal.stated and note.supersedes and not known.tracked:
            known = self._also_supersede(note, known)
        reason = (
            f"it now supersedes {note.supersedes[0]}"
            if note.supersedes
            else "it restates this note"
        )
        return Outcome("waiting" if surfaces else "merged", known, reason)

    def _amend(self, payload: Payload, note: Note, known: Note) -> Note:
        """What the user asks for along with a restatement: paths, `always`, a wider scope."""
        fields = {"paths": union(known.paths, note.paths), "always": known.always or note.always}
        if changed := {
            name: value for name, value in fields.items() if value != getattr(known, name)
        }:
            known = self.writer.change(known, "edit", "restated", **changed)
        wanted = payload.scope or "project"
        if wanted != known.scope and (
            known.scope == "local" or (payload.scope and wanted != "local")
        ):
            known = lifecycle.settle(self.writer, known, wanted, self.notes)
        return self._also_supersede(note, known) if note.supersedes else known

    def _also_supersede(self, note: Note, known: Note) -> Note:
        supersedes = [name for name in union(known.supersedes, note.supersedes) if name != known.id]
        if supersedes != known.supersedes:
            known = self.writer.change(known, "edit", "supersedes more", supersedes=supersedes)
        lifecycle.retire(self.writer, known, self.notes, by_user=known.tracked)
        return known
