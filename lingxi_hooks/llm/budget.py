"""What the models may cost, and have cost. One account pays for all repositories, so this is per user."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from lingxi_hooks.files import read_state, write_state
from lingxi_hooks.llm.protocol import ModelError, Reply
from lingxi_hooks.posix import Lock

_FIRST_WAIT = {"auth": 3600, "quota": 3600, "unavailable": 300}
_LONGEST_WAIT = 24 * 3600
_DAYS_KEPT = 400


class Budget:
    def __init__(
        self, home: str, account: str, per_run: int, per_day: int, *, insist: bool = False
    ) -> None:
        """`account` names a kind of work with caps of its own. With `insist`, back-off is ignored."""
        self.home = home
        self.account = account
        self.per_run = per_run
        self.per_day = per_day
        self.insist = insist
        self.calls = 0

    def reserve(self, backend: str) -> None:
        """Count a call before it is made, so that a crash cannot make it free."""
        if self.calls >= self.per_run:
            raise ModelError(
                "budget", f"Reached `max_calls_per_run` ({self.per_run}). The rest waits."
            )
        with self._changing() as usage:
            if (wait := backing_off(usage).get(backend)) and not self.insist:
                until = time.strftime("%H:%M", time.localtime(wait["until"]))
                raise ModelError("unavailable", f"Backing off until {until}, because {wait['why']}")
            today = self._today(usage)
            if today["calls"] >= self.per_day:
                raise ModelError(
                    "budget", f"Reached the daily cap of {self.per_day} calls. The rest waits."
                )
            today["calls"] += 1
        self.calls += 1

    def spent(self, backend: str, reply: Reply) -> None:
        with self._changing() as usage:
            today = self._today(usage)
            today["input_tokens"] += reply.input_tokens
            today["output_tokens"] += reply.output_tokens
            usage.get("back_off", {}).pop(backend, None)

    def failed(self, backend: str, error: ModelError) -> None:
        if error.kind not in _FIRST_WAIT:
            return
        with self._changing() as usage:
            waits = usage.setdefault("back_off", {})
            seconds = min(
                2 * waits.get(backend, {}).get("seconds", 0) or _FIRST_WAIT[error.kind],
                _LONGEST_WAIT,
            )
            waits[backend] = {"seconds": seconds, "until": time.time() + seconds, "why": str(error)}

    def _today(self, usage: dict[str, Any]) -> dict[str, int]:
        days = usage.setdefault("days", {})
        for day in list(days)[:-_DAYS_KEPT]:
            del days[day]
        today: dict[str, dict[str, int]] = days.setdefault(date.today().isoformat(), {})
        return today.setdefault(self.account, {"calls": 0, "input_tokens": 0, "output_tokens": 0})

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Any]]:
        os.makedirs(self.home, 0o700, exist_ok=True)
        with Lock(os.path.join(self.home, "locks", "usage")):
            usage = read_usage(self.home)
            yield usage
            write_state(os.path.join(self.home, "usage.json"), usage)


def read_usage(home: str) -> dict[str, Any]:
    return read_state(os.path.join(home, "usage.json"))


def backing_off(usage: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The backends that are being left alone. A wait that a clock jump has stretched is over."""
    now = time.time()
    return {
        name: w
        for name, w in usage.get("back_off", {}).items()
        if 0 < w["until"] - now <= w["seconds"]
    }
