"""What the hooks and the worker tell each other."""

import time

from lingxi_hooks.state.stored import HookFile

_MOST_LEARNED = 100


class Activity(HookFile):
    NAME = "activity.json"

    fired: dict[str, float] = {}
    """By host: when a conversation last started."""
    checkouts: dict[str, float] = {}
    """The same by root, so that a removed worktree's conversations are still found."""

    work_at: float = 0
    """Since then there is work, so the worker need not wait out an interval without a call."""
    woken_at: float = 0
    """A start wanted the worker. One that is already running sees this, and looks once more."""
    ran_at: float = 0
    called_at: float = 0
    """When the worker last ran, and when it last called a model."""
    failure: str = ""
    second_look_failed: bool = False

    has_news: bool = False
    """The user is to be told, at the next start, what was learned and how much waits."""
    learned: list[str] = []
    waiting: int = 0
    announced: list[str] = []
    """The notes in the inbox that the user knows of."""

    def is_worker_due(self, interval_minutes: float) -> bool:
        return has_passed(interval_minutes, self.called_at if self.work_at else self.ran_at)

    def add_news(self, learned: list[str]) -> None:
        self.has_news = True
        self.learned = (self.learned + learned)[-_MOST_LEARNED:]

    def announce(self, waiting: list[str]) -> None:
        """It is news, too, when the inbox has something that the user has not been told of."""
        if not set(waiting) <= set(self.announced):
            self.has_news, self.waiting = True, len(waiting)
        self.announced = waiting

    def clear_news(self) -> None:
        self.has_news, self.learned, self.waiting = False, [], 0


def has_passed(minutes: float, since: float) -> bool:
    """Also true when the clock was set back."""
    return not 0 <= time.time() - since < 60 * minutes
