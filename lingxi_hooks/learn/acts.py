"""Trying a note's triggers and check on what the agent really did."""

from lingxi_hooks.deliver.repository import under
from lingxi_hooks.memory.payload import ProposedCheck
from lingxi_hooks.memory.triggers import fires
from lingxi_hooks.state.sightings import Sighting

_KEPT_STEPS = ("git commit", "git push", "git merge", "gh pr merge")
_ENOUGH_COMMANDS = 8


class Acts:
    """Those around some sightings. Only the nearest are on record, so few show nothing."""

    def __init__(self, sightings: list[Sighting]) -> None:
        acts = {act for one in sightings for act in (*one.did_before, *one.did_after)}
        self._edits = [act.removeprefix("edit: ") for act in acts if act.startswith("edit: ")]
        self._commands = [act for act in acts if not act.startswith(("edit: ", "tool: "))]
        self._words = " ".join(f"{one.human} {one.assistant}" for one in sightings)

    def telling(self, triggers: dict[str, list[str]]) -> dict[str, list[str]]:
        """Without a trigger that singles out no act, since most commands would have set it off."""
        commands = [p for p in triggers.get("command", []) if not self._fires_on_most(p)]
        return {kind: some for kind, some in (triggers | {"command": commands}).items() if some}

    def bear_out(self, check: ProposedCheck) -> bool:
        """Whether what it requires was done or named. An invented duty could never be met."""
        if check.require_command and self._commands:
            return self._was_run(check.require_command)
        if check.require_edit and self._edits:
            return any(under(check.require_edit, self._edits))
        return True

    def _was_run(self, pattern: str) -> bool:
        is_named = fires("added", pattern.removeprefix("^"), self._words)
        return is_named or any(fires("command", pattern, command) for command in self._commands)

    def _fires_on_most(self, pattern: str) -> bool:
        fired = [command for command in self._commands if fires("command", pattern, command)]
        return len(self._commands) >= _ENOUGH_COMMANDS and len(fired) > 0.75 * len(self._commands)


def is_a_kept_step(required: str, example: str) -> bool:
    """Whether a required command is one that users keep for themselves. `example` would meet it."""
    return bool(required) and any(
        fires("command", required, step) or fires("command", rf"^{step}\b", example)
        for step in _KEPT_STEPS
    )
