"""A scripted stand-in for the background model, and the rules that the tests teach."""

from dataclasses import dataclass, field, replace


@dataclass
class Lesson:
    quote: str
    rule: str
    examples: list = field(default_factory=list)
    confidence: float = 0.85
    score: int = 3
    reverses: str = ""
    restates: str = ""
    amends: tuple = ()
    line: str = ""
    """With one, it is only a sighting, and all with the same line are one lesson."""
    is_correction: bool = True
    verdict: dict = field(default_factory=dict)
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
ASKS_FOR_TESTS = Lesson(
    "does this need tests?",
    "Every change ships with a test.",
    line="Add tests unasked",
    note={
        "gist": "Every change ships with a test",
        "paths": ["src/**"],
        "timing": "post",
        "check": {
            "target": "edit",
            "forbid": "",
            "require_command": "",
            "require_edit": ["tests/**"],
            "violating": "",
            "passing": "",
        },
    },
)
WANTS_TESTS = replace(ASKS_FOR_TESTS, quote="where is the test for that", line="Cover it by a test")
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
        candidates = [
            {
                "scene": "At work",
                "choice": one.rule,
                "evidence": [one.quote],
                "confidence": one.confidence,
                "alternatives": [],
                "rationale": "",
                "asks_to_remember": False,
            }
            for one in found
            if not one.line
        ]
        sightings = [
            {"line": one.line, "quote": one.quote, "correction": one.is_correction}
            for one in found
            if one.line
        ]
        return {"candidates": candidates, "sightings": sightings, "retractions": []}

    def reviews(self, data):
        lessons = [
            {
                "line": one.line,
                "comments": [
                    {"number": comment["number"], "quote": one.quote}
                    for comment in data["comments"]
                    if one.quote in comment["human"]
                ],
            }
            for one in self.lessons.values()
        ]
        return {"lessons": lessons}

    def group(self, data):
        groups = {}
        for number, item in data["new"].items():
            lesson = self._shown_as(item)
            group = groups.setdefault(lesson.rule, self._group_for(lesson, data))
            group["new"].append(int(number))
        return {"groups": list(groups.values())}

    def _shown_as(self, item):
        if isinstance(item, dict):
            return self.lessons[item["evidence"][0]]
        return next(lesson for lesson in self.lessons.values() if lesson.line == item)

    def _group_for(self, lesson, data):
        def numbers(listed, rules):
            gists = [x.note.get("gist") for x in self.lessons.values() if x.rule in rules]
            named = {*rules, *gists}
            return [int(n) for n, text in listed.items() if text.split("(rejected) ")[-1] in named]

        lines = [x.line or x.rule for x in self.lessons.values() if x.rule == lesson.rule]
        group = {"new": [], "earlier": numbers(data["earlier"], lines), "line": lesson.line}
        for bearing, rules in (
            ("reverses", [lesson.reverses]),
            ("amends", lesson.amends),
            ("repeats", [lesson.restates, lesson.rule]),
        ):
            if notes := numbers(data["notes"], rules):
                return group | {"notes": notes, "bearing": bearing}
        return group | {"notes": [], "bearing": "none"}

    def adjudicate(self, data):
        from lingxi_hooks.learn.adjudicate import Draft

        verdicts = []
        for candidate in data["candidates"]:
            quoted = [self.lessons[q] for q in candidate.get("evidence", ()) if q in self.lessons]
            lesson = quoted[0] if quoted else self._shown_as(candidate["choice"])
            note = Draft(one_liner=lesson.rule, examples=lesson.examples).model_dump()
            verdicts.append(
                {
                    "candidate": candidate["candidate"],
                    "value_scores": dict.fromkeys(_SCORES, lesson.score),
                    "design_detail": False,
                    "acts_unasked": False,
                    "durability_reason": "lasts",
                    "note": note | lesson.note,
                }
                | lesson.verdict
            )
        return {"verdicts": verdicts}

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
                    "gist": "",
                    "triggers": [],
                    "examples": known[note["one_liner"]].examples
                    if note["one_liner"] in known
                    else [],
                }
                for note in data["notes"]
            ]
        }
