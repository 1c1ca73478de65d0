"""Step 4, for precision: a model scores and writes up each case, and code applies the gate."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts.conversation import clip
from lingxi_hooks.learn import acts, moments, prompts
from lingxi_hooks.learn.finding import Case
from lingxi_hooks.learn.habits import HABIT_CONVERSATIONS, Dossier
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import REPEATED, STATED, Note
from lingxi_hooks.memory.payload import (
    ContentType,
    Kind,
    Layer,
    Payload,
    ProposedCheck,
    Timing,
    ValueScores,
    validate,
)
from lingxi_hooks.state.sightings import Sighting, conversations_of, from_reviews, users_own
from lingxi_hooks.text import union

BATCH = 10
_MOST_QUOTES, _MOST_IN_CONTEXT = 20, 2
_ACTS_BEFORE, _ACTS_AFTER = 5, 6
_CONTEXT_CHARACTERS, _TERSE_CHARACTERS = 240, 80
_UNASKED = "it has an agent commit, push, deploy or the like unasked, which only you can allow"
_UNQUOTED = "it rests on what you pasted, and on no words of your own"


class DraftCheck(BaseModel):
    target: Literal["edit", "command"] = "edit"
    forbid: str = ""
    require_command: str = ""
    require_edit: list[str] = []
    violating: str
    passing: str


class Draft(BaseModel):
    one_liner: str
    title: str = ""
    gist: str = ""
    kind: Kind = "preference"
    content_type: ContentType = "preference"
    category: str = ""
    pattern_hint: str = ""
    layer: Layer = "L0"
    l0_one_liner: str = ""
    l1_one_liner: str = ""
    when_to_load: list[str] = []
    counter_signals: list[str] = []
    paths: list[str] = []
    personal: bool = False
    always: bool = False
    timing: Timing = "pre"
    triggers: list[moments.DraftTrigger] = []
    check: DraftCheck | None = None
    examples: list[str] = []


class Verdict(BaseModel):
    candidate: int
    value_scores: ValueScores
    design_detail: bool = False
    acts_unasked: bool = False
    durability_reason: str = ""
    note: Draft | None


class Adjudication(BaseModel):
    verdicts: list[Verdict]


def adjudicate(
    asker: model.Model, dossiers: list[Dossier], *, any_provider: bool = False
) -> list[str]:
    """Give each case that passes its payload. Returns, per case, why it has none.

    A case that the model passed over, or wrote up badly, is not judged, and can be tried again.
    With `any_provider`, the model may see the words of conversations that another one held.
    """
    shown = [
        {"candidate": n, **_shown(dossier, dossier.sightings_for(any_provider=any_provider))}
        for n, dossier in enumerate(dossiers, 1)
    ]
    system = prompts.load("adjudicate", "moments", "examples")
    question = model.request("adjudicate", system, {"candidates": shown}, Adjudication)
    verdicts = {one.candidate: one for one in asker.ask(question, Adjudication).verdicts}
    reasons = [_judge(dossier, verdicts.get(n)) for n, dossier in enumerate(dossiers, 1)]
    if not any(dossier.case.is_judged for dossier in dossiers):
        raise ModelError("reply", f"{asker.backend.name} {reasons[0]}.")
    return reasons


def _shown(dossier: Dossier, sightings: list[Sighting]) -> dict[str, object]:
    case, candidate = dossier.case, dossier.case.candidate
    shown: dict[str, object] = {"choice": dossier.line}
    if candidate:
        shown = candidate.model_dump(include={"scene", "choice", "rationale", "alternatives"})
    notes = dossier.notes if dossier.holder or dossier.reviewers_amend else []
    shown |= {
        "asks_to_remember": case.asks_to_remember,
        "conversations": len(dossier.conversations) if dossier.is_habit else 0,
        "evidence": _evidence(case, sightings),
        "said": [_context(sighting, bool(candidate)) for sighting in _telling(case, sightings)],
        "notes": [_stored(note, case.said_at) for note in notes if note.active],
    }
    return _filled(shown)


def _evidence(case: Case, sightings: list[Sighting]) -> list[str]:
    """A candidate's own words come first."""
    stated = case.candidate.evidence if case.candidate else []
    return union(stated, *(sighting.quotes for sighting in sightings))[:_MOST_QUOTES]


def _telling(case: Case, sightings: list[Sighting]) -> list[Sighting]:
    """The candidate, and then the latest corrections."""
    stated = case.candidate.evidence if case.candidate else None
    sightings = [sighting for sighting in sightings if sighting.human]
    sightings.sort(key=lambda sighting: (sighting.quotes == stated, sighting.is_correction))
    return sightings[-_MOST_IN_CONTEXT:]


def _context(sighting: Sighting, is_stated: bool) -> dict[str, object]:
    """A terse turn, such as "go ahead", means what the assistant had proposed."""
    assistant = sighting.assistant
    if not is_stated or len(sighting.human) > _TERSE_CHARACTERS:
        assistant = clip(assistant, _CONTEXT_CHARACTERS)
    shown = {
        "did_before": sighting.did_before[-_ACTS_BEFORE:],
        "assistant": assistant,
        "human": sighting.human if is_stated else clip(sighting.human, _CONTEXT_CHARACTERS),
        "did_after": sighting.did_after[:_ACTS_AFTER],
    }
    return _filled(shown)


def _stored(note: Note, said_at: float) -> dict[str, object]:
    names = ("one_liner", "counter_signals", "paths", "timing", "triggers", "check")
    shown = {name: getattr(note, name) for name in names}
    return _filled(shown | {"newer": note.said_at > said_at})


def _filled(fields: dict[str, Any]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def _judge(dossier: Dossier, verdict: Verdict | None) -> str:
    case = dossier.case
    case.rests_on_reviews = dossier.counts_reviews
    if not verdict:
        return "left a candidate without a verdict"
    if not case.asks_to_remember and (verdict.design_detail or not verdict.value_scores.passes):
        case.is_judged = True
        why = "one feature's design" if verdict.design_detail else "too little value"
        return f"{why}: {verdict.durability_reason}"
    try:
        case.payload = payload = _payload(dossier, verdict)
    except LingxiError as error:
        return f"wrote an invalid note: {str(error).splitlines()[-1]}"
    if dossier.counts_reviews:
        payload.scope = None  # what this repository's reviewers want holds in no other
        case.doubt = _asked_in_reviews(dossier, acts_unasked=_acts_unasked(verdict))
    elif _acts_unasked(verdict):
        case.doubt = _UNASKED
    elif not payload.evidence and not (dossier.holder and dossier.holder.active):
        case.doubt = _UNQUOTED
    case.is_judged = True
    dossier.aim(payload, is_written_up=verdict.note is not None)
    return ""


def _asked_in_reviews(dossier: Dossier, *, acts_unasked: bool) -> str:
    comments = from_reviews(dossier.sightings)
    authors = ", ".join(dict.fromkeys(comment.author for comment in comments))
    reason = f"it rests on review comments by {authors}, such as {comments[-1].link}"
    return f"{_UNASKED}; {reason}" if acts_unasked else reason


def _acts_unasked(verdict: Verdict) -> bool:
    """A check that is left out of the note still shows what its rule asks for."""
    check = verdict.note.check if verdict.note else None
    if check and acts.is_a_kept_step(check.require_command, check.passing):
        return True
    return verdict.acts_unasked


def _payload(dossier: Dossier, verdict: Verdict) -> Payload:
    """A glob, trigger or check that cannot be used is left out; the note is not."""
    case = dossier.case
    finding = case.candidate or case.findings[-1]
    draft = verdict.note or Draft(one_liner=finding.choice)
    done = acts.Acts(dossier.sightings)
    fields = {
        **finding.model_dump(include={"scene", "choice", "rationale", "alternatives"}),
        **draft.model_dump(exclude={"personal"}),
        **verdict.model_dump(include={"value_scores", "durability_reason"}),
        "evidence": _evidence(case, users_own(dossier.sightings)),
        "confidence": _confidence(dossier),
        "source": _source(dossier),
        "scope": "personal" if draft.personal else None,
        "examples": draft.examples[:20],
        "paths": list(filter(_is_glob, draft.paths)),
        "gist": moments.whole_gist(draft.gist),
        "triggers": done.telling(moments.tried(draft.triggers)),
    }
    # Without one of its paths, a check might reach files that it was not meant for.
    if draft.check and fields["paths"] == draft.paths:
        check = _tried(draft.check)
        fields["check"] = check if check and done.bear_out(check) else None
    else:
        fields["check"] = None
    if not case.candidate:
        fields |= {"scene": draft.one_liner, "choice": draft.one_liner}
    return validate([fields])[0]


def _confidence(dossier: Dossier) -> float:
    case = dossier.case
    if dossier.is_habit:
        is_said_twice = len(conversations_of(dossier.sightings)) >= HABIT_CONVERSATIONS
        return REPEATED if is_said_twice else STATED
    if not case.candidate:
        return STATED
    return max(case.candidate.confidence, STATED if case.asks_to_remember else 0)


def _source(dossier: Dossier) -> str:
    if dossier.case.asks_to_remember:
        return "remember"
    candidate = dossier.case.candidate
    return "choice" if candidate and candidate.answered else "heartbeat"


def _is_glob(glob: str) -> bool:
    try:
        compile_globs([glob])
    except LingxiError:
        return False
    return True


def _tried(check: DraftCheck) -> ProposedCheck | None:
    if (check.forbid or check.require_command) and not (check.violating and check.passing):
        return None
    with suppress(ValidationError):
        return ProposedCheck(**check.model_dump())
    return None
