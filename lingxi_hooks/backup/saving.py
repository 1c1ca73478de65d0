"""Making a backup. It waits for no model: what it takes is what a kill would have left."""

import json
import os
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lingxi_hooks.backup import archive, contents, settings
from lingxi_hooks.backup.repository import Repository
from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.git import git
from lingxi_hooks.learn.schedule import checkouts
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.logs import Delivery
from lingxi_hooks.state.usage import Usage

_TRIES = 50
# Hooks write these at any time, and nothing else has to agree with them.
_RESTLESS = (Usage.NAME.format("*"), Delivery.NAME, Delivery.NAME + ".1")
_RECORDS = ConversationRecord.NAME.format("*")
_OF_THE_TEAM = (".lingxi/memory/*/*.md", ".lingxi/tasks/*.md", ".lingxi/config.toml")


@dataclass
class Saved:
    roots: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def notes_in(self, folder: str) -> int:
        return sum(1 for name in self.files if name.startswith(folder + "/"))


def save(path: Path, places: list[Place]) -> Saved:
    """The home, and the state of each of these places that is a repository or has any."""
    path, saved = Path(os.path.realpath(path)), Saved()
    if not path.parent.is_dir():
        raise LingxiError(f"There is no folder {path.parent}. Create it, or name another.")
    repositories: list[Repository] = []
    for place in {place.state: place for place in places}.values():
        files = _state(place, saved.remarks)
        if files or place.git:
            folder = contents.folder_of(len(repositories))
            saved.files |= {f"{folder}/{name}": data for name, data in files.items()}
            repositories.append(_described(place))
            saved.remarks += _about_git(place, path)
    home = _home(places[0], saved.remarks)
    saved.files |= {f"{contents.HOME}/{name}": data for name, data in home.items()}
    saved.roots = [repository.root for repository in repositories]
    _check_names_and_notes(saved)
    _check_target(path, saved)
    manifest = archive.Manifest(
        saved_at=time.time(),
        home=str(Path.home()),
        repositories=repositories,
        files=sorted(saved.files),
    )
    archive.write(path, archive.Archive(manifest, saved.files))
    return saved


def _read(folder: str, patterns: list[str]) -> dict[str, bytes]:
    files = {}
    for path in (path for pattern in patterns for path in sorted(Path(folder).glob(pattern))):
        with suppress(FileNotFoundError):
            if path.is_file() and not path.name.startswith("."):
                if path.stat().st_size > archive.MOST_BYTES:
                    raise LingxiError(f"{path} is too large for a backup. Move it away first.")
                files[str(path.relative_to(folder))] = path.read_bytes()
    return files


def _at_one_moment(folder: str, patterns: list[str]) -> dict[str, bytes]:
    """Two readings that agree show the files as they all were between the two."""
    files = _read(folder, patterns)
    for _ in range(_TRIES):
        files, before = _read(folder, patterns), files
        if files == before:
            return files
    raise LingxiError(f"Nothing was saved: {folder} keeps changing. Try again shortly.")


def _state(place: Place, remarks: list[str]) -> dict[str, bytes]:
    steady = [name for name in contents.IN_THE_STATE if name not in (*_RESTLESS, _RECORDS)]
    with locked(place.lock("memory")) if place.can_write else nullcontext():
        files = _at_one_moment(place.state, steady)
    files |= _read(place.state, list(_RESTLESS)) | _records(place)
    for kind in contents.KINDS:
        for name in [name for name in files if Path(name).match(kind.NAME.format("*"))]:
            try:
                kind.from_json(json.loads(files[name]))
            except (ValueError, RecursionError):
                del files[name]
                remarks.append(f"Left out {place.at(name)}, which is damaged.")
    return files


def _records(place: Place) -> dict[str, bytes]:
    """Of each conversation, only what decides whether it may be read, and by whom."""
    records = {}
    for key in ConversationRecord.keys(place):
        try:
            whole = ConversationRecord.read(place, key)
        except DamagedError:  # it may have been paused
            whole = ConversationRecord(private=True)
        records[key] = ConversationRecord(
            transcript=whole.transcript,
            ended=whole.ended,
            private=whole.private,
            paused_prompts=whole.paused_prompts,
            paused_until=whole.paused_until,
            forked_at=whole.forked_at,
            host=whole.host,
            endpoints=scrub_all(whole.endpoints),
        )
    for key in ConversationRecord.set_aside(place):
        records.setdefault(key, ConversationRecord()).private = True
    return {
        ConversationRecord.NAME.format(key): json.dumps(record.to_json()).encode()
        for key, record in records.items()
        if record.to_json()
    }


def _home(place: Place, remarks: list[str]) -> dict[str, bytes]:
    files = _at_one_moment(place.home, list(contents.IN_THE_HOME))
    if files.pop(contents.CONFIG, None) is not None:
        path = Path(place.home, contents.CONFIG)
        try:
            text, left_out = settings.without_credentials(path)
            files[contents.CONFIG] = text.encode()
            remarks += left_out
        except LingxiError:
            remarks.append(f"Left out {path}, which cannot be read. `lingxi doctor` says why.")
    return files


def _described(place: Place) -> Repository:
    repository = Repository.at(place)
    repository.checkouts = sorted(checkouts(place))
    repository.tracked = [note.id for note in Store(place).notes.values() if note.tracked]
    return repository


def _about_git(place: Place, target: Path) -> list[str]:
    if not place.git:
        if Path(place.root, ".lingxi", "memory", "project").is_dir():
            return [f"{place.root}/.lingxi is not in the backup. Copy it with its folder."]
        return []
    remarks = []
    for root in place.checkouts():
        if not Path(root, ".lingxi").is_dir():
            continue
        ask = partial(git, root, allowed=(0, 128))  # a broken worktree is no reason to save nothing
        if ask("status", "--porcelain", "--untracked-files=normal", "--", ".lingxi"):
            remarks.append(
                f"{root}/.lingxi has uncommitted changes, which are not in the backup. "
                "Commit and push those."
            )
        if ask("ls-files", "--others", "--ignored", "--exclude-standard", *_OF_THE_TEAM):
            remarks.append(
                f"Git ignores notes, tasks or settings in {root}/.lingxi, and they are not in the "
                "backup. Copy that folder too."
            )
    if place.own(str(target)):
        remarks.append(
            f"{target} is in the repository, and holds your own words. Do not commit it."
        )
    return remarks


def _check_names_and_notes(saved: Saved) -> None:
    for name, data in list(saved.files.items()):
        if not contents.is_known(name, len(saved.roots)):
            del saved.files[name]
            saved.remarks.append(f"Left out {name!r}, whose name is not plain text. Rename it.")
        elif name.endswith(".md") and scrub(text := data.decode(errors="replace")) != text:
            saved.remarks.append(f"{name} seems to hold a secret, and is saved as you wrote it.")


def _check_target(path: Path, saved: Saved) -> None:
    """Only an earlier backup is replaced, and only by one that covers as much."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        earlier = archive.read(path).manifest
    except LingxiError:
        raise LingxiError(
            f"{path} exists, and is no backup that this lingxi reads. Name another file."
        ) from None
    if _has_notes(earlier.files) and not _has_notes(list(saved.files)):
        raise LingxiError(
            f"{path} holds notes, and there are none to save here. `lingxi restore` brings them "
            "back. For a new backup, name another file."
        )
    for one in earlier.repositories:
        if one.root not in saved.roots:
            raise LingxiError(
                f"{path} is a backup of {one.root}, which this one would lack. Name another file, "
                "or that repository too."
            )


def _has_notes(names: list[str]) -> bool:
    return any(name.lower().endswith(".md") for name in names)
