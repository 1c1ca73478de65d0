"""One conversation, from its turns to notes.

Each answer is saved before the next step, and the last step can be repeated. So a job that is
killed, or runs out of budget, goes on where it stopped. Nothing is paid for or stored twice.
"""

import time
from typing import Any

from pydantic import ValidationError

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.learn import adjudicate, extract, group, repeats
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.extract import Extraction, Witness
from lingxi_hooks.learn.finding import Case, Finding
from lingxi_hooks.learn.habits import Dossier
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.llm.model import Model
from lingxi_hooks.llm.providers import Providers
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state.logs import Distilled
from lingxi_hooks.state.queue import Checkpoint
from lingxi_hooks.state.sightings import Lessons


class Job:
    def __init__(self, store: Store, conversation: Conversation, providers: Providers) -> None:
        self.store = store
        self.conversation = conversation.id
        self._provider, self._is_backend_chosen = providers.of(conversation), providers.is_chosen
        self._key = digest(conversation.id)
        checkpoint = Checkpoint.read(store.place, self._key)
        self.read_turns, self._retracted = checkpoint.read_turns, checkpoint.retracted
        try:
            self._findings = list(map(Finding.model_validate, checkpoint.findings))
            self._cases = list(map(Case.model_validate, checkpoint.cases))
            self._cases += map(_as_case, checkpoint.passed)
        except ValidationError as error:
            path = Checkpoint.location(store.place, self._key)
            raise DamagedError(path, error.errors()[0]["msg"]) from None

    @property
    def is_open(self) -> bool:
        """Whether it has sightings that wait for the conversation's end."""
        return bool(self._findings)

    def unsent(self, turns: list[Turn]) -> list[list[Turn]]:
        read = set(self.read_turns)
        return list(extract.parts([turn for turn in turns if turn.id not in read]))

    def earlier(self) -> dict[str, str]:
        """What this conversation has yielded so far, and may still take back."""
        stored = {
            note.id: note.one_liner
            for note in sorted(self.store.notes.values(), key=lambda note: note.one_liner)
            if note.overlay.origin == self.conversation and _can_be_taken_back(note)
        }
        pending = self._findings + [finding for case in self._cases for finding in case.findings]
        return stored | {_key(f): f"{f.scene}: {f.choice}" for f in pending if f.is_candidate}

    def run(
        self, asker: Model, turns: list[Turn], autonomy: str, *, goes_on: bool = False
    ) -> list[Outcome]:
        """While the conversation `goes_on`, only a candidate is worth the further calls."""
        for part in self.unsent(turns):
            self._extract(asker, part)
        self._retract()
        outcomes = self._settle(asker, autonomy)
        if not goes_on or any(finding.is_candidate for finding in self._findings):
            while self._findings:
                self._group(asker)
                outcomes += self._settle(asker, autonomy)
        return outcomes

    def close(self) -> None:
        Checkpoint.remove(self.store.place, self._key)

    def _extract(self, asker: Model, turns: list[Turn]) -> None:
        earlier, witness = self.earlier(), Witness(turns)
        answer = asker.ask(extract.request(turns, list(earlier.values())), Extraction)
        names = {str(number): name for number, name in enumerate(earlier, 1)}
        for retraction in answer.retractions:
            name = names.get(retraction.id)
            if name and witness.locate(retraction.evidence) is not None:
                self._findings = [finding for finding in self._findings if _key(finding) != name]
                self._cases = [case for case in self._cases if name not in map(_key, case.findings)]
                self._retracted.append(name)
                self._log("retracted", earlier[name], "you took it back")
        for candidate in answer.candidates:
            if finding := witness.verify(candidate):
                self._findings.append(finding)
            else:  # its text is not kept: it may come from anywhere
                self._log("skipped", "", "the quote is not in what you typed")
        sightings = answer.sightings[: group.BATCH]
        self._findings += filter(None, map(witness.verify_sighting, sightings))
        self.read_turns += [turn.id for turn in turns]
        self._save()

    def _retract(self) -> None:
        if not self._retracted:
            return
        with self.store.writing() as writer:
            for note in filter(None, map(self.store.notes.get, self._retracted)):
                if _can_be_taken_back(note):
                    lifecycle.withdraw(writer, note, "taken back in its conversation")
        self._retracted = []
        self._save()

    def _group(self, asker: Model) -> None:
        batch = self._findings[: group.BATCH]
        self.store.refresh()
        self._cases = group.group(asker, self.store, Lessons.recover(self.store.place), batch)
        del self._findings[: len(batch)]
        self._save()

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
                    repeats.record(writer, writer.notes[holder.id], dossier)
                    dossier.close(known)
                elif not all(finding.is_inferred for finding in dossier.case.findings):
                    dossier.keep_open(known)
        known.save(self.store.place)
        return taken

    def _proposal(self, case: Case, payload: Payload) -> Proposal:
        is_gone = payload.target and payload.target not in self.store.notes
        if is_gone or (case.asks_to_remember and payload.action == "skip_as_not_durable"):
            payload.action, payload.target = "create", ""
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

    def _save(self) -> None:
        Checkpoint(
            read_turns=self.read_turns,
            findings=[scrub_all(finding.model_dump()) for finding in self._findings],
            cases=[scrub_all(case.model_dump()) for case in self._cases],
            retracted=self._retracted,
        ).save(self.store.place, self._key)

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


def _as_case(passed: dict[str, Any]) -> Case:
    kept = {"findings": [passed.get("finding")], "payload": passed.get("payload")}
    steps = {"is_judged": True, "is_compared": passed.get("governed", False)}
    return Case.model_validate({"line": "", **kept, **steps})


def _can_be_taken_back(note: Note) -> bool:
    return not (note.state.is_retired or note.tracked or note.is_copy or note.blocks)


def _key(finding: Finding) -> str:
    return "found-" + digest(finding.scene + finding.choice)
