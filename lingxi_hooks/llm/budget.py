"""What the models may cost."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.llm.protocol import ModelError, Reply
from lingxi_hooks.locks import locked
from lingxi_hooks.place import Place
from lingxi_hooks.state.spending import BackOff, Spending, Spent

_FIRST_WAIT = {"auth": 3600, "quota": 3600, "unavailable": 300}
_LONGEST_WAIT = 24 * 3600
_DAYS_KEPT = 400


class Budget:
    def __init__(
        self, place: Place, account: str, per_run: int, per_day: int, *, insist: bool = False
    ) -> None:
        """`account` names a kind of work with caps of its own. `insist` ignores a back-off."""
        self.place = place
        self.account = account
        self.per_run = per_run
        self.per_day = per_day
        self.insist = insist
        self.calls = 0

    def reserve(self, backend: str) -> None:
        """Count a call before it is made, so that a crash cannot make it free."""
        if self.calls >= self.per_run:
            reason = f"Reached `max_calls_per_run` ({self.per_run}). The rest waits."
            raise ModelError("budget", reason)
        with self._changing() as spending:
            if (wait := spending.backing_off().get(backend)) and not self.insist:
                until = time.strftime("%H:%M", time.localtime(wait.until))
                raise ModelError("unavailable", f"Backing off until {until}, because {wait.why}")
            today = self._today(spending)
            if today.calls >= self.per_day:
                reason = f"Reached the daily cap of {self.per_day} calls. The rest waits."
                raise ModelError("budget", reason)
            today.calls += 1
        self.calls += 1

    def spent(self, backend: str, reply: Reply) -> None:
        with self._changing() as spending:
            today = self._today(spending)
            today.input_tokens += reply.input_tokens
            today.output_tokens += reply.output_tokens
            spending.back_off.pop(backend, None)

    def failed(self, backend: str, error: ModelError) -> None:
        if error.kind not in _FIRST_WAIT:
            return
        with self._changing() as spending:
            last = spending.back_off.get(backend)
            seconds = min(2 * last.seconds, _LONGEST_WAIT) if last else _FIRST_WAIT[error.kind]
            wait = BackOff(seconds=seconds, until=time.time() + seconds, why=str(error))
            spending.back_off[backend] = wait

    def _today(self, spending: Spending) -> Spent:
        for day in list(spending.days)[:-_DAYS_KEPT]:
            del spending.days[day]
        today = spending.days.setdefault(date.today().isoformat(), {})
        return today.setdefault(self.account, Spent())

    @contextmanager
    def _changing(self) -> Iterator[Spending]:
        os.makedirs(self.place.home, 0o700, exist_ok=True)
        with locked(os.path.join(self.place.home, "locks", "usage")):
            try:
                spending = Spending.read(self.place)
            except DamagedError as error:  # without the count, the caps would not hold
                raise ModelError("unavailable", f"No model is called while {error}") from None
            yield spending
            spending.save(self.place)
