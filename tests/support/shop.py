"""Eight invented weeks in a shop's repository, played through the hooks and the worker."""

import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from unittest import mock

from lingxi_hooks import worker
from lingxi_hooks.review.weeks import monday_of
from tests.support.agent import Agent
from tests.support.teacher import ASKS_FOR_TESTS, MONEY, UTC, WANTS_TESTS, Lesson, Teacher
from tests.support.transcripts import transcript

CENTS = replace(
    MONEY,
    note={"gist": "Money is integer cents", "category": "technology"},
    verdict={"durability_reason": "It holds for every amount, and has cost the team before"},
)
CENTS_AGAIN = replace(CENTS, quote="that total is a float again, cents please")
TIME = replace(UTC, note={"gist": "Timestamps are UTC", "category": "technology"})
TESTS = replace(ASKS_FOR_TESTS, note=ASKS_FOR_TESTS.note | {"category": "testing"})
TESTS_AGAIN = replace(WANTS_TESTS, note=TESTS.note)
TESTS_STILL = replace(TESTS, quote="the refund path still has no test", line="Test the refunds")
DRAFTS = Lesson(
    "always open pull requests as drafts, CI is expensive",
    "Open every pull request as a draft.",
    ["open a pull request for this"],
    note={
        "gist": "Open pull requests as drafts",
        "category": "workflow",
        "triggers": [
            {
                "kind": "command",
                "pattern": "^gh pr create",
                "fires_on": "gh pr create --fill",
                "quiet_on": "gh pr view",
            }
        ],
    },
)
PUSH = Lesson(
    "ok, now push it",
    "Push the branch once the checks pass.",
    line="Push when done",
    is_correction=False,
    verdict={"acts_unasked": True},
    note={"gist": "Push once the checks pass", "category": "workflow"},
)
CHANGELOG = Lesson("the changelog is missing this", "", line="Add a changelog entry for each fix")
BUTTON = Lesson("make the refund button grey from now on", "The refund button is grey.", score=0)
TEACHER = Teacher(
    CENTS, CENTS_AGAIN, TIME, TESTS, TESTS_AGAIN, TESTS_STILL, DRAFTS, PUSH, CHANGELOG, BUTTON
)
NO_PIP = "Add packages with `uv add`, never with pip."

_PRICES, _DATES = CENTS.examples, TIME.examples
# Weeks ago, the request, the agent's command, and what the user says to its work.
_CONVERSATIONS = [
    (7, "add order totals", "", [CENTS, TESTS]),
    (7, "add a refunds endpoint", "gh pr create --fill", [TESTS_AGAIN, DRAFTS]),
    (6, _PRICES[0], "git commit -m discounts", [TESTS_STILL]),
    (6, _PRICES[2], "gh pr create --fill", [CENTS_AGAIN]),
    (5, _DATES[0], "pip install croniter", [TIME]),
    (5, _PRICES[3], "git commit -m cap", [TESTS]),
    (4, _DATES[2], "gh pr create --fill", [BUTTON]),
    (4, _PRICES[4], "git commit -m checkout", []),
    (3, _DATES[3], "pip install arrow", [PUSH]),
    (2, _PRICES[5], "gh pr create --fill", []),
    (2, _DATES[4], "git commit -m sessions", [PUSH]),
    (1, _PRICES[1], "gh pr create --fill", [CHANGELOG]),
    (0, _DATES[1], "git commit -m reminders", []),
]


@contextmanager
def weeks_ago(weeks, hours=0):
    """The clock runs on from that many hours into that week's Tuesday. This week, it is left."""
    tuesday = monday_of(date.today()) - timedelta(weeks=weeks, days=-1)
    now = time.time
    back = now() - time.mktime(tuesday.timetuple()) - 3600 * hours if weeks else 0
    with mock.patch("time.time", lambda: now() - back):
        yield


def live(world, api):
    api.model = TEACHER
    world.configure(backend="openai", base_url=f"{api.url}/v1", interval_minutes=0)
    world.file("src/app.py", "")
    with weeks_ago(8):
        world.cli("remember", NO_PIP, "--forbid-command", "^pip install", "--block")
    for number, (weeks, *conversation) in enumerate(_CONVERSATIONS):
        with weeks_ago(weeks, hours=6 * number):
            converse(world, f"talk-{number}", *conversation)
    for note in world.cli("inbox", "--json").json:
        if note["one_liner"] in (TESTS.rule, DRAFTS.rule, TIME.rule):
            world.cli("inbox", "--keep", note["id"])


def converse(world, session, request, command, lessons):
    agent, quotes = Agent(world, session), [lesson.quote for lesson in lessons]
    agent.start()
    agent.hears(request)
    agent.writes("src/app.py")
    if command and not agent.is_held(command):
        agent.ran(command)
    agent.stops()
    for quote in quotes:
        agent.hears(quote)
    turns = [request, ("ran", command or "ls"), ("assistant", "Done."), *quotes]
    path = transcript(world, *turns, session=session, hours_ago=0)
    world.hook("SessionEnd", session=session, transcript_path=str(path))
    worker.work(world.place, "claude")
