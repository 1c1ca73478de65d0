"""A tool call, split by the checkout that each of its files lies in.

Each checkout's notes judge its own files, wherever the agent stands. A command is judged by
those of the working folder, and of a repository that it changes to.
"""

from __future__ import annotations

import os

from lingxi_hooks.deliver.moment import EchoError, Moment, Part
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts.actions import Action
from lingxi_hooks.place import Place
from lingxi_hooks.state.opening import is_paused, open_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Answer = TypeVar("Answer")


def split(moment: Moment, action: Action, files: list[str]) -> list[Part]:
    """The working folder's part comes first, even if it holds nothing."""
    parts = {moment.place.root: Part(moment, Action(action.cwd, command=action.command), [])}
    if action.command and action.cwd != moment.event.cwd:
        for place in _judges(moment, action.cwd + "/", is_edited=False):
            if place.state != moment.place.state:
                there = Action(action.cwd, command=action.command)
                parts[place.root] = Part(moment.at(place), there, [])
    for file in files:
        for place in _judges(moment, file, is_edited=bool(action.edits)):
            if not (path := place.relative(file)):
                continue
            part = parts.setdefault(place.root, Part(moment.at(place), Action(action.cwd), []))
            part.paths.append(path)
            part.action.edits += [edit for edit in action.edits if edit.path == file]
    return list(parts.values())


def visited(moment: Moment, roots: list[str], command: str = "") -> list[Part]:
    """A part without files for this checkout, and for each of these that is still there."""
    moments = [moment, *(moment.at(Place(root)) for root in roots if os.path.isdir(root))]
    return [Part(each, Action(moment.event.cwd, command=command), []) for each in moments]


def answers(parts: list[Part], answer: Callable[[Part], Answer]) -> list[Answer]:
    """Each part's. Another checkout that is paused or damaged costs the rest nothing."""
    found = [answer(parts[0])]
    for part in parts[1:]:
        try:
            if not is_paused(open_place(part.moment.place.root)):
                found.append(answer(part))
        except EchoError:
            continue
        except Exception as error:
            _log(part.moment, error)
    return found


def _judges(moment: Moment, file: str, *, is_edited: bool) -> list[Place]:
    """The checkouts whose notes may be about this file."""
    here = moment.place
    try:
        place = Place(os.path.dirname(file))
        if place.root == here.root or not (place.git or os.path.isdir(place.folder("project"))):
            return [here]
    except (OSError, LingxiError):
        return [here]
    judges = [place] if _may_have_notes(place, is_edited=is_edited) else []
    # What was said in a folder of repositories is about them. So is a note that names a nested one.
    if (path := here.relative(file)) and place.state != here.state:
        is_named = any(moment.index.covering(path).values())
        judges += [here] if is_named or not here.git else []
    return judges


def _may_have_notes(place: Place, *, is_edited: bool) -> bool:
    """Personal ones count only for an edit, so that no state is left wherever an agent reads."""
    folders = [place.state, os.path.join(place.root, ".lingxi", "memory")]
    if is_edited:
        folders.append(place.folder("personal"))
    return any(map(os.path.isdir, folders))


def _log(moment: Moment, error: Exception) -> None:
    """An index that caused the error is made anew for the next call."""
    import sqlite3

    from lingxi_hooks.memory.cache import discard_index
    from lingxi_hooks.state.logs import Failure

    if isinstance(error, sqlite3.DatabaseError):
        discard_index(moment.place)
    Failure.of(moment.event.name, error).log(moment.working_place)
