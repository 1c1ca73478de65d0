"""Requests to remember that no agent fulfilled. Their raw text is stored, with no model."""

import re

from lingxi_hooks.deliver.authorship import is_the_users
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Outcome, Proposal
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.queue import RememberRequest
from lingxi_hooks.text import one_line, wording

_POINTS_BACK = re.compile(
    r"(?i)^\W*(?:this|that|it)\W*$|\b(?:lessons?|takeaway) (?:from|of|here)\b"
    r"|\bwhat (?:i|we|you) (?:just|said|learn)|\bthe above\b"
    r"|^(?:this|that|the last) (?:\w+ ?){1,3}$|刚才|上面|\[pasted text\]"
)


def store_requests(store: Store) -> list[Outcome]:
    outcomes = []
    for key in RememberRequest.keys(store.place):
        request = RememberRequest.recover(store.place, key)
        if wording(text := one_line(request.text)) and is_the_users(request.submission):
            outcomes += submit(store, [_proposal(text, request.conversation, request.at)])
        RememberRequest.remove(store.place, key)
    return outcomes


def _proposal(text: str, conversation: str, said_at: float) -> Proposal:
    rule = text.encode()[:ONE_LINER_BYTES].decode(errors="ignore")
    payload = Payload.of_words(rule, evidence=text[:4000], decision=text if rule != text else "")
    proposal = Proposal(payload, "asked", conversation, said_at, verbatim=True)
    if rule != text or _POINTS_BACK.search(text):
        proposal.trust = "none"
        proposal.doubt = "you asked to remember this, but it is no rule by itself: edit it"
    return proposal
