"""A note that the user publishes stays theirs: a local copy stands in where its file is missing.

It is missing on other branches, in other worktrees and after `git clean`. But a file that someone
deleted takes its copy along, and git is asked which of the two has happened.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lingxi_hooks.errors import BusyError, LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.locks import locked
from lingxi_hooks.memory import names, notefile
from lingxi_hooks.memory.history import ALL_EVER_SEEN, OWN_BRANCHES, History
from lingxi_hooks.memory.scan import NOTE_BYTES, Stamps
from lingxi_hooks.place import TRACKED, Place, digest
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import epoch

_LOCK_SECONDS = 0.5
_LOST = "its file is gone, and no branch has it; your copy stands in until you publish or reject it"


class Absences(NamedTuple):
    """Of the copies whose tracked file this checkout lacks."""

    deleted: list[str]
    """The paths of those that do not stand in."""
    watched: list[str]
    """The files on which that depends, beside the notes."""


def copy_path(place: Place, note_id: str) -> str:
    return os.path.join(place.folder("local"), note_id + ".md")


def is_copy(path: str, overlay: Overlay) -> bool:
    """Whether this local file is a copy that nobody has changed."""
    with suppress(OSError, LingxiError):
        return bool(overlay.copy) and digest(read_text(path, NOTE_BYTES)) in overlay.copy
    return False


def behind(place: Place, changed: Iterable[str]) -> list[str]:
    """Those of these tracked files whose copies are not up to date."""
    return [path for path in changed if _text_to_copy(place, path)]


def refresh(place: Place, paths: list[str]) -> bool:
    """Bring their copies up to date. False if that has to wait."""
    try:
        with locked(place.lock("memory"), _LOCK_SECONDS):
            for path in paths:
                if text := _text_to_copy(place, path):
                    _write_copy(place, _id_of(place, path), path, text)
    except (OSError, BusyError):
        return False
    return True


def _id_of(place: Place, path: str) -> str:
    """The id under which this tracked file would have its copy."""
    stem = names.stem(path)
    return stem if os.path.exists(copy_path(place, stem)) else names.without_words(path)


def _is_its_file(place: Place, path: str, overlay: Overlay) -> bool:
    """Whether the copy was made of this file, which may have got other words in its name since."""
    original = os.path.join(place.root, overlay.tracked_path)
    is_beside = os.path.dirname(path) == os.path.dirname(original)
    return path == original or (is_beside and not os.path.lexists(original))


def _text_to_copy(place: Place, path: str) -> str:
    note_id = _id_of(place, path)
    copy = copy_path(place, note_id)
    if not os.path.exists(copy) or os.path.islink(path):
        return ""
    with suppress(OSError, LingxiError):
        overlay = Overlay.read(place, note_id)
        text, copied = read_text(path, NOTE_BYTES), read_text(copy, NOTE_BYTES)
        is_its_file = _is_its_file(place, path, overlay)
        if text == copied:
            is_renamed = is_its_file and path != os.path.join(place.root, overlay.tracked_path)
            is_settled = os.path.isdir(overlay.checkout) and overlay.uncommitted_loss != "deleted"
            return "" if overlay.copy and is_settled and not is_renamed else text
        if is_its_file and digest(copied) in overlay.copy:
            # A file in conflict is no note, and so raises.
            is_this_note = notefile.parse(text).id in ("", note_id)
            return text if is_this_note and _is_newer(text, copied) else ""
    return ""


def _is_newer(text: str, copied: str) -> bool:
    """A visit to another branch shows older forms of a note, and other people's experiments."""
    note, copy = notefile.parse(text), notefile.parse(copied)
    if note.updated_at != copy.updated_at:
        return epoch(note.updated_at) > epoch(copy.updated_at)
    is_revived = note.status == "active" and copy.status != "active"
    is_weakened = copy.blocks and (note.check, note.paths) != (copy.check, copy.paths)
    return not is_revived and not is_weakened


def follow(place: Place, note_id: str, path: str, text: str) -> None:
    """The user has changed this tracked file, so its copy changes with it. Needs the lock."""
    overlay = Overlay.recover(place, note_id)
    if _is_its_file(place, path, overlay) and is_copy(copy_path(place, note_id), overlay):
        _write_copy(place, note_id, path, text)


def _write_copy(place: Place, note_id: str, path: str, text: str) -> None:
    copy, overlay = copy_path(place, note_id), Overlay.read(place, note_id)
    if not overlay.copy:  # it was a twin that nobody knew for a copy
        overlay.published_at, overlay.uncommitted_loss = os.path.getmtime(copy), "kept"
    if overlay.uncommitted_loss == "deleted":  # the file is back
        overlay.uncommitted_loss = ""
    if not os.path.isdir(overlay.checkout):
        overlay.checkout, overlay.tracked_path = place.root, os.path.relpath(path, place.root)
    elif _is_its_file(place, path, overlay):
        overlay.tracked_path = os.path.relpath(path, place.root)
    # Both texts count, so that a kill between the two writes leaves a copy.
    overlay.copy = [digest(read_text(copy)), digest(text)]
    overlay.save(place, note_id)
    write_text(copy, text)


def absences(place: Place, stamps: Stamps) -> Absences:
    tracked = [path for scope in TRACKED for path in stamps[scope]] if stamps["local"] else []
    present = {*map(names.stem, tracked), *map(names.without_words, tracked)}
    missing = {}
    for path in stamps["local"] if place.git else ():
        with suppress(LingxiError):
            if (stem := names.stem(path)) not in present:
                overlay = Overlay.read(place, stem)
                if is_copy(path, overlay):
                    missing[path] = overlay
    if not missing:
        return Absences([], [])
    history = History(place.root, min(overlay.published_at for overlay in missing.values()))
    deleted, losses = [], {}
    for path, overlay in sorted(missing.items()):
        with suppress(LingxiError):  # where git does not answer, the rule is kept
            fate = _fate(place, overlay, history)
            if fate == "unseen":
                fate = losses[Path(path).stem] = _fate_of_the_unseen(overlay, history)
            if fate == "deleted":
                deleted.append(path)
    _note_losses(place, losses)
    originals = {os.path.join(each.checkout, each.tracked_path) for each in missing.values()}
    heads = [os.path.join(place.own_git, "HEAD"), os.path.join(place.git, "refs", "heads")]
    return Absences(deleted, heads + sorted(originals))


def _fate(place: Place, overlay: Overlay, history: History) -> str:
    """Deleted or kept; or unseen, for a file that has just gone and that no branch ever had."""
    name = overlay.tracked_path
    is_elsewhere = Path(overlay.checkout, name).exists()
    if history.is_in_head(place.root, name):
        return "deleted"
    if last := history.last_change(name, OWN_BRANCHES):
        is_removed_there = not is_elsewhere and history.is_in_head(overlay.checkout, name)
        return "deleted" if last == "D" or is_removed_there else "kept"
    return "kept" if is_elsewhere else overlay.uncommitted_loss or "unseen"


def _fate_of_the_unseen(overlay: Overlay, history: History) -> str:
    """`git clean` takes all untracked files. If one as old as this is left, a hand was at work."""
    if history.last_change(overlay.tracked_path, ALL_EVER_SEEN):  # on a branch that is gone
        return "kept"
    left = history.oldest_untracked(overlay.checkout)
    return "deleted" if left <= overlay.published_at else "kept"


def _note_losses(place: Place, losses: dict[str, str]) -> None:
    """What is left in the folder tells only now, so the answer is kept."""
    if not losses:
        return
    with suppress(OSError, LingxiError), locked(place.lock("memory"), _LOCK_SECONDS):
        for note_id, fate in losses.items():
            overlay = Overlay.read(place, note_id)
            overlay.uncommitted_loss = fate
            if fate == "kept" and os.path.isdir(overlay.checkout):
                overlay.review = overlay.review or _LOST
            overlay.save(place, note_id)
