"""How often a note was delivered or met a guard. Never kept in its file."""

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import HookFile


class Usage(HookFile):
    NAME = "usage/{}.json"

    delivered: int = 0
    guard_hits: int = 0


def count_deliveries(place: Place, note_ids: list[str]) -> None:
    for note_id in note_ids:
        with Usage.changing(place, note_id) as usage:
            usage.delivered += 1


def count_guard_hits(place: Place, note_ids: list[str]) -> None:
    for note_id in note_ids:
        with Usage.changing(place, note_id) as usage:
            usage.guard_hits += 1
