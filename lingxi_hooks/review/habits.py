"""What the user keeps asking for, and has not yet said yes or no to."""

from lingxi_hooks.learn import agents
from lingxi_hooks.learn.habits import HABIT_CONVERSATIONS
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review.asking import Asking
from lingxi_hooks.review.inbox import Item, Review, items
from lingxi_hooks.state.sightings import conversations_of, users_own


def undecided(store: Store) -> list[Item]:
    """The most often asked first."""

    def how_often(item: Item) -> tuple[int, int]:
        asking = Asking.of(item.note)
        return asking.times, asking.conversations

    habits = [item for item in items(store) if _is_undecided(item.note)]
    return sorted(habits, key=how_often, reverse=True)


def is_habit(note: Note) -> bool:
    return len(conversations_of(users_own(note.overlay.sightings))) >= HABIT_CONVERSATIONS


def _is_undecided(note: Note) -> bool:
    overlay = note.overlay
    is_theirs = note.tracked or note.is_copy or note.is_own_act or overlay.reviewed_at
    return is_habit(note) and bool(overlay.review) and not is_theirs and not note.is_only_reviewers


def is_answered_in_init(store: Store, reviews: list[tuple[str, Review]]) -> bool:
    """Whether these only say yes or no to habits, after a reply of the user's in the init skill."""
    are_answers = all(
        review in ("keep", "reject") and _is_undecided(store.get(name)) for name, review in reviews
    )
    return are_answers and agents.has_answered_init(store.place)
