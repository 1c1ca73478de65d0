"""The second look: a small model picks, from the local top 20, what the local ranker missed."""

import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel

from lingxi_hooks import config
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.conversation import Conversation, clip
from lingxi_hooks.hosts.protocol import Event
from lingxi_hooks.llm import model
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.llm.providers import Providers
from lingxi_hooks.place import Place
from lingxi_hooks.redact import redact
from lingxi_hooks.search.index import Rule
from lingxi_hooks.state.activity import Activity

_SECONDS = 30
_REQUEST_CHARACTERS = 3000


class Picks(BaseModel):
    picks: list[int]


def _shown(number: int, rule: Rule, given: set[str]) -> dict[str, object]:
    shown: dict[str, object] = {"number": number, "rule": rule.text[:600]}
    if rule.paths:
        shown["paths"] = rule.paths
    if rule.id in given:
        shown["given"] = True
    return shown


def pick(
    place: Place, host: str, request: str, previous: str, shortlist: list[Rule], given: set[str]
) -> list[Rule]:
    """The model's picks that are not among the `given` ids. Raises ModelError."""
    if all(rule.id in given for rule in shortlist):
        return []
    settings = config.load(place)
    settings.timeout_seconds = min(settings.timeout_seconds, _SECONDS)
    settings.is_second_look = True
    rules = dict(enumerate(sorted(shortlist, key=lambda rule: rule.text), 1))
    data = {
        "request": clip(redact(clip(request, 30 * _REQUEST_CHARACTERS)), _REQUEST_CHARACTERS),
        "previous": previous,
        "notes": [_shown(number, rule, given) for number, rule in rules.items()],
    }
    system = (files(__package__) / "second_look.txt").read_text("utf-8").strip()
    budget = Budget(place, "second look", 1, settings.second_look_per_day)
    asker = model.Model(model.backend_for(settings, host), budget)
    picks = asker.ask(model.request("second_look", system, data, Picks), Picks).picks
    return [
        rules[number]
        for number in dict.fromkeys(picks)
        if number in rules and rules[number].id not in given
    ]


def _conversation(event: Event) -> Conversation:
    """Enough of it to tell who holds it."""
    conversation = Conversation(event.host, cwd=event.cwd)
    if os.path.isfile(event.transcript):
        conversation = transcripts.read(Path(event.transcript), head_only=True)
    return replace(conversation, host=event.host, id=event.session)


def pick_for_the_hook(
    place: Place, event: Event, request: str, previous: str, shortlist: list[Rule], given: set[str]
) -> list[Rule]:
    """As `pick`, and the prompt hook learns whether it can count on the next look."""
    has_failed = True
    try:
        if reason := Providers(place, config.load(place)).reason_to_wait(_conversation(event)):
            raise ModelError("budget", reason)
        picks = pick(place, event.host, request, previous, shortlist, given)
        has_failed = False
    except ModelError as error:
        if error.kind != "budget":
            raise
        picks = []
    finally:
        with Activity.changing(place) as activity:
            activity.second_look_failed = has_failed
    return picks
