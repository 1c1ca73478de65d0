"""What an agent may do. It cannot approve itself: only words that a hook heard can."""

import os
import re
import time
from typing import Any

from lingxi_hooks import config, hosts
from lingxi_hooks.deliver.authorship import is_the_users
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import quotes
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.memory import lifecycle
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.logs import Heard
from lingxi_hooks.state.queue import RememberRequest
from lingxi_hooks.text import wording

_RECENT_SECONDS = 3600
_MOST_IN_DETAIL = 50
_ASKS_TO_REMEMBER = re.compile(
    r"(?i)^\W*(?:(?:please|and|also|ok)\W+)*remember\b|\bremember this\b|记住|记下"
)


def called_by_agent() -> bool:
    return any(os.environ.get(name) for host in hosts.every() for name in host.agent_variables)


class Testimony:
    """The prompts and answers that the hooks heard, newest first."""

    def __init__(self, place: Place) -> None:
        self.heard = Heard.read(place)[::-1]
        self._stretches = [quotes.own_words(heard.text) for heard in self.heard]
        self._is_the_users: dict[str, bool] = {}

    def counts(self, heard: Heard) -> bool:
        """Whether the user said it. That takes a transcript to tell, so it is asked last."""
        turn = heard.submission.turn_id
        if turn not in self._is_the_users:
            self._is_the_users[turn] = is_the_users(heard.submission)
        return self._is_the_users[turn]

    def opened(self, skill: str, before: Heard | None = None) -> bool:
        """Whether the user invoked this skill a short while ago, or before those words."""
        now = before.at if before else time.time()
        return any(
            self.counts(heard)
            for heard in self.heard
            if heard.skill == skill and (not before or heard.conversation == before.conversation)
            if heard is not before and -1 < now - heard.at < _RECENT_SECONDS
        )

    def replies_in(self, skill: str) -> list[str]:
        """What the user has said in a conversation since they lately invoked the skill there."""
        recent = [heard for heard in self.heard if -1 < time.time() - heard.at < _RECENT_SECONDS]
        for at, opening in enumerate(recent):
            if opening.skill == skill and self.counts(opening):
                since = [one for one in recent[:at] if one.conversation == opening.conversation]
                return [wording(heard.text) for heard in reversed(since) if self.counts(heard)]
        return []

    def source_of(self, quote: str) -> Heard | None:
        for heard, stretches in zip(self.heard, self._stretches, strict=True):
            if not quotes.holds(stretches, quote):
                continue
            # A bare "ok" backs a rule only where it answers a question about one.
            solicited = heard.answer or heard.skill or self.opened("init", heard)
            is_telling = quotes.is_substantial(quote) and not is_chatter(quote)
            if (solicited or is_telling) and self.counts(heard):
                return heard
        return None

    def vouch(self, payload: Payload) -> Proposal:
        found = {quote: heard for quote in payload.evidence if (heard := self.source_of(quote))}
        if not found:
            return Proposal(payload, "none", by_model=True)
        latest = max(found.values(), key=lambda heard: heard.at)
        evidence = list(found)
        if payload.source == "init":  # a bare "yes" confirms a draft, but tells a reader nothing
            evidence = [quote for quote in evidence if not is_chatter(quote)]
        payload = payload.model_copy(update={"evidence": evidence})
        if self._asks_to_remember(latest, payload):
            return Proposal(payload, "user", latest.conversation, latest.at, by_model=True)
        payload.scope = "local"
        return Proposal(payload, "heard", latest.conversation, latest.at, by_model=True)

    def _asks_to_remember(self, heard: Heard, payload: Payload) -> bool:
        if heard.skill == "remember" or (payload.source == "init" and self.opened("init", heard)):
            return True
        return bool(_ASKS_TO_REMEMBER.search(heard.text)) and not re.search("[?？]", heard.text)


def write(store: Store, payloads: list[Payload], *, by_agent: bool) -> list[dict[str, Any]]:
    """Store the payloads. Each result lists neighbours, which the writer may merge or supersede."""
    if by_agent:
        proposals = list(map(Testimony(store.place).vouch, payloads))
    else:
        proposals = [Proposal(payload, "user") for payload in payloads]
    outcomes = submit(store, proposals, config.load(store.place).autonomy)
    active = [outcome.note for outcome in outcomes if outcome.note.id and outcome.note.active]
    for key, request in RememberRequest.read_all(store.place).items():
        if quotes.is_kept(request.text, active):
            RememberRequest.remove(store.place, key)
    in_detail = len(outcomes) <= _MOST_IN_DETAIL
    return [_result(store, outcome, in_detail) for outcome in outcomes]


def _result(store: Store, outcome: Outcome, in_detail: bool) -> dict[str, Any]:
    note, result = outcome.note, outcome.public()
    result["neighbours"] = _neighbours(store, note) if in_detail else []
    if note.check:
        result["check"] = note.check
        result["matches_today"] = matches_today(store.place, note) if in_detail else None
    return result


def _neighbours(store: Store, note: Note) -> list[dict[str, str]]:
    rivals = [other for other, _ in store.rivals_of(note)]
    near = {other.id: other for other in rivals + store.nearest(note) if other.active}
    return [{"id": other.id, "one_liner": scrub(other.one_liner)} for other in near.values()][:3]


def require_leave_to_read(place: Place) -> None:
    """An agent may have past conversations read only on the user's last word in the init skill."""
    if Testimony(place).replies_in("init")[-1:] != ["read"]:  # a "yes" may answer anything
        raise LingxiError(
            "Only the user lets past conversations be read. In the init skill, show them the "
            "estimate, and ask them to reply with the one word `read`."
        )


def has_answered_init(place: Place) -> bool:
    """An answer to the offer to read is none to the habits, which are shown after it."""
    replies = Testimony(place).replies_in("init")
    return bool(replies) and replies[-1] not in ("read", "skip")


def require_review(place: Place, note_ids: list[str], *, is_answered: bool = False) -> bool:
    """An agent may pass on a review only in the inbox skill, or of notes that the user has named.

    Returns whether it is the former. Only then is it taken for the user's own act. With
    `is_answered`, the user has replied to a question about these notes, and need not name them.
    """
    testimony = Testimony(place)
    if testimony.opened("inbox"):
        return True
    if is_answered:
        return False
    recent = [heard for heard in testimony.heard[:5] if time.time() - heard.at < _RECENT_SECONDS]
    said = " ".join(heard.text for heard in recent if testimony.counts(heard)).casefold()
    if not all(name.casefold() in said for name in note_ids):
        advice = "Ask them to use the inbox skill, or `lingxi inbox`."
        raise LingxiError(f"Only the user decides on notes. {advice}")
    return False


def leave_reviewers_to_the_user(place: Place, note: Note) -> None:
    """Raises if an agent is about to adopt what reviewers asked for, without the user's word."""
    if called_by_agent() and note.is_only_reviewers:
        require_review(place, [note.id])


def leave_blocks_to_the_user(notes: list[Note]) -> None:
    """Raises if an agent is about to change a note whose check blocks."""
    if called_by_agent():
        lifecycle.refuse_to_lift(notes)
