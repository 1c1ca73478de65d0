"""The payload: the one form in which every entry point proposes a note."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory import keys
from lingxi_hooks.memory.check import compile_check, verify
from lingxi_hooks.memory.note import GIST_CHARACTERS, ONE_LINER_BYTES, STATED, Note
from lingxi_hooks.memory.triggers import compile_triggers
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.text import one_line, printable, union, wording

MOST_PAYLOADS = 10_000

Scope = Literal["project", "share", "local", "personal"]
Kind = Literal["preference", "constraint", "anti_pattern", "review_tendency", "heuristic"]
ContentType = Literal[
    "preference",
    "decision",
    "domain",
    "business",
    "organization",
    "heuristic",
    "pattern",
    "constraint",
    "troubleshooting",
]
Operation = Literal["create", "merge_into_existing", "supersede", "skip_as_not_durable"]
Layer = Literal["L0", "L1", "L0+L1"]
Timing = Literal["pre", "post", "both"]
Score = Literal[0, 1, 2, 3]


def _filled(text: str) -> str:
    if not wording(text):
        raise ValueError("must not be empty")
    return text


def _globs(lines: list[str]) -> list[str]:
    return [glob for line in lines for glob in keys.words(line)]


def _fits(text: str) -> str:
    if len(text.encode()) > ONE_LINER_BYTES:
        raise ValueError(
            f"must fit a brief: at most {ONE_LINER_BYTES:,} bytes; make one note per rule"
        )
    return text


_Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Line = Annotated[str, Field(max_length=4000), AfterValidator(one_line)]
Prose = Annotated[str, Field(max_length=20_000), AfterValidator(printable)]
Required = Annotated[Line, AfterValidator(_filled)]
Lines = Annotated[
    list[Line],
    Field(max_length=50),
    _Listed,
    AfterValidator(lambda lines: [line for line in lines if line]),
]
Patterns = Annotated[list[str], _Listed]
_Aliased = BeforeValidator(lambda name: keys.CONTENT_TYPE_ALIASES.get(str(name), name))
# The fields that a note takes from a payload as they are.
_COPIED = {
    "one_liner",
    "title",
    "gist",
    "category",
    "source",
    "confidence",
    "always",
    "timing",
    "paths",
    "tags",
    "evidence",
    "alternatives",
    "counter_signals",
}


class ValueScores(BaseModel):
    decision_gain: Score
    reusability: Score
    trigger_clarity: Score
    verifiability: Score
    stability: Score

    @property
    def passes(self) -> bool:
        total = sum(self.model_dump().values())
        return total >= 8 and self.trigger_clarity >= 1 and self.stability >= 1


class ProposedCheck(BaseModel):
    """A pattern that decides the rule. Code tries it on the two examples."""

    model_config = ConfigDict(extra="forbid")

    target: Literal["edit", "command"] = "edit"
    forbid: str = Field(
        "", description="A regular expression, tried on each added line or on the command"
    )
    require_command: str = Field(
        "", description="A regular expression for a command owed after an edit"
    )
    require_edit: Annotated[Lines, AfterValidator(_globs)] = Field(
        [], description="Globs of files, one of which is owed an edit"
    )
    mode: Literal["warn", "block"] = "warn"
    violating: str = Field("", max_length=2000)
    passing: str = Field("", max_length=2000)

    @model_validator(mode="after")
    def _works(self) -> Self:
        try:
            # With a key but no pattern, the error says what is missing.
            checks = compile_check(self.stored() or {"mode": "warn"})
            if checks:
                verify(checks[0], self.violating, self.passing)
        except (LingxiError, TimeoutError) as error:
            raise ValueError(str(error) or "the pattern takes too long") from None
        _refuse_secrets(self.stored())
        self.violating = self.passing = ""  # they have served, and may hold anything
        return self

    def stored(self) -> dict[str, Any]:
        """As a note holds it."""
        stored: dict[str, Any] = {}
        if self.forbid:
            stored["target"] = self.target
            stored["forbid"] = self.forbid
        if self.require_command:
            stored["require_command"] = self.require_command
        if self.require_edit:
            stored["require_edit"] = self.require_edit
        if self.mode == "block":
            stored["mode"] = "block"
        return stored


class ProposedTriggers(BaseModel):
    """The acts at which the rule matters. Each is one value or a list."""

    model_config = ConfigDict(extra="forbid")

    command: Patterns = Field([], description="A regular expression on each simple command")
    tool: Patterns = Field([], description="A glob on the tool's name")
    added: Patterns = Field([], description="A regular expression on lines added under `paths`")
    error: Patterns = Field([], description="A regular expression on a failed command's output")

    @model_validator(mode="after")
    def _work(self) -> Self:
        _, faults = compile_triggers(self.stored())
        if faults:
            raise ValueError("; ".join(faults))
        _refuse_secrets(self.stored())
        return self

    def stored(self) -> dict[str, list[str]]:
        """As a note holds them."""
        given = {kind: list(filter(None, patterns)) for kind, patterns in self}
        return {kind: patterns for kind, patterns in given.items() if patterns}


def _refuse_secrets(patterns: dict[str, Any]) -> None:
    if scrub_all(patterns) != patterns:
        raise ValueError(
            "the pattern looks as if it held a secret; describe the secret's form instead"
        )


class Payload(BaseModel):
    """A scene, the principles that could apply, and the choice that the human made."""

    model_config = ConfigDict(extra="forbid")

    scene: Required = Field(description="The situation in which the judgment applies")
    choice: Required = Field(description="What the human chose")
    one_liner: Annotated[Required, AfterValidator(_fits)] = Field(
        description="The rule, in one sentence"
    )
    source: Literal["remember", "heartbeat", "init", "choice", "import"]

    alternatives: Lines = Field([], validation_alias=AliasChoices("alternatives", "principles"))
    rationale: Prose = ""
    evidence: Lines = Field([], description="The human's own words, copied exactly")
    counter_signals: Lines = Field([], description="When the rule does not apply")
    content_type: Annotated[ContentType, _Aliased] | None = None
    pattern_hint: Line = ""
    pattern_confidence: Annotated[float, BeforeValidator(keys.confidence)] | None = None
    confidence: Annotated[float, BeforeValidator(keys.confidence)] = STATED

    value_scores: ValueScores | None = None
    durability_reason: Line = ""
    layer: Layer | None = None
    l0_one_liner: Line = Field("", description="The concrete fact")
    l1_one_liner: Line = Field("", description="The principle behind it")

    title: Line = ""
    gist: Annotated[str, Field(max_length=GIST_CHARACTERS), AfterValidator(one_line)] = Field(
        "", description="The rule itself, not its topic, for the summary at the start"
    )
    kind: Kind | None = Field(None, validation_alias=AliasChoices("kind", "suggested_storage_kind"))
    decision: Prose = ""
    category: Line = ""
    tags: Lines = []
    scope: Scope | None = None

    when_to_load: Lines = []
    examples: Lines = Field(
        [], description="About 14 requests where the rule applies, most in other words"
    )
    paths: Lines = Field([], description="Gitignore-style globs, from the repository's root")
    always: bool = Field(False, description="True only where it bears on every turn, as tone does")
    recipients: Lines = []
    timing: Timing = "pre"
    triggers: ProposedTriggers | None = None
    check: ProposedCheck | None = None

    action: Operation = "create"
    target: Line = Field("", description="The id of the note to merge into or supersede")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if self.action in ("merge_into_existing", "supersede") and not self.target:
            raise ValueError(f"`{self.action}` needs a `target`")
        return self

    @classmethod
    def of_words(cls, text: str, **fields: Any) -> "Payload":
        """A rule in someone's own words, with nothing added."""
        data = {"scene": text, "choice": text, "one_liner": text, "source": "remember", **fields}
        return validate([data])[0]

    def note(self) -> Note:
        return Note(
            **self.model_dump(include=_COPIED),
            triggers=self.triggers.stored() if self.triggers else {},
            check=self.check.stored() if self.check else {},
            kind=self.kind or "",
            content_type=self.content_type or "",
            layer=self.layer or "",
            pattern_hint=self.pattern_hint if (self.pattern_confidence or 1) > 0.5 else "",
            decision=self._decision_text(),
            when_to_load=self._situations(),
            recipients=keys.READERS["recipients"](self.recipients),
            examples=union(self.examples),
        )

    def _adds_to_the_rule(self, text: str) -> bool:
        return bool(text) and wording(text) != wording(self.one_liner)

    def _decision_text(self) -> str:
        if self.decision:
            parts = [self.decision]
        else:
            parts = [part for part in (self.choice, self.rationale) if self._adds_to_the_rule(part)]
        for label, line in (("Fact", self.l0_one_liner), ("Principle", self.l1_one_liner)):
            if self._adds_to_the_rule(line):
                parts.append(f"{label}: {line}")
        return "\n\n".join(parts).strip()

    def _situations(self) -> list[str]:
        if self.when_to_load:
            return self.when_to_load
        return [self.scene] if self._adds_to_the_rule(self.scene) else []


def explain(error: ValidationError, subject: str) -> str:
    """Every fault, one to a line, without the values: they may hold a secret."""
    lines = []
    for fault in error.errors():
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        lines.append(f"{subject} {where}".strip() + f": {message}")
    return "\n".join(lines)


def validate(data: Any) -> list[Payload]:
    """One payload, a list, or `{"payloads": [...]}`. All errors are raised at once."""
    if isinstance(data, dict):
        data = data.get("payloads", [data])
    try:
        payloads = TypeAdapter(list[Payload]).validate_python(data)
    except ValidationError as error:
        raise LingxiError(
            "Nothing was written. Correct these (`lingxi write --schema` shows the form):\n"
            + explain(error, "payload")
        ) from None
    if not 0 < len(payloads) <= MOST_PAYLOADS:
        raise LingxiError(f"Send from 1 to {MOST_PAYLOADS:,} payloads at a time.")
    return payloads
