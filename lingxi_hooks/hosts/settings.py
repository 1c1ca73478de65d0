"""Adding our entries to a host's settings, and taking them out, without disturbing the user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lingxi_hooks.hosts.launcher import BIN

Table = dict[str, Any]

_SERVER = "lingxi"


class Settings:
    """The data of one file. Each method adds something if we are `wanted`, and else removes it."""

    def __init__(self, data: Table, found: set[str], *, wanted: bool) -> None:
        self.data = data
        self.found = found
        """What looks like ours, but was the user's before we came. Adding records it here."""
        self.wanted = wanted
        self.remarks: list[str] = []
        """What the user should hear about this file."""
        self._registered = _holds_our_hook(data.get("hooks"))

    def set_members(self, keys: tuple[str, ...], ours: list[str]) -> None:
        """Members of a list, in the file of our hooks: without those, none of them is ours."""
        names = {member: "/".join((*keys, member)) for member in ours}
        with self._at(self.data, keys, list) as held:
            if self.wanted and not self._registered:
                self.found.update(names[member] for member in ours if member in held)
            if self.wanted:
                held += [member for member in ours if member not in held]
            elif self._registered:
                added = [member for member in ours if names[member] not in self.found]
                held[:] = [member for member in held if member not in added]

    def set_server(self, key: str, server: Table) -> bool:
        """Our MCP server. False if its name is taken by another, which stays as it is."""
        with self._at(self.data, (key,), dict) as servers:
            entry = servers.get(_SERVER, {})
            if _SERVER in servers and not _is_our_server(entry):
                self.remarks.append(f"has its own server `{_SERVER}`, which is left as it is")
                return False
            if added := ", ".join(f"`{name}`" for name in entry if name not in server):
                fate = "stays there" if self.wanted else "went with it"
                self.remarks.append(
                    f"had {added} inside our server's entry, which {fate}. "
                    "If that was meant for the whole file, put it at the top"
                )
            if self.wanted:
                servers[_SERVER] = entry | server
            else:
                servers.pop(_SERVER, None)
        return True

    def set_hooks(self, ours: dict[str, list[Table]]) -> None:
        """Replace our hook groups where they stand, since an approval covers a hook's position."""
        ours = ours if self.wanted else {}
        with self._at(self.data, ("hooks",), dict) as events:
            registered = [event for event in events if _holds_our_hook(events[event])]
            for event in dict.fromkeys([*ours, *registered]):
                with self._at(events, (event,), list, "hooks/") as groups:
                    position = _our_position(groups)
                    others = _without_ours(groups)
                    groups[:] = others[:position] + ours.get(event, []) + others[position:]

    @contextmanager
    def _at(
        self, table: Table, keys: tuple[str, ...], kind: type, above: str = ""
    ) -> Iterator[Any]:
        """The table or list under `keys`. It is made if need be, and dropped if we empty it."""
        key, name = keys[0], above + keys[0]
        expected: Any = dict if keys[1:] else kind
        held: Any = table.get(key, expected())
        if not isinstance(held, expected):
            if self.wanted:
                raise ValueError(f"`{name}` is no {'table' if expected is dict else 'list'}")
            yield kind()
            return
        was_empty = key in table and not held
        if was_empty and self.wanted:
            self.found.add(name)
        if keys[1:]:
            with self._at(held, keys[1:], kind, f"{name}/") as inner:
                yield inner
        else:
            yield held
        if held:
            table[key] = held
        elif not was_empty and name not in self.found:
            table.pop(key, None)


def _is_our_server(entry: object) -> bool:
    return isinstance(entry, dict) and BIN in str(entry.get("args"))


def is_our_handler(value: object) -> bool:
    command = (value.get("command") or value.get("bash")) if isinstance(value, dict) else ""
    return f'{BIN}/lingxi-hook"' in str(command)


def _holds_our_hook(value: object) -> bool:
    if isinstance(value, dict):
        return is_our_handler(value) or any(map(_holds_our_hook, value.values()))
    return isinstance(value, list) and any(map(_holds_our_hook, value))


def _our_position(groups: list[Any]) -> int:
    for position, group in enumerate(groups):
        if _holds_our_hook(group):
            return position
    return len(groups)


def _without_ours(groups: list[Any]) -> list[Any]:
    others = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(handlers, list) or not any(map(is_our_handler, handlers)):
            others.append(group)
        elif rest := [handler for handler in handlers if not is_our_handler(handler)]:
            others.append(group | {"hooks": rest})
    return others
