"""What the models have cost. One account pays for all repositories, so it is kept in the home."""

import os
import time

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import StateFile, Stored


class Spent(Stored):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class BackOff(Stored):
    seconds: float = 0
    until: float = 0
    why: str = ""
    suspects: list[str] = []
    """The pieces of work that have failed since the last answer. They may be the cause."""
    others_until: float = 0
    """All other work waits only that long."""

    def end_for(self, work: str) -> float:
        return self.until if work in self.suspects or not self.suspects else self.others_until


class Spending(StateFile):
    NAME = "usage.json"

    days: dict[str, dict[str, Spent]] = {}
    """By date, and by kind of work."""
    back_off: dict[str, BackOff] = {}
    """By backend."""

    @classmethod
    def location(cls, place: Place, key: str = "") -> str:
        return os.path.join(place.home, cls.NAME)

    def backing_off(self) -> dict[str, BackOff]:
        """The backends that are being left alone. A wait that a clock jump stretched is over."""
        now = time.time()
        waits = self.back_off.items()
        return {name: wait for name, wait in waits if 0 < wait.until - now <= wait.seconds}
