"""Restoring logs and pauses.

Saved lines go into a log's older half, so that no line which a hook appends meanwhile is lost.
"""

import json
import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lingxi_hooks.backup import contents
from lingxi_hooks.backup.plan import Plan, write_bytes
from lingxi_hooks.place import Place
from lingxi_hooks.posix import Flock
from lingxi_hooks.state import pauses
from lingxi_hooks.state.logs import Logged
from lingxi_hooks.state.opening import is_marked_as_paused
from lingxi_hooks.state.pauses import PauseSwitch


def plan_logs(plan: Plan, place: Place, staged: Place) -> None:
    for kind in contents.HISTORY:
        known = {_text(line) for line in kind.read(place)}
        if missing := [line for line in kind.read(staged) if _text(line) not in known]:
            plan.steps.append(partial(_prepend, place.state, missing))
            plan.restored["log line"] += len(missing)


def plan_pauses(plan: Plan, place: Place, staged: Place, *, everywhere: bool, at: float) -> None:
    """No time of either side's pauses is read later. One that was ended here stays ended."""
    folder, saved = (place.home, staged.home) if everywhere else (place.state, staged.state)
    ours, theirs = pauses.spans_in(folder), pauses.spans_in(saved)
    if is_marked_as_paused(saved) and not any(math.isinf(end) for _, end in theirs):
        theirs.append((at, math.inf))
    for start, end in theirs:
        goes_on = math.isinf(end)
        if any(first <= start and (start if goes_on else end) <= last for first, last in ours):
            continue
        if goes_on and not is_marked_as_paused(folder):
            plan.steps.append(partial(pauses.pause, place, everywhere=everywhere))
            where = "everywhere" if everywhere else "here"
            plan.remarks.append(f"Paused {where}, as in the backup. `lingxi resume` ends that.")
        plan.add("pause", partial(_add_span, folder, start, end))


def _add_span(folder: str, start: float, end: float) -> None:
    end = max(start, time.time()) if math.isinf(end) else end
    _prepend(folder, [PauseSwitch(at=start, paused=True), PauseSwitch(at=end, paused=False)])


def _text(line: Logged) -> str:
    return json.dumps(line.to_json(defaults=True), ensure_ascii=False)


def _prepend(folder: str, lines: Sequence[Logged]) -> None:
    name = lines[0].NAME
    older = Path(folder, name + ".1")
    text = "".join(_text(line) + "\n" for line in lines).encode(errors="replace")
    with Flock(str(Path(folder, "locks", name)), wait=10):
        write_bytes(older, text + (older.read_bytes() if older.exists() else b""))
