"""Step 2, for recall: a model proposes, and code keeps what it finds in the human's words."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from lingxi_hooks.hosts.conversation import Turn, clip
from lingxi_hooks.hosts.prompts import PASTE
from lingxi_hooks.learn import prompts, quotes
from lingxi_hooks.learn.finding import Finding
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import Request
from lingxi_hooks.memory.note import INFERRED, REPEATED, STATED
from lingxi_hooks.search.turn import is_chatter, sounds_like_a_rule
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line, wording

PART_CHARACTERS = 48_000
_LINE_CHARACTERS, _QUOTE_CHARACTERS = 200, 400
_CONTEXT_CHARACTERS, _PROPOSAL_CHARACTERS = 240, 600
_TERSE_CHARACTERS = 30


class Candidate(BaseModel):
    scene: str
    alternatives: list[str] = []
    choice: str
    rationale: str = ""
    evidence: list[str]
    asks_to_remember: bool = False
    confidence: float


class Sighted(BaseModel):
    line: str
    quote: str
    correction: bool = True


class Retraction(BaseModel):
    id: str
    evidence: str


class Extraction(BaseModel):
    candidates: list[Candidate]
    sightings: list[Sighted] = []
    retractions: list[Retraction] = []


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


def request(turns: list[Turn], earlier: list[str]) -> Request:
    """`earlier` has the rules that this conversation has yielded. Their ids count from 1."""
    data = {
        "earlier": [{"id": str(n), "choice": rule} for n, rule in enumerate(earlier, 1)],
        "turns": list(map(_shown, turns)),
    }
    return model.request("extract", prompts.load("extract"), data, Extraction)


def _shown(turn: Turn) -> dict[str, Any]:
    shown = {
        "assistant_before": _context(turn),
        "files_edited": [path.rpartition("/")[2] for path in turn.edited[:6]],
        "question": turn.question[:1000],
        "options": [option[:200] for option in turn.options[:10]],
        "asks_to_remember": turn.skill == "remember",
        "human": _with_pastes_named(turn),
        "assistant_after": turn.reply if PASTE in turn.text else "",
    }
    return {key: value for key, value in shown.items() if value}


def _context(turn: Turn) -> str:
    """The less a turn says by itself, the more of what it answers."""
    if turn.skill == "remember" or sounds_like_a_rule(turn.text):
        return turn.assistant
    if len(turn.text) <= _TERSE_CHARACTERS:
        return clip(turn.assistant, _PROPOSAL_CHARACTERS)
    return clip(turn.assistant, _CONTEXT_CHARACTERS)


def _with_pastes_named(turn: Turn) -> str:
    """So that a sighting can say which one it means."""
    return turn.text.replace(PASTE, f"{PASTE[:-1]} {turn.id[:4]}]")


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
        answered = any(turn.question for turn in turns)
        stated = answered or not all(map(is_chatter, found))
        # A stray "ok" must not carry a candidate whose real quotes were invented.
        if not found or (not stated and len(found) < len(candidate.evidence)):
            return None
        offered = [option for turn in turns for option in turn.options if option not in turn.text]
        by_the_skill = any(turn.skill == "remember" for turn in turns)
        return Finding(
            scene=candidate.scene,
            choice=candidate.choice,
            rationale=candidate.rationale,
            alternatives=candidate.alternatives or offered,
            evidence=list(found),
            confidence=max(min(candidate.confidence, REPEATED if stated else INFERRED), 0),
            asks_to_remember=by_the_skill or (candidate.asks_to_remember and stated),
            answered=answered,
            **self._circumstances(sorted(set(found.values()))),
        )

    def verify_sighting(self, sighted: Sighted) -> Finding | None:
        """To paste a failure is the human's act, so it counts. Its text is no evidence."""
        at, evidence = self.locate(sighted.quote), [sighted.quote[:_QUOTE_CHARACTERS]]
        if at is None:
            at, evidence = self._locate_paste(sighted.quote), []
        line = one_line(sighted.line)[:_LINE_CHARACTERS]
        if at is None or not wording(line) or any(map(is_chatter, evidence)):
            return None
        return Finding(
            scene=line,
            choice=line,
            evidence=evidence,
            confidence=STATED,
            is_candidate=False,
            is_correction=sighted.correction,
            **self._circumstances([at]),
        )

    def _locate_paste(self, quote: str) -> int | None:
        for at, turn in reversed(list(enumerate(self.turns))):
            if quotes.holds([wording(scrub(_with_pastes_named(turn)))], quote):
                return at
        return None

    def _circumstances(self, places: list[int]) -> dict[str, Any]:
        turns = [self.turns[at] for at in places]
        before = [turn.text for turn in self.turns[: places[0]] if not is_chatter(turn.text)]
        return {
            "said": [clip(scrub(turn.text), 1500) for turn in turns],
            "said_at": turns[-1].at,
            "turn": turns[-1].id,
            "assistant": scrub(f"{turns[-1].assistant}\n{turns[-1].question[:1000]}".strip()),
            "request": scrub(before[-1])[:200] if before else "",
            "did_before": list(map(scrub, turns[0].did_before)),
            "did_after": list(map(scrub, turns[-1].did_after)),
        }
