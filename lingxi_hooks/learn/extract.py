"""Step 2, for recall: a model proposes candidates, and code keeps those whose quotes it finds."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from lingxi_hooks.hosts.conversation import Turn, clip
from lingxi_hooks.learn import prompts, quotes
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory.note import INFERRED, REPEATED
from lingxi_hooks.memory.payload import ContentType
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.secrets import scrub

PART_CHARACTERS = 48_000


class Candidate(BaseModel):
    scene: str
    content_type: ContentType
    alternatives: list[str] = []
    choice: str
    rationale: str = ""
    evidence: list[str]
    pattern_hint: str = ""
    confidence: float


class Retraction(BaseModel):
    id: str
    evidence: str


class Extraction(BaseModel):
    candidates: list[Candidate]
    retractions: list[Retraction] = []


class Finding(Candidate):
    """A candidate whose evidence code has found."""

    said: list[str]
    said_at: float
    asks_to_remember: bool
    answered: bool
    request: str
    """What the human had asked for before saying this."""
    did_before: list[str] = []
    did_after: list[str] = []


def parts(turns: list[Turn]) -> Iterator[list[Turn]]:
    """The turns, in runs that fit one request."""
    part: list[Turn] = []
    size = 0
    for turn in turns:
        length = len(str(_shown(turn)))
        if part and size + length > PART_CHARACTERS:
            yield part
            part, size = [], 0
        part.append(turn)
        size += length
    if part:
        yield part


def request(turns: list[Turn], earlier: dict[str, str]) -> Request:
    data = {
        "earlier": [{"id": key, "choice": rule} for key, rule in earlier.items()],
        "turns": list(map(_shown, turns)),
    }
    return model.request("extract", prompts.load("extract"), data, Extraction)


def _shown(turn: Turn) -> dict[str, Any]:
    shown = {
        "assistant_before": turn.assistant,
        "files_edited": turn.edited,
        "question": turn.question[:1000],
        "options": [option[:200] for option in turn.options[:10]],
        "asks_to_remember": turn.skill == "remember",
        "human": turn.text,
    }
    return {key: value for key, value in shown.items() if value}


class Witness:
    """Checks quotes against the turns as the model saw them."""

    def __init__(self, turns: list[Turn]) -> None:
        self.turns = turns
        self._stretches = [quotes.own_words(scrub(turn.text)) for turn in turns]

    def locate(self, quote: str) -> int | None:
        """The last turn that holds the quote."""
        for at in reversed(range(len(self._stretches))):
            if quotes.holds(self._stretches[at], quote):
                return at
        return None

    def verify(self, candidate: Candidate) -> Finding | None:
        found: dict[str, int] = {}
        for quote in candidate.evidence[:5]:
            if (at := self.locate(quote)) is not None:
                found[quote] = at
        turns = [self.turns[at] for at in sorted(set(found.values()))]
        stated = any(turn.question for turn in turns) or not all(map(is_chatter, found))
        # A stray "ok" must not carry a candidate whose real quotes were invented.
        if not found or (not stated and len(found) < len(candidate.evidence)):
            return None
        offered = [option for turn in turns for option in turn.options if option not in turn.text]
        earlier = self.turns[: min(found.values())]
        before = [turn.text for turn in earlier if not is_chatter(turn.text)]
        ceiling = REPEATED if stated else INFERRED
        checked: dict[str, Any] = {
            "evidence": list(found),
            "alternatives": offered or candidate.alternatives,
            "confidence": max(min(candidate.confidence, ceiling), 0),
        }
        return Finding(
            **candidate.model_dump() | checked,
            said=[clip(scrub(turn.text), 1500) for turn in turns],
            said_at=turns[-1].at,
            asks_to_remember=any(turn.skill == "remember" for turn in turns),
            answered=any(turn.question for turn in turns),
            request=scrub(before[-1])[:200] if before else "",
            did_before=list(map(scrub, turns[0].did_before)),
            did_after=list(map(scrub, turns[-1].did_after)),
        )
