"""Step 3, for precision: a model scores and writes up the findings, and code applies the gate."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ValidationError

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import moments, prompts
from lingxi_hooks.learn.extract import Finding
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import STATED
from lingxi_hooks.memory.payload import (
    Kind,
    Layer,
    Payload,
    ProposedCheck,
    Timing,
    ValueScores,
    validate,
)

BATCH = 10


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
    category: str = ""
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
    durability_reason: str = ""
    note: Draft | None


class Adjudication(BaseModel):
    verdicts: list[Verdict]


def adjudicate(asker: model.Model, findings: list[Finding]) -> list[Payload | str]:
    """Per finding: its payload, or why it gets none."""
    shown = [{"candidate": n, **_shown(finding)} for n, finding in enumerate(findings, 1)]
    system = prompts.load("adjudicate", "moments", "examples")
    question = model.request("adjudicate", system, {"candidates": shown}, Adjudication)
    answer = asker.ask(question, Adjudication)
    verdicts = {verdict.candidate: verdict for verdict in answer.verdicts}
    if not verdicts.keys() >= set(range(1, len(findings) + 1)):
        raise ModelError("reply", f"{asker.backend.name} left a candidate without a verdict.")
    return [_payload(finding, verdicts[number]) for number, finding in enumerate(findings, 1)]


def _shown(finding: Finding) -> dict[str, object]:
    hidden = {"said_at", "answered", "request", "confidence"}
    return finding.model_dump(exclude=hidden)


def _source(finding: Finding) -> str:
    if finding.asks_to_remember:
        return "remember"
    if finding.answered:
        return "choice"
    return "heartbeat"


def _tried(check: DraftCheck) -> ProposedCheck | None:
    """A check that fails its own examples is dropped; the note is not."""
    if (check.forbid or check.require_command) and not (check.violating and check.passing):
        return None
    with suppress(ValidationError):
        return ProposedCheck(**check.model_dump())
    return None


def _payload(finding: Finding, verdict: Verdict) -> Payload | str:
    if not verdict.value_scores.passes and not finding.asks_to_remember:
        return f"too little value: {verdict.durability_reason}"
    draft = verdict.note or Draft(one_liner=finding.choice)
    fields = {
        **finding.model_dump(include=set(Payload.model_fields)),
        **draft.model_dump(exclude={"personal"}),
        **verdict.model_dump(include={"value_scores", "durability_reason"}),
        "source": _source(finding),
        "scope": "personal" if draft.personal else None,
        "examples": draft.examples[:20],
        "gist": moments.whole_gist(draft.gist),
        "triggers": moments.tried(draft.triggers),
        "check": _tried(draft.check) if draft.check else None,
    }
    if finding.asks_to_remember:
        fields["confidence"] = max(finding.confidence, STATED)
    try:
        compile_globs(draft.paths)
        return validate([fields])[0]
    except LingxiError as error:
        fault = str(error).splitlines()[-1]
        raise ModelError("reply", f"The model wrote an invalid note: {fault}.") from None
