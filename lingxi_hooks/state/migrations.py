"""From each format of the state folder to the next.

A step may be killed, and may meet files that are newer than its format, so each can be repeated.
A file that it cannot read is set aside, where `doctor` names it.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.files import read_text, write_text
from lingxi_hooks.locks import locked
from lingxi_hooks.place import TRACKED, Place, digest
from lingxi_hooks.state import adoption
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.draft import Draft
from lingxi_hooks.state.label import FORMAT, Label
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.stored import SET_ASIDE

_HOOKS_WAIT = 5


def upgrade(place: Place) -> None:
    place.prepare()
    with locked(place.lock("upgrade"), _HOOKS_WAIT):
        label = Label.recover(place)
        if label.format == FORMAT:
            return
        adoption.adopt(place)
        if not place.git:
            label.root, label.birthmark = place.root, adoption.birthmark(place.root)
        while label.format < FORMAT:
            for step in _STEPS[label.format + 1]:
                step(place)
            label.format += 1
            label.save(place)


def _old_file(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        data = None
    if isinstance(data, dict):
        return data
    path.replace(f"{path}{SET_ASIDE}")
    return {}


def _gather_activity(place: Place) -> None:
    """Eight kinds of small file become one."""
    state = Path(place.state)
    names = ["worker.json", "news.json", "announced.json", "queue/work", "queue/woken"]
    fired, checkouts = (
        [path for path in state.glob(f"{folder}/[!.]*") if path.suffix != SET_ASIDE]
        for folder in ("fired", "checkouts")
    )
    marker = state / "second-look-failed"
    worker, news, announced, work, woken = (_old_file(state / name) for name in names)
    values = {
        "fired": {path.name: at for path in fired if (at := _old_file(path).get("at"))},
        "checkouts": {
            root: path.stat().st_mtime
            for path in checkouts
            if (root := _old_file(path).get("root"))
        },
        "work_at": work.get("at"),
        "woken_at": woken.get("at"),
        "ran_at": worker.get("ran_at"),
        "called_at": worker.get("called_at"),
        "failure": worker.get("failure"),
        "second_look_failed": marker.exists(),
        "has_news": bool(news),
        "learned": news.get("learned"),
        "waiting": news.get("waiting"),
        "announced": announced.get("waiting"),
    }
    if found := {name: value for name, value in values.items() if value}:
        merged = found | Activity.recover(place).to_json()
        write_text(Activity.location(place), json.dumps(merged))
    for path in [*(state / name for name in names), *fired, *checkouts, marker]:
        path.unlink(missing_ok=True)
    for folder in ("fired", "checkouts"):
        with suppress(OSError):
            (state / folder).rmdir()


def _gather_progress(place: Place) -> None:
    path = Path(place.at("compared.json"))
    if "rules" in (compared := _old_file(path)):
        with suppress(DamagedError):
            progress = Progress.read(place)
            progress.mark_compared(compared["rules"])
            progress.save(place)
    path.unlink(missing_ok=True)


def _rename_read_turns(place: Place) -> None:
    for path in Path(place.at("queue", "jobs")).glob("*.json"):
        if "read" in (job := _old_file(path)):
            job["read_turns"] = job.pop("read")
            write_text(path, json.dumps(job, ensure_ascii=False))


def _mark_own_acts(place: Place) -> None:
    """What the user said in no conversation, they typed into a command."""
    for note_id, overlay in Overlay.read_all(place).items():
        if overlay.said_at and not overlay.origin and not overlay.said:
            overlay.acted_at = overlay.said_at
            overlay.save(place, note_id)


def _mark_copies(place: Place) -> None:
    """A worktree's rule had a local copy, which only its name told from a note of its own."""
    roots = place.checkouts()
    for copy in Path(place.folder("local")).glob("*.md"):
        if not re.fullmatch(r"MEM-[0-9A-Z]{6}", copy.stem):  # people's own ids repeat
            continue
        names = [f".lingxi/memory/{scope}/{copy.name}" for scope in TRACKED]
        found = [(root, name) for root in roots for name in names if Path(root, name).is_file()]
        with suppress(LingxiError):
            overlay = Overlay.read(place, copy.stem)
            if found and not overlay.copy:
                overlay.checkout, overlay.tracked_path = found[0]
                overlay.copy, overlay.uncommitted_loss = [digest(read_text(copy))], "kept"
                overlay.published_at = copy.stat().st_mtime
                overlay.save(place, copy.stem)


def _give_drafts_a_base(place: Place) -> None:
    """Format 1 went on from a draft only while its note was older, so that note is its base."""
    for path in Path(place.at("drafts")).glob("*.md"):
        draft = Draft(place, path.stem)
        for scope in (*TRACKED, "personal", "local", "inbox"):
            with suppress(OSError, LingxiError):
                note = Path(place.folder(scope), path.name)
                is_older = note.stat().st_mtime <= path.stat().st_mtime
                if is_older and not note.is_symlink() and not draft.exists():
                    write_text(draft.base, read_text(note))


_STEPS: dict[int, tuple[Callable[[Place], None], ...]] = {
    2: (
        _gather_activity,
        _gather_progress,
        _rename_read_turns,
        _mark_own_acts,
        _mark_copies,
        _give_drafts_a_base,
    ),
}
"""By the format that they lead to."""
