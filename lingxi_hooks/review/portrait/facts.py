"""All that the portrait shows."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from lingxi_hooks import config
from lingxi_hooks.learn.habits import HABIT_CONVERSATIONS
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.review.portrait import commands, cost, omissions
from lingxi_hooks.review.portrait.corrections import Corrections
from lingxi_hooks.review.portrait.entries import Entry, Shelf
from lingxi_hooks.review.portrait.omissions import OpenLesson
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.damage import damaged_files


def gather(store: Store, *, personal: bool) -> dict[str, Any]:
    place, settings = store.place, config.load(store.place)
    shelf = Shelf(store, personal=personal)
    entries = list(shelf.entries.values())
    notes = [entry.note for entry in entries]
    states = Counter(note.state for note in notes)
    # A question about a note is the inbox over again.
    questions = [question for question in Questions(place).unanswered() if not question.about]
    problems = [*shelf.problems(), *settings.problems, *damaged_files(place)]
    lessons = omissions.open_lessons(place)
    return {
        "name": _name(place),
        "today": date.today(),
        "folder": commands.change_folder(place.root),
        "corrections": Corrections(store, entries),
        "blind_spots": list(omissions.blind_spots(place, settings)),
        "decisions": shelf.decisions(),
        "questions": [(question, commands.to_answer(question)) for question in questions],
        "problems": list(dict.fromkeys(problems)),
        "entries": entries,
        "hidden": shelf.hidden.keys(),
        "hidden_in_the_inbox": shelf.hidden_in_the_inbox,
        "active": len([note for note in notes if note.active]),
        "states": {state.value: states[state] for state in State if states[state]},
        "categories": sorted({note.category for note in notes} - {""}, key=str.casefold),
        "scopes": sorted({note.scope for note in notes}),
        "lessons": lessons,
        "habits_without_a_rule": _habits_without_a_rule(entries, lessons),
        "skipped": omissions.skipped(place, shelf.hidden),
        "skipped_conversations": omissions.skipped_conversations(place),
        "cost": cost.Cost.of(place),
        "cost_days": cost.DAYS,
        "paid_by": who_pays(settings),
        "daily_cap": settings.max_calls_per_day,
    }


def _habits_without_a_rule(entries: list[Entry], lessons: list[OpenLesson]) -> int:
    waiting = [entry for entry in entries if entry.is_habit and entry.note.state is State.WAITING]
    asked = [lesson for lesson in lessons if lesson.asking.conversations >= HABIT_CONVERSATIONS]
    return len(waiting) + len(asked)


def _name(place: Place) -> str:
    """The repository's, also in a worktree of a bare clone: `shop.git` or `shop/.bare`."""
    main = Path(place.main_root)
    if place.main_root != place.git:
        return main.name
    return main.parent.name if main.name.startswith(".") else main.name.removesuffix(".git")
