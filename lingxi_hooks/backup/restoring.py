"""Restoring a backup. It only adds, so one that was cut short is finished by the next."""

import copy
import os
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from lingxi_hooks.backup import archive, contents, history, settings
from lingxi_hooks.backup.capture import StatePlanner
from lingxi_hooks.backup.notes import plan_notes
from lingxi_hooks.backup.plan import Plan, write_bytes
from lingxi_hooks.backup.repository import Repository
from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.locks import locked
from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.label import Label
from lingxi_hooks.state.migrations import upgrade

_WORKER_SECONDS = 120


@dataclass
class Restored:
    plan: Plan
    saved_at: float
    root: str
    """Of the repository whose part was taken, if one was."""
    others: list[str]


def restore(path: Path, place: Place, *, source: str = "", personal: bool = False) -> Restored:
    backup = archive.read(path)
    manifest = backup.manifest
    number = None if personal else _part_for(path, place, manifest.repositories, source)
    repository = None if number is None else manifest.repositories[number]
    root = repository.root if repository else ""
    stamp = f"{datetime.fromtimestamp(manifest.saved_at, UTC):%Y%m%dT%H%M%S}"
    plan = Plan(f"{stamp}-{digest(f'{manifest.saved_at}{root}')}")
    with TemporaryDirectory(prefix="lingxi-") as scratch, ExitStack() as locks:
        staged = _staged(path, backup, number, place, Path(scratch))
        os.makedirs(place.home, 0o700, exist_ok=True)
        place.prepare()
        locks.enter_context(locked(place.lock("worker"), _WORKER_SECONDS))
        for lock in (place.lock("questions"), place.lock("memory"), f"{place.home}/locks/file"):
            locks.enter_context(locked(lock))
        _plan(plan, place, staged, manifest, repository)
        for step in plan.steps:
            step()
    others = [one.root for one in manifest.repositories if one is not repository]
    return Restored(plan, manifest.saved_at, root, others)


def _part_for(path: Path, place: Place, saved: list[Repository], source: str) -> int | None:
    """Which of the backup's repositories this one is."""
    if not saved and not source:
        return None
    here = Repository.at(place)
    if source:
        fitting = [one for one in saved if one.root == source.rstrip("/")]
    else:
        fitting = [one for one in saved if one.is_same(here)]
        fitting = [one for one in fitting if one.root == here.root] or fitting
    if len(fitting) == 1:
        return saved.index(fitting[0])
    roots = ", ".join(one.root for one in fitting or saved) or "no repository"
    if fitting:
        raise archive.refusal(path, f"holds several clones: {roots}", "Name one with --from")
    raise archive.refusal(
        path,
        f"is a backup of {roots}, not of {source or place.root}",
        "Run this in a clone of that, name it with --from to take it here all the same, or take "
        "only personal notes and settings with --personal",
    )


def _staged(
    path: Path, backup: archive.Archive, number: int | None, place: Place, scratch: Path
) -> Place:
    """The backup as a place of its own, in today's format, with every state file found whole."""
    staged = copy.copy(place)
    part = "nothing" if number is None else contents.folder_of(number)
    staged.root = str(scratch)
    staged.home, staged.state = str(scratch / contents.HOME), str(scratch / part)
    for name, data in backup.files.items():
        if name.partition("/")[0] in (contents.HOME, part):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
    Label(format=backup.manifest.format).save(staged)
    upgrade(staged)
    try:
        for kind in contents.KINDS:
            for key in kind.keys(staged):
                kind.read(staged, key)
        if (config := Path(staged.home, contents.CONFIG)).exists():
            tomllib.loads(read_text(config))
    except DamagedError:
        raise archive.refusal(path, f"is damaged (in {kind.NAME.format(key)})") from None
    except (LingxiError, ValueError, RecursionError):
        raise archive.refusal(path, f"is damaged (in {contents.CONFIG})") from None
    return staged


def _plan(
    plan: Plan,
    place: Place,
    staged: Place,
    manifest: archive.Manifest,
    repository: Repository | None,
) -> None:
    """What keeps words from a model comes first, in case the rest is cut short."""
    for everywhere in (True, False):
        history.plan_pauses(plan, place, staged, everywhere=everywhere, at=manifest.saved_at)
    _plan_settings(plan, place, staged)
    if not repository:
        return plan_notes(plan, place, staged, [])
    state = StatePlanner(plan, place, staged, manifest.home, repository.checkouts)
    state.records()
    plan_notes(plan, place, staged, repository.tracked)
    history.plan_logs(plan, place, staged)
    done = plan.aside(place.state) / "done"
    state.the_rest(is_repeated=done.exists())
    return plan.steps.append(lambda: write_bytes(done, b""))


def _plan_settings(plan: Plan, place: Place, staged: Place) -> None:
    source = Path(staged.home, contents.CONFIG)
    if not source.exists():
        return
    edit = Edit.of(Path(place.home, contents.CONFIG))
    added, differing = settings.merge(edit, read_text(source))
    edit.check()
    plan.steps.append(lambda: edit.save(place))
    if added:
        plan.restored["setting"] += len(added)
        plan.remarks.append(f"Set in {edit.path}: {', '.join(added)}")
    if differing:
        plan.keep_ours(f"the setting of {', '.join(differing)}", source, staged.home, place.home)
