"""One conversation, from its turns to notes.

Each model answer is saved before the next step, and the last step can be repeated, so a job that is killed
or runs out of budget goes on where it stopped: nothing is lost, paid for twice, or stored twice.
"""

import time
from pathlib import Path

from pydantic import BaseModel

from lingxi_hooks.files import read_state, remove, write_state
from lingxi_hooks.hosts.conversation import Turn
from lingxi_hooks.learn import adjudicate, extract, repeats
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.extract import Extraction, Finding, Witness
from lingxi_hooks.learn.govern import govern
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.llm.model import Model
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.secrets import scrub_all


class Passed(BaseModel):
    finding: Finding
    payload: Payload
    governed: bool = False


class Checkpoint(BaseModel):
    read: list[str] = []
    """The ids of the turns that extraction has seen."""
    findings: list[Finding] = []
    passed: list[Passed] = []
    retracted: list[str] = []
    """The ids of notes from this conversation that the human took back."""


class Job:
    def __init__(self, store: Store, conversation: str) -> None:
        self.store = store
        self.conversation = conversation
        self._path = Path(store.place.at("queue", "jobs", digest(conversation) + ".json"))
        self.state = Checkpoint.model_validate(read_state(self._path))

    def unsent(self, turns: list[Turn]) -> list[list[Turn]]:
        read = set(self.state.read)
        return list(extract.parts([turn for turn in turns if turn.id not in read]))

    def earlier(self) -> dict[str, str]:
        """What this conversation has yielded so far, and may still take back."""
        stored = {
            note.id: note.one_liner
            for note in self.store.notes.values()
            if note.overlay.conversations == [note.overlay.origin] == [self.conversation]
            and note.status == "active"
            and not note.tracked
        }
        pending = [*self.state.findings, *(passed.finding for passed in self.state.passed)]
        return stored | {_key(finding): f"{finding.scene}: {finding.choice}" for finding in pending}

    def run(self, asker: Model, turns: list[Turn], autonomy: str) -> list[Outcome]:
        state = self.state
        for part in self.unsent(turns):
            self._extract(asker, part)
        while state.findings:
            batch = state.findings[: adjudicate.BATCH]
            for finding, result in zip(batch, adjudicate.adjudicate(asker, batch), strict=True):
                if isinstance(result, Payload):
                    state.passed.append(Passed(finding=finding, payload=result))
                else:
                    self._journal("skipped", finding.choice, result)
            del state.findings[: len(batch)]
            self._save()
        self._retract()
        while ungoverned := [passed for passed in state.passed if not passed.governed][
            : adjudicate.BATCH
        ]:
            govern(asker, self.store, [passed.payload for passed in ungoverned])
            for passed in ungoverned:
                passed.governed = True
            self._save()
        return self._write(autonomy)

    def close(self) -> None:
        remove(self._path)

    def _extract(self, asker: Model, turns: list[Turn]) -> None:
        state, earlier, witness = self.state, self.earlier(), Witness(turns)
        answer = asker.ask(extract.request(turns, earlier), Extraction)
        for retraction in answer.retractions:
            if retraction.id in earlier and witness.locate(retraction.evidence) is not None:
                state.findings = [
                    finding for finding in state.findings if _key(finding) != retraction.id
                ]
                state.passed = [
                    passed for passed in state.passed if _key(passed.finding) != retraction.id
                ]
                state.retracted.append(retraction.id)
                self._journal("retracted", earlier[retraction.id], "you took it back")
        for candidate in answer.candidates:
            if finding := witness.verify(candidate):
                state.findings.append(finding)
            else:  # its text is not kept: it may come from anywhere
                self._journal("skipped", "", "the quote is not in what you typed")
        state.read += [turn.id for turn in turns]
        self._save()

    def _retract(self) -> None:
        if self.state.retracted:
            with self.store.writing() as writer:
                for note in filter(None, map(self.store.notes.get, self.state.retracted)):
                    if note.status == "active" and not note.tracked:
                        lifecycle.withdraw(
                            writer, note, self.store.notes, "taken back in its conversation"
                        )

    def _write(self, autonomy: str) -> list[Outcome]:
        if not self.state.passed:
            return []
        self.store.refresh()
        proposals = []
        self.state.passed.sort(key=lambda passed: passed.finding.said_at)
        for passed in self.state.passed:
            payload, finding = passed.payload, passed.finding
            gone = payload.target and payload.target not in self.store.notes
            if gone or (finding.asks_to_remember and payload.action == "skip_as_not_durable"):
                payload.action, payload.target = "create", ""
            proposal = Proposal(
                payload, "asked" if finding.asks_to_remember else "heard", self.conversation
            )
            proposal.said_at, proposal.by_model = finding.said_at or time.time(), True
            proposals.append(proposal)
        outcomes = submit(self.store, proposals, autonomy)
        for outcome, proposal in zip(outcomes, proposals, strict=True):
            reason = outcome.reason or proposal.payload.durability_reason
            self._journal(outcome.action, outcome.note.one_liner, reason, id=outcome.note.id)
        self._record_repeats(outcomes)
        return outcomes

    def _record_repeats(self, outcomes: list[Outcome]) -> None:
        with self.store.writing() as writer:
            for outcome, passed in zip(outcomes, self.state.passed, strict=True):
                note, finding = outcome.note, passed.finding
                first_said_here = note.overlay.origin == self.conversation
                if (
                    outcome.action == "merged"
                    and note.active
                    and not first_said_here
                    and not finding.asks_to_remember
                ):
                    repeats.record(writer, note, self.conversation, finding, passed.payload)

    def _save(self) -> None:
        write_state(self._path, scrub_all(self.state.model_dump()))

    def _journal(self, outcome: str, rule: str, reason: str, **more: str) -> None:
        record = scrub_all({"outcome": outcome, "rule": rule, "reason": reason, **more})
        self.store.place.log("distill-journal", conversation=self.conversation, **record)


def _key(finding: Finding) -> str:
    return "found-" + digest(finding.scene + finding.choice)
