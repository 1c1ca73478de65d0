"""From cases to notes and lessons: the steps that all sources of turns share."""

import time
from abc import ABC, abstractmethod

from lingxi_hooks.learn import adjudicate, group, repeats
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.finding import Case, Finding
from lingxi_hooks.learn.habits import Dossier
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.llm.model import Model
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.logs import Distilled
from lingxi_hooks.state.sightings import Lessons


class Settler(ABC):
    def __init__(
        self, store: Store, conversation: str, provider: str, *, is_backend_chosen: bool
    ) -> None:
        self.store = store
        self.conversation = conversation
        self._provider, self._is_backend_chosen = provider, is_backend_chosen
        self._findings: list[Finding] = []
        self._cases: list[Case] = []

    @abstractmethod
    def _save(self) -> None:
        """Keep the findings and cases, in one write with how far the source has been read."""

    def _catch_up(self) -> None:
        """Cases that had to wait know nothing of the lessons and notes that came meanwhile."""
        if not self._cases:
            return
        self.store.refresh()
        current = group.basis(self.store, Lessons.recover(self.store.place))
        for case in [case for case in self._cases if case.basis not in ("", current)]:
            if case.is_judged:
                case.is_compared = False
            else:
                self._cases.remove(case)
                self._findings += [one for one in case.findings if one not in self._findings]

    def _settle(self, asker: Model, autonomy: str) -> list[Outcome]:
        """Adjudicate the cases that are due, and store what comes of all."""
        outcomes = []
        while self._cases:
            known = Lessons.recover(self.store.place)
            if due := [dossier for dossier in self._dossiers(known) if dossier.is_due]:
                self._adjudicate(asker, _apart(due)[: adjudicate.BATCH])
            dossiers = self._dossiers(known)
            left = [dossier.case for dossier in dossiers if dossier.is_due]
            outcomes += self._write([one for one in dossiers if not one.is_due], known, autonomy)
            self._cases = left
            group.mark_basis(left, self.store, known)
            self._save()
        return outcomes

    def _dossiers(self, known: Lessons) -> list[Dossier]:
        self.store.refresh()
        self._cases.sort(key=lambda case: case.said_at)
        return [
            Dossier.of(case, self.conversation, self._provider, self.store, known)
            for case in self._cases
        ]

    def _adjudicate(self, asker: Model, batch: list[Dossier]) -> None:
        reasons = adjudicate.adjudicate(asker, batch, any_provider=self._is_backend_chosen)
        for dossier, reason in zip(batch, reasons, strict=True):
            if dossier.case.is_judged and reason:
                self._log("skipped", dossier.case.line, reason)
        self._save()

    def _write(self, dossiers: list[Dossier], known: Lessons, autonomy: str) -> list[Outcome]:
        proposals = {
            at: self._proposal(dossier.case, dossier.case.payload)
            for at, dossier in enumerate(dossiers)
            if dossier.case.payload
        }
        taken = submit(self.store, list(proposals.values()), autonomy) if proposals else []
        outcomes = dict(zip(proposals, taken, strict=True))
        for at, outcome in outcomes.items():
            reason = outcome.reason or proposals[at].payload.durability_reason
            self._log(outcome.action, outcome.note.one_liner, reason, outcome.note.id)
        with self.store.writing() as writer:
            for at, dossier in enumerate(dossiers):
                holder = outcomes[at].note if at in outcomes else dossier.holder
                if holder and holder.id in writer.notes:
                    is_merged = at in outcomes and outcomes[at].action == "merged"
                    repeats.record(writer, writer.notes[holder.id], dossier, is_merged=is_merged)
                    dossier.close(known)
                elif not all(finding.is_inferred for finding in dossier.case.findings):
                    dossier.keep_open(known)
        known.save(self.store.place)
        return taken

    def _proposal(self, case: Case, payload: Payload) -> Proposal:
        is_gone = payload.target and payload.target not in self.store.notes
        if is_gone or (case.asks_to_remember and payload.action == "skip_as_not_durable"):
            payload.action, payload.target = "create", ""
        if case.rests_on_reviews:
            return Proposal(
                payload,
                "none",
                said_at=case.said_at,
                doubt=case.doubt,
                by_model=True,
                further_targets=case.further_targets,
            )
        return Proposal(
            payload,
            "asked" if case.asks_to_remember else "heard",
            self.conversation,
            case.said_at or time.time(),
            by_model=True,
            held=case.doubt,
            rewords=case.rewords,
            further_targets=case.further_targets,
            is_compared=case.is_compared,
        )

    def _log(self, outcome: str, rule: str, reason: str, note_id: str = "") -> None:
        Distilled(
            conversation=self.conversation,
            outcome=outcome,
            id=note_id,
            rule=scrub(rule),
            reason=scrub(reason),
        ).log(self.store.place)


def _apart(dossiers: list[Dossier]) -> list[Dossier]:
    """No two that hold the same note: the second must see what the first has made of it."""
    taken: set[str] = set()
    apart = []
    for dossier in dossiers:
        names = dossier.case.notes if dossier.holder else []
        if taken.isdisjoint(names):
            apart.append(dossier)
            taken.update(names)
    return apart
