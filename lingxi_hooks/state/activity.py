"""What the hooks and the worker tell each other."""

import time

from lingxi_hooks.state.stored import HookFile

_MOST_LEARNED = 100
_MOST_UNFINISHED, _REST_MINUTES = 2, 15


class Activity(HookFile):
    NAME = "activity.json"

    fired: dict[str, float] = {}
    """By host: when a conversation last started."""
    checkouts: dict[str, float] = {}
    """The same by root, so that a removed worktree's conversations are still found."""

    interval_minutes: float = 30
    """The setting, for the hooks that do not open the index."""
    work_at: float = 0
    """Since then a note needs upkeep, so the sweep need not wait out an interval without a call."""
    woken_at: float = 0
    """A conversation asked to be read, and no pass has begun since."""
    ran_at: float = 0
    called_at: float = 0
    """When the worker last swept, and when it last called a model."""
    is_sweep_owed: bool = False
    """A pass that a host with no backend woke has left work, which another host's takes up."""
    started_at: float = 0
    unfinished: int = 0
    """When a hook last started a worker, and how many it has started since one finished."""
    told_of_crashes: bool = False

    failure: str = ""
    """The last one, until capture succeeds again."""
    outage: str = ""
    """Why capture keeps failing, if it does."""
    told_of_outage: bool = False
    second_look_failed: bool = False

    has_news: bool = False
    """The user is to be told what was learned and how much waits."""
    learned: list[str] = []
    reworded: list[str] = []
    waiting: int = 0
    learned_to_review: bool = False
    """Some of what waits was learned just now. All else in the inbox is told of at a start."""
    announced: list[str] = []
    """The notes in the inbox that the user knows of."""

    def is_sweep_due_for(self, *, has_a_backend: bool) -> bool:
        return self.is_sweep_due or (self.is_sweep_owed and has_a_backend)

    @property
    def is_sweep_due(self) -> bool:
        if self.work_at and has_passed(self.interval_minutes, self.called_at):
            return True
        return has_passed(self.interval_minutes, self.ran_at)

    @property
    def wants_a_worker(self) -> bool:
        """A wake has not been answered, or the worker that answered it may have died."""
        return bool(self.woken_at or self.unfinished)

    @property
    def may_be_crashing(self) -> bool:
        """It is, unless the last worker still runs."""
        return self.unfinished >= _MOST_UNFINISHED

    @property
    def is_resting(self) -> bool:
        return self.may_be_crashing and not has_passed(_REST_MINUTES, self.started_at)

    @property
    def has_untold_outage(self) -> bool:
        return bool(self.failure and self.outage) and not self.told_of_outage

    @property
    def has_untold_crashes(self) -> bool:
        return self.may_be_crashing and not self.told_of_crashes

    def has_a_line(self, *, at_a_start: bool) -> bool:
        """Whether there may be something to tell the user now."""
        has_learned = bool(self.learned or self.reworded or self.learned_to_review)
        is_failing = self.has_untold_outage or self.has_untold_crashes
        return is_failing or (self.has_news and (has_learned or at_a_start))

    def add_news(self, learned: list[str]) -> None:
        self.has_news = True
        self.learned = list(dict.fromkeys(self.learned + learned))[-_MOST_LEARNED:]

    def add_rewording(self, note_id: str) -> None:
        """A note that was there before has new words, so forgetting it would undo too much."""
        self.has_news = True
        if note_id not in self.learned + self.reworded:
            self.reworded = [*self.reworded, note_id][-_MOST_LEARNED:]

    def announce(self, waiting: list[str], *, just_learned: list[str]) -> None:
        """It is news, too, when the inbox has something that the user has not been told of."""
        if untold := set(waiting) - set(self.announced):
            self.has_news, self.waiting = True, len(waiting)
            self.learned_to_review |= not untold.isdisjoint(just_learned)
        self.announced = waiting

    def clear_news(self) -> None:
        self.announced = list(dict.fromkeys(self.announced + self.learned + self.reworded))
        self.learned, self.reworded = [], []
        self.has_news, self.waiting, self.learned_to_review = False, 0, False


def has_passed(minutes: float, since: float) -> bool:
    """Also true when the clock was set back."""
    return not 0 <= time.time() - since < 60 * minutes
