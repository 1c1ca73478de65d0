"""Typed JSON files. A hook reads them, so they rest on neither dataclasses nor pydantic.

A type's fields are its annotated class attributes, and their values the defaults. The annotations
are read at run time, so a module that defines one must not postpone them.
"""

from __future__ import annotations

import os
import time

from lingxi_hooks import quickjson
from lingxi_hooks.errors import BusyError, DamagedError
from lingxi_hooks.files import remove, write_text
from lingxi_hooks.place import Place, digest
from lingxi_hooks.posix import Flock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**options):
        return lambda marked: marked


SET_ASIDE = ".damaged"


@dataclass_transform(kw_only_default=True)
class Stored:
    """A JSON object. Keys that this release does not know are kept as they are."""

    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls._defaults = {name: getattr(cls, name) for name in cls.__annotations__}

    def __init__(self, **values: Any) -> None:
        self._unknown: dict[str, Any] = {}
        for name, default in self._defaults.items():
            if type(default) in (list, dict):
                setattr(self, name, default.copy())
        vars(self).update(values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_json() == other.to_json()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.to_json()})"

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Raises ValueError if a value is not of its field's type."""
        if not isinstance(data, dict):
            raise ValueError("an object is expected")
        stored, kinds = cls(), cls.__annotations__
        for name, value in data.items():
            if name not in kinds:
                stored._unknown[name] = value
                continue
            try:
                setattr(stored, name, _typed(value, kinds[name]))
            except ValueError as error:
                raise ValueError(f"`{name}`: {error}") from None
        return stored

    def to_json(self, *, defaults: bool = False) -> dict[str, Any]:
        """Without `defaults`, only the fields that differ from theirs."""
        data = {}
        for name, default in self._defaults.items():
            value = getattr(self, name)
            if defaults or value != default:
                data[name] = _plain(value, defaults)
        return data | self._unknown

    def replace(self, **values: Any) -> Self:
        """A copy with these fields changed."""
        return type(self)(**vars(self) | values)


def _typed(value: Any, kind: Any) -> Any:
    if type(value) is kind:
        return value
    outer: Any = getattr(kind, "__origin__", kind)
    inner: Any = getattr(kind, "__args__", ())
    if issubclass(outer, Stored):
        return outer.from_json(value)
    if outer is float and isinstance(value, int):
        return value
    if outer is tuple and isinstance(value, list) and len(value) == len(inner):
        return tuple(map(_typed, value, inner))
    if not isinstance(value, outer):
        raise ValueError(f"a {outer.__name__} is expected")
    if outer is list:
        return [_typed(item, inner[0]) for item in value]
    if outer is dict:
        return {key: _typed(item, inner[1]) for key, item in value.items()}
    return value


def _plain(value: Any, defaults: bool) -> Any:
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Stored):
        return value.to_json(defaults=defaults)
    if isinstance(value, dict):
        return {key: _plain(item, defaults) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, defaults) for item in value]
    return value


class StateFile(Stored):
    """One kind of file. A missing one reads as the defaults; a damaged one never does."""

    NAME = ""
    """Its path in the state folder. Where there are many, `{}` stands for the key."""
    DURABLE = True
    """False for what a hook writes, which cannot wait for the disk."""

    @classmethod
    def location(cls, place: Place, key: str = "") -> str:
        return place.at(cls.NAME.format(key))

    @classmethod
    def keys(cls, place: Place) -> list[str]:
        """Those of the files that there are."""
        if "{}" not in cls.NAME:
            return [""] if os.path.exists(cls.location(place)) else []
        folder = os.path.dirname(cls.location(place))
        names = os.listdir(folder) if os.path.isdir(folder) else []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    @classmethod
    def read(cls, place: Place, key: str = "") -> Self:
        """Raises DamagedError."""
        return cls.read_path(cls.location(place, key))

    @classmethod
    def read_path(cls, path: str) -> Self:
        try:
            with open(path, "rb", buffering=0) as file:
                return cls.from_json(quickjson.loads(file.read().decode()))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError, RecursionError) as error:
            raise DamagedError(path, getattr(error, "strerror", error)) from None

    @classmethod
    def read_all(cls, place: Place) -> dict[str, Self]:
        """The whole ones, by key. `doctor` and `status` name the others."""
        found = {}
        for key in cls.keys(place):
            try:
                found[key] = cls.read(place, key)
            except DamagedError:
                continue
        return found

    @classmethod
    def for_display(cls, place: Place) -> Self:
        """The defaults if it is damaged, for output that names the damage and decides nothing."""
        return cls.read_all(place).get("", cls())

    @classmethod
    def recover(cls, place: Place, key: str = "") -> Self:
        """For work that must go on: a damaged file is set aside, where `doctor` names it."""
        try:
            return cls.read(place, key)
        except DamagedError:
            path = cls.location(place, key)
            try:
                os.replace(path, f"{path}.{time.time_ns()}{SET_ASIDE}")
            except OSError:  # it stays where it is, and is named there
                pass
            return cls()

    @classmethod
    def remove(cls, place: Place, key: str = "") -> None:
        remove(cls.location(place, key))

    def save(self, place: Place, key: str = "") -> None:
        text = quickjson.dumps(self.to_json(), ensure_ascii=False)
        write_text(self.location(place, key), text, durable=self.DURABLE)


class HookFile(StateFile):
    """A file that hooks change side by side. No brief is lost for want of writing it."""

    DURABLE = False

    @classmethod
    def changing(cls, place: Place, key: str = "") -> Self:
        """For a `with` block: the file under its lock, saved at the end if it changed."""
        # Sixteen locks serve all files of a kind, so that locks do not pile up.
        name = f"{cls.__name__.lower()}-{digest(key)[0]}"
        lock: Flock | None
        try:
            place.prepare()
            lock = Flock(place.lock(name), wait=1).__enter__()
        except (OSError, BusyError):
            lock = None
        stored = cls.recover(place, key)
        stored._opened = place, key, lock, stored.to_json()
        return stored

    def __enter__(self) -> Self:
        self._opened: tuple[Place, str, Flock | None, dict[str, Any]]
        return self

    def try_to_save(self) -> bool:
        """Whether what it holds now is in its file."""
        place, key, lock, saved = self._opened
        if (now := self.to_json()) != saved:
            try:
                self.save(place, key)
            except OSError:
                return False
            self._opened = place, key, lock, now
        return True

    def __exit__(self, *exception: object) -> None:
        lock = self._opened[2]
        try:
            self.try_to_save()
        finally:
            if lock:
                lock.__exit__()
