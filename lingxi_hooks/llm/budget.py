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

_FIRST_WAIT = {"auth": 3600, "quota": 3600, "busy": 60, "unavailable": 300, "unclear": 300}
_LONGEST_WAIT = 24 * 3600
_DAYS_KEPT = 400
_MOST_SUSPECTS = 12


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
        self.started_from = ""
        """A host that may have kept the backend's key from us. A refusal then holds up no other."""
        self._work, self._has_failed_before = account, False
        self._answered: dict[str, str] = {}
        """By backend, the work for which it has just given an answer."""

    @contextmanager
    def working_on(self, work: str, *, has_failed_before: bool) -> Iterator[None]:
        """Name what the calls are for, so that its failures hold up other work only briefly."""
        self._work, self._has_failed_before = work, has_failed_before
        try:
            yield
        finally:
            self._work, self._has_failed_before = self.account, False

    def reserve(self, backend: str) -> None:
        """Count a call before it is made, so that a crash cannot make it free."""
        if self.calls >= self.per_run:
            reason = f"Reached `max_calls_per_run` ({self.per_run}). The rest waits."
            raise ModelError("budget", reason)
        with self._changing() as spending:
            for name, wait in spending.backing_off().items():
                if name in (backend, self._sign_in(backend)) and not self.insist:
                    self._respect(wait)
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
            for name in (backend, self._sign_in(backend)):
                spending.back_off.pop(name, None)
        self._answered[backend] = self._work

    def failed(self, backend: str, error: ModelError) -> ModelError:
        """Back off if the backend may be at fault. Returns the error as it is to be counted."""
        if error.kind not in _FIRST_WAIT:
            return error
        serves_others = self._answered.pop(backend, self._work) != self._work
        if serves_others and self._has_failed_before and error.retry_after is None:
            return ModelError("reply", str(error))
        name = self._sign_in(backend) if error.kind == "auth" else backend
        if name != backend:
            hint = f"{self.started_from} may keep keys from its hooks; try `lingxi distill`."
            error = ModelError(error.kind, f"{error} {hint}", error.retry_after)
        with self._changing() as spending:
            wait = _next_wait(spending.back_off.get(name, BackOff()), error, self._work)
            spending.back_off[name] = wait
        error.stops_all = wait.others_until > time.time()
        return error

    def _sign_in(self, backend: str) -> str:
        """The name under which a refused sign-in backs off."""
        return f"{backend} from {self.started_from}" if self.started_from else backend

    def _respect(self, wait: BackOff) -> None:
        end = wait.end_for(self._work)
        if end > time.time():
            until = time.strftime("%H:%M", time.localtime(end))
            error = ModelError("unavailable", f"Backing off until {until}, because {wait.why}")
            error.stops_all = wait.others_until > time.time() or not wait.suspects
            raise error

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


def _next_wait(last: BackOff, error: ModelError, work: str) -> BackOff:
    """It doubles with each failure, but for other work only with each new piece that fails."""
    suspects = list(dict.fromkeys([*last.suspects, work]))[-_MOST_SUSPECTS:]
    if error.retry_after is not None:
        seconds = for_others = min(max(error.retry_after, 1), _LONGEST_WAIT)
    else:
        first = _FIRST_WAIT[error.kind]
        seconds = min(max(2 * last.seconds, first), _LONGEST_WAIT)
        witnesses = len(suspects) - 1 if error.kind == "unclear" else len(suspects)
        for_others = min(first * 2 ** (witnesses - 1), seconds) if witnesses else 0
    now = time.time()
    return BackOff(
        seconds=seconds,
        until=now + seconds,
        why=str(error),
        suspects=suspects,
        others_until=now + for_others,
    )
