"""One conversation, from its turns to notes.

Each answer is saved before the next step, and the last step can be repeated. So a job that is
killed, or runs out of budget, goes on where it stopped. Nothing is stored twice, and only
grouping is paid for again, if the lessons or notes have changed in between.
"""

from typing import Any

from pydantic import ValidationError

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.learn import extract, group
from lingxi_hooks.learn.extract import Extraction, Witness
from lingxi_hooks.learn.finding import Case, Finding
from lingxi_hooks.learn.proposal import Outcome
from lingxi_hooks.learn.settling import Settler
from lingxi_hooks.llm.model import Model
from lingxi_hooks.llm.providers import Providers
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import digest
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.queue import Checkpoint
from lingxi_hooks.state.sightings import Lessons


class Job(Settler):
    def __init__(self, store: Store, conversation: Conversation, providers: Providers) -> None:
        provider = providers.of(conversation)
        super().__init__(store, conversation.id, provider, is_backend_chosen=providers.is_chosen)
        self._key, self._transcript = digest(conversation.id), conversation.path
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
        self._catch_up()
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

    def _save(self) -> None:
        Checkpoint(
            transcript=self._transcript,
            read_turns=self.read_turns,
            findings=[scrub_all(finding.model_dump()) for finding in self._findings],
            cases=[scrub_all(case.model_dump()) for case in self._cases],
            retracted=self._retracted,
        ).save(self.store.place, self._key)


def _as_case(passed: dict[str, Any]) -> Case:
    kept = {"findings": [passed.get("finding")], "payload": passed.get("payload")}
    steps = {"is_judged": True, "is_compared": passed.get("governed", False)}
    return Case.model_validate({"line": "", **kept, **steps})


def _can_be_taken_back(note: Note) -> bool:
    return not (note.state.is_retired or note.tracked or note.is_copy or note.blocks)


def _key(finding: Finding) -> str:
    return "found-" + digest(finding.scene + finding.choice)
