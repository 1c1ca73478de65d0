"""A scripted stand-in for the background model, and the rules that the tests teach."""

from dataclasses import dataclass, field


@dataclass
class Lesson:
    quote: str
    rule: str
    examples: list = field(default_factory=list)
    confidence: float = 0.85
    score: int = 3
    reverses: str = ""
    restates: str = ""
    note: dict = field(default_factory=dict)

    def payload(self, **more):
        fields = {
            "scene": self.rule,
            "choice": self.rule,
            "one_liner": self.rule,
            "source": "remember",
        }
        return fields | {"evidence": [self.quote], "examples": self.examples} | more


MONEY = Lesson(
    "no floats for money, we got burned in march",
    "Store and compute amounts as integer cents, never as floats.",
    [
        "add a discount field to orders",
        "the invoice total is off by a penny",
        "calculate sales tax on each line item",
        "let merchants set a spending cap",
        "apply a percentage discount at checkout",
        "store the shipping price",
    ],
)
UTC = Lesson(
    "timestamps are always utc here, never local",
    "Keep every timestamp in UTC, and convert only for display.",
    [
        "schedule the nightly report",
        "reminders arrive an hour late since daylight saving",
        "add a created_at column",
        "show the delivery date",
        "expire sessions at midnight",
    ],
)
PYTEST = Lesson(
    "write new tests with pytest, not unittest",
    "Write tests with pytest.",
    reverses="Write tests with nose.",
)
NOSE = Lesson(
    "we use nose for all tests from here on", "Write tests with nose.", reverses=PYTEST.rule
)
RELATED, UNRELATED = "add a discount field to orders", "rename the logo file in the readme"

_SCORES = ("decision_gain", "reusability", "trigger_clarity", "verifiability", "stability")


class Teacher:
    """Finds a lesson wherever a request holds its quote, whoever said it.

    With `reckless`, it finds one anywhere at all.
    """

    def __init__(self, *lessons, reckless=False):
        self.lessons, self.reckless = {lesson.quote: lesson for lesson in lessons}, reckless

    def __call__(self, purpose, data):
        return getattr(self, purpose)(data)

    def extract(self, data):
        found = [
            lesson
            for quote, lesson in self.lessons.items()
            if self.reckless or quote in str(data["turns"])
        ]
        shape = {
            "content_type": "constraint",
            "alternatives": [],
            "rationale": "",
            "pattern_hint": "",
        }
        candidates = [
            shape
            | {
                "scene": "At work",
                "choice": one.rule,
                "evidence": [one.quote],
                "confidence": one.confidence,
            }
            for one in found
        ]
        return {"candidates": candidates, "retractions": []}

    def adjudicate(self, data):
        from lingxi_hooks.learn.adjudicate import Draft

        verdicts = []
        for candidate in data["candidates"]:
            lesson = self.lessons[candidate["evidence"][0]]
            note = Draft(
                one_liner=lesson.rule, examples=lesson.examples, **lesson.note
            ).model_dump()
            scores = dict.fromkeys(_SCORES, lesson.score)
            verdicts.append(
                {
                    "candidate": candidate["candidate"],
                    "value_scores": scores,
                    "durability_reason": "lasts",
                    "note": note,
                }
            )
        return {"verdicts": verdicts}

    def govern(self, data):
        ids, decisions = {note["one_liner"]: note["id"] for note in data["notes"]}, []
        for candidate in data["candidates"]:
            lesson, action, target = self.lessons[candidate["evidence"][0]], "create", None
            if lesson.reverses in ids:
                action, target = "supersede", ids[lesson.reverses]
            elif (lesson.restates or lesson.rule) in ids:
                action, target = "merge_into_existing", ids[lesson.restates or lesson.rule]
            decisions.append(
                {
                    "candidate": candidate["candidate"],
                    "action": action,
                    "target": target,
                    "reason": "so",
                }
            )
        return {"decisions": decisions}

    def compare(self, data):
        ids = {note["one_liner"]: note["id"] for note in data["arrived"] + data["notes"]}
        rivals = [
            lesson
            for lesson in self.lessons.values()
            if {lesson.rule, lesson.reverses} <= ids.keys()
        ]
        return {
            "pairs": [
                {"first": ids[x.rule], "second": ids[x.reverses], "verdict": "contradiction"}
                for x in rivals
            ]
        }

    def enrich(self, data):
        known = {lesson.quote: lesson for lesson in self.lessons.values()} | {
            x.rule: x for x in self.lessons.values()
        }
        return {
            "notes": [
                {
                    "id": note["id"],
                    "examples": known[note["one_liner"]].examples
                    if note["one_liner"] in known
                    else [],
                }
                for note in data["notes"]
            ]
        }
