"""Writes that come from an agent, which cannot approve itself: only words that a hook heard can."""

import os
import re
import time
from typing import Any

from lingxi_hooks import config, hosts
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_log, read_state, remove
from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state import queue

_RECENT_SECONDS = 3600
_ASKS_TO_REMEMBER = re.compile(
    r"(?i)^\W*(?:(?:please|and|also|ok)\W+)*remember\b|\bremember this\b|记住|记下"
)


def called_by_agent() -> bool:
    return any(os.environ.get(name) for host in hosts.every() for name in host.agent_variables)


class Heard:
    """The prompts and answers that the hooks recorded, newest first."""

    def __init__(self, place: Place) -> None:
        self.records = read_log(place.at("heard.jsonl"))[::-1]
        self._stretches = [quotes.own_words(record["text"]) for record in self.records]

    def opened(self, skill: str, before: dict[str, Any] | None = None) -> bool:
        """Whether the user invoked this skill a short while ago; or shortly before a record, in its conversation."""
        now = before["at"] if before else time.time()
        return any(
            record["skill"] == skill
            and (not before or record["conversation"] == before["conversation"])
            for record in self.records
            if record is not before and -1 < now - record["at"] < _RECENT_SECONDS
        )

    def source_of(self, quote: str) -> dict[str, Any] | None:
        for record, stretches in zip(self.records, self._stretches, strict=True):
            if not quotes.holds(stretches, quote):
                continue
            # A bare "ok" backs a rule only where it answers a question about one.
            solicited = record["answer"] or record["skill"] or self.opened("init", record)
            if solicited or (quotes.is_substantial(quote) and not is_chatter(quote)):
                return record
        return None

    def vouch(self, payload: Payload) -> Proposal:
        found = {quote: record for quote in payload.evidence if (record := self.source_of(quote))}
        if not found:
            return Proposal(payload, "none", by_model=True)
        record = max(found.values(), key=lambda record: record["at"])
        asked = (
            record["skill"] == "remember"
            or (_ASKS_TO_REMEMBER.search(record["text"]) and not re.search("[?？]", record["text"]))
            or (payload.source == "init" and self.opened("init", record))
        )
        if (
            payload.source == "init"
        ):  # a bare "yes" confirms a draft, but tells a later reader nothing
            found = {quote: record for quote, record in found.items() if not is_chatter(quote)}
        payload = payload.model_copy(
            update={"evidence": list(found), "scope": payload.scope if asked else "local"}
        )
        return Proposal(
            payload,
            "user" if asked else "heard",
            record["conversation"],
            record["at"],
            by_model=True,
        )


def write(store: Store, payloads: list[Payload], *, by_agent: bool) -> list[dict[str, Any]]:
    """Store the payloads. Each result lists near neighbours, so that the writer can merge or supersede."""
    if by_agent:
        proposals = list(map(Heard(store.place).vouch, payloads))
    else:
        proposals = [Proposal(payload, "user") for payload in payloads]
    outcomes = submit(store, proposals, config.load(store.place).autonomy)
    for path in queue.requests(store.place):
        if quotes.is_kept(
            read_state(path).get("text", ""), [o.note for o in outcomes if o.note.active]
        ):
            remove(path)
    results = []
    for outcome in outcomes:
        near = store.nearest(outcome.note) if len(outcomes) <= 50 else []
        neighbours = [
            {"id": note.id, "one_liner": scrub(note.one_liner)} for note in near if note.active
        ]
        results.append(outcome.public() | {"neighbours": neighbours[:3]})
        if outcome.note.check:
            results[-1] |= {
                "check": outcome.note.check,
                "matches_today": matches_today(store.place, outcome.note),
            }
    return results


def require_review(place: Place, note_ids: list[str]) -> None:
    """An agent may pass on decisions about notes only while the user is reviewing them."""
    heard = Heard(place)
    said = " ".join(
        record["text"]
        for record in heard.records[:5]
        if time.time() - record["at"] < _RECENT_SECONDS
    )
    if not (heard.opened("inbox") or all(name.casefold() in said.casefold() for name in note_ids)):
        raise LingxiError(
            "Only the user decides on notes. Ask them to use the inbox skill, or `lingxi inbox`."
        )
