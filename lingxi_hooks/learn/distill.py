"""One conversation, from its turns to notes.

Each answer is saved before the next step, and the last step can be repeated. So a job that is
killed, or runs out of budget, goes on where it stopped. Nothing is paid for or stored twice.
"""

import time

from pydantic import BaseModel, ValidationError

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.hosts.conversation import Turn
from lingxi_hooks.learn import adjudicate, extract, repeats
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.extract import Extraction, Finding, Witness
from lingxi_hooks.learn.govern import govern
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.llm.model import Model
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state.logs import Distilled
from lingxi_hooks.state.queue import Checkpoint


class Passed(BaseModel):
    finding: Finding
    payload: Payload
    governed: bool = False


class Job:
    def __init__(self, store: Store, conversation: str) -> None:
        self.store = store
        self.conversation = conversation
        self._key = digest(conversation)
        checkpoint = Checkpoint.read(store.place, self._key)
        self.read_turns, self._retracted = checkpoint.read_turns, checkpoint.retracted
        try:
            self._findings = list(map(Finding.model_validate, checkpoint.findings))
            self._passed = list(map(Passed.model_validate, checkpoint.passed))
        except ValidationError as error:
            path = Checkpoint.location(store.place, self._key)
            raise DamagedError(path, error.errors()[0]["msg"]) from None

    def unsent(self, turns: list[Turn]) -> list[list[Turn]]:
        read = set(self.read_turns)
        return list(extract.parts([turn for turn in turns if turn.id not in read]))

    def earlier(self) -> dict[str, str]:
        """What this conversation has yielded so far, and may still take back."""
        stored = {
            note.id: note.one_liner
            for note in self.store.notes.values()
            if note.overlay.conversations == [note.overlay.origin] == [self.conversation]
            and _can_be_taken_back(note)
        }
        pending = [*self._findings, *(passed.finding for passed in self._passed)]
        return stored | {_key(finding): f"{finding.scene}: {finding.choice}" for finding in pending}

    def run(self, asker: Model, turns: list[Turn], autonomy: str) -> list[Outcome]:
        for part in self.unsent(turns):
            self._extract(asker, part)
        while self._findings:
            self._adjudicate(asker)
        self._retract()
        while not all(passed.governed for passed in self._passed):
            self._govern(asker)
        return self._write(autonomy)

    def close(self) -> None:
        Checkpoint.remove(self.store.place, self._key)

    def _extract(self, asker: Model, turns: list[Turn]) -> None:
        earlier, witness = self.earlier(), Witness(turns)
        answer = asker.ask(extract.request(turns, earlier), Extraction)
        for retraction in answer.retractions:
            name = retraction.id
            if name in earlier and witness.locate(retraction.evidence) is not None:
                self._findings = [finding for finding in self._findings if _key(finding) != name]
                self._passed = [passed for passed in self._passed if _key(passed.finding) != name]
                self._retracted.append(name)
                self._log("retracted", earlier[name], "you took it back")
        for candidate in answer.candidates:
            if finding := witness.verify(candidate):
                self._findings.append(finding)
            else:  # its text is not kept: it may come from anywhere
                self._log("skipped", "", "the quote is not in what you typed")
        self.read_turns += [turn.id for turn in turns]
        self._save()

    def _adjudicate(self, asker: Model) -> None:
        batch = self._findings[: adjudicate.BATCH]
        for finding, result in zip(batch, adjudicate.adjudicate(asker, batch), strict=True):
            if isinstance(result, Payload):
                self._passed.append(Passed(finding=finding, payload=result))
            else:
                self._log("skipped", finding.choice, result)
        del self._findings[: len(batch)]
        self._save()

    def _retract(self) -> None:
        if not self._retracted:
            return
        with self.store.writing() as writer:
            for note in filter(None, map(self.store.notes.get, self._retracted)):
                if _can_be_taken_back(note):
                    lifecycle.withdraw(writer, note, "taken back in its conversation")

    def _govern(self, asker: Model) -> None:
        batch = [passed for passed in self._passed if not passed.governed][: adjudicate.BATCH]
        govern(asker, self.store, [passed.payload for passed in batch])
        for passed in batch:
            passed.governed = True
        self._save()

    def _write(self, autonomy: str) -> list[Outcome]:
        if not self._passed:
            return []
        self.store.refresh()
        self._passed.sort(key=lambda passed: passed.finding.said_at)
        proposals = list(map(self._proposal, self._passed))
        outcomes = submit(self.store, proposals, autonomy)
        for outcome, proposal in zip(outcomes, proposals, strict=True):
            reason = outcome.reason or proposal.payload.durability_reason
            self._log(outcome.action, outcome.note.one_liner, reason, outcome.note.id)
        self._count_repeats(outcomes)
        return outcomes

    def _proposal(self, passed: Passed) -> Proposal:
        payload, finding = passed.payload, passed.finding
        is_gone = payload.target and payload.target not in self.store.notes
        if is_gone or (finding.asks_to_remember and payload.action == "skip_as_not_durable"):
            payload.action, payload.target = "create", ""
        return Proposal(
            payload,
            "asked" if finding.asks_to_remember else "heard",
            self.conversation,
            finding.said_at or time.time(),
            by_model=True,
        )

    def _count_repeats(self, outcomes: list[Outcome]) -> None:
        with self.store.writing() as writer:
            for outcome, passed in zip(outcomes, self._passed, strict=True):
                note = writer.notes.get(outcome.note.id)
                if not note or outcome.action != "merged" or passed.finding.asks_to_remember:
                    continue
                if note.active and note.overlay.origin != self.conversation:
                    repeats.count(writer, note, self.conversation, passed.finding, passed.payload)

    def _save(self) -> None:
        Checkpoint(
            read_turns=self.read_turns,
            findings=[scrub_all(finding.model_dump()) for finding in self._findings],
            passed=[scrub_all(passed.model_dump()) for passed in self._passed],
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


def _can_be_taken_back(note: Note) -> bool:
    return not (note.state.is_retired or note.tracked or note.is_copy or note.blocks)


def _key(finding: Finding) -> str:
    return "found-" + digest(finding.scene + finding.choice)
