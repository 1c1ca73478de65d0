"""Drafts for a first memory, gathered without a model.

The user confirms each before it is written.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lingxi_hooks import config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import importing, locating, sources
from lingxi_hooks.exchange.found import Found
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.learn import past, quotes, schedule, select
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import habits
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.inbox import Item
from lingxi_hooks.secrets import scrub_all
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.text import one_line, wording
from lingxi_hooks.workflow import reader

# Each question by the situation that its answer is for.
QUESTIONS = {
    "Making a mistake that was made here before": (
        "What does an agent or a newcomer get wrong here, again and again?"
    ),
    "Changing something risky": "What must an agent never do here without asking you first?",
    "Finishing a change": "What has to be true before a change counts as done?",
    "Choosing a store or a design": (
        "Which obvious tool or design have you ruled out, and for what instead?"
    ),
}
_LINTED = re.compile(
    r"(?i)\b(?:indent\w*|semicolons?|(?:single|double) quotes|trailing (?:commas?|whitespace)|"
    r"line (?:length|width)|(?:sort|order)\w* imports|import order\w*|"
    r"unused (?:imports|variables)|pep ?8|\d+ (?:spaces|char\w* per line))\b"
)
_STATES_A_RULE = re.compile(
    r"(?i)\b(?:always|never(?! mind)|from now on|going forward|"
    r"we (?:don['’]?t|do not|only|use|prefer)|i prefer|"
    r"stop (?:using|adding))\b|以后|一律|永远|不要再"
)
_MOST_CONVERSATIONS, _MOST_SAID, _MOST_SHOWN, _MOST_HABITS = 20, 15, 80, 30


def from_files(store: Store) -> list[Found]:
    """From rule files and the host's own memory, without what a formatter or linter enforces."""
    found = []
    with suppress(LingxiError):
        paths = locating.files_at(store.place, Path(store.place.root))
        found = sources.read(store.place, paths).found
    judgments = [
        entry
        for entry in found
        if entry.note.status == "active" and not _LINTED.search(entry.note.one_liner)
    ]
    return importing.new_ones(store, judgments)


def from_conversations(store: Store) -> list[Found]:
    """The user's sentences that sound like rules, from conversations that capture has not read."""
    place = store.place
    settings = config.load(place)
    progress = Progress.read(place)
    seen = progress.seen_turns()
    notes = list(store.notes.values())
    found = []
    for path in schedule.due(place, settings, progress, backfill=True)[:_MOST_CONVERSATIONS]:
        conversation = transcripts.read(path)
        if select.reason_to_skip(conversation, place, settings):
            continue
        for turn in select.unread(conversation, place, settings, seen, notes):
            for sentence in _stated_rules(turn.text):
                if not quotes.is_kept(sentence, notes):
                    note = Note(sentence, evidence=[sentence])
                    found.append(Found(note, Path("a past conversation")))
    return importing.new_ones(store, found)[:_MOST_SAID]


def _stated_rules(text: str) -> Iterator[str]:
    own = quotes.own_words(text)
    for sentence in map(one_line, re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", text)):
        if sentence.endswith(("?", "？")) or len(sentence) >= 300:
            continue
        if _STATES_A_RULE.search(sentence) and quotes.holds(own, sentence):
            yield sentence


def open_questions(store: Store) -> dict[str, str]:
    answered = {
        wording(situation) for note in store.notes.values() for situation in note.when_to_load
    }
    return {
        scene: question for scene, question in QUESTIONS.items() if wording(scene) not in answered
    }


def answered(scene: str, answer: str) -> Found:
    """An answer may be the opposite of a rule, as "force push" is, so it keeps its question."""
    note = Note(f"{QUESTIONS[scene]} {answer}", evidence=[answer], when_to_load=[scene])
    return Found(note, Path("an answer"))


def _about_the_past(store: Store) -> dict[str, Any]:
    settings, offer = config.load(store.place), past.offer(store)
    return {
        "conversations": len(offer.estimate.paths),
        "fewest_calls": offer.estimate.fewest_calls,
        "most_calls": offer.estimate.most_calls,
        "tokens": offer.estimate.tokens,
        "paid_by": who_pays(settings),
        "daily_cap": past.daily_cap(settings),
        "obstacles": offer.obstacles,
        "is_reading": reader.is_reading(store.place),
        "last_failure": Activity.recover(store.place).failure,
    }


def _habit(store: Store, item: Item) -> dict[str, Any]:
    telling = Asking.of(item.note).first_and_last()
    shown = item.public(store) | {"quotes": [quote.public() for quote in telling]}
    del shown["evidence"]
    return shown


def material(store: Store) -> dict[str, Any]:
    """All that the init skill drafts from."""
    drafts = [
        {
            "rule": entry.note.one_liner,
            "from": entry.path.name,
            "paths": entry.note.paths,
            "scope": entry.note.scope,
        }
        for entry in from_files(store)[:_MOST_SHOWN] + from_conversations(store)
    ]
    gathered = {
        "past": _about_the_past(store),
        "habits": [_habit(store, item) for item in habits.undecided(store)[:_MOST_HABITS]],
        "drafts": [{key: value for key, value in draft.items() if value} for draft in drafts],
        "questions": [
            {"scene": scene, "question": question}
            for scene, question in open_questions(store).items()
        ],
        "already_known": [note.one_liner for note in store.active()[-_MOST_SHOWN:]],
    }
    return dict(scrub_all(gathered))
