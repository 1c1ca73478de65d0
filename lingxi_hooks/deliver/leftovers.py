"""Hooks that outlive `uninstall`, in a conversation that was open then. They call no model."""

from lingxi_hooks.hosts.protocol import Host
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.receipt import Receipt


def was_uninstalled(place: Place, host: Host) -> bool:
    """Whether the host has no registration left here. A start since shows one that we miss."""
    last_start = Activity.recover(place).fired.get(host.name, 0)
    removed = [name for name, at in Receipt.recover(place).removed_at.items() if at > last_start]
    if not removed or host.is_registered(place):
        return False
    return any(registration.is_among(removed) for registration in host.registrations(place))
