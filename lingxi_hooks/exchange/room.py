"""How many bytes the hosts leave our section, beside what people wrote."""

import os
from typing import NamedTuple

from lingxi_hooks import hosts
from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange.listing import size
from lingxi_hooks.hosts.allowance import Allowance
from lingxi_hooks.place import Place

_BYTE_ORDER_MARK = 3


class Room(NamedTuple):
    size: int
    limit: str
    """A sentence that says whose limit it is, and what else counts towards it."""
    warnings: list[str]


def room_in(place: Place, name: str, own_text: str, tracked: list[str], least: int) -> Room | None:
    """The least that any host leaves. `least` is what a section cannot do without."""
    allowances = filter(None, (host.allowance(place, name, tracked) for host in hosts.every()))
    own = size(own_text) + _BYTE_ORDER_MARK
    return min((_room(place, name, own, each, least) for each in allowances), default=None)


def _room(place: Place, name: str, own: int, allowance: Allowance, least: int) -> Room:
    """The section pushes out no text that would be read whole without it."""
    reads = f"{allowance.reader} reads {allowance.size:,} bytes of instructions"
    warnings, loads = [], []
    if allowance.hidden_by:
        warnings.append(
            f"{allowance.reader} reads {allowance.hidden_by} in place of {name}, and so none of "
            "these rules. Merge the two files."
        )
    for others in allowance.companions:
        load = own + sum(_size_of(place, other) for other in others)
        files = " and ".join([name, *others])
        if load + least <= allowance.size:
            loads.append((load, files))
            continue
        warnings.append(
            f"{reads}, and your own text in {files} takes {load:,}, so the end is cut off. "
            "Shorten it, or move parts of it into files that it points to."
        )
        if own + least > allowance.size:  # then it is so in every folder
            break
    if not loads:  # leaving rules out would only keep them from the agents that read on
        return Room(allowance.size, f"{reads}.", warnings)
    load, files = max(loads)
    limit = f"{reads}, of which your own text in {files} takes {load:,}."
    return Room(allowance.size - load, limit, warnings)


def _size_of(place: Place, name: str) -> int:
    try:
        return size(Edit.of(place.in_tree(name)).text) + _BYTE_ORDER_MARK
    except LingxiError:
        path = os.path.join(place.root, name)
        return os.path.getsize(path) if place.relative(path) else 0
