"""Restoring what capture knows: each conversation's record, sightings, the queue and progress."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from lingxi_hooks.backup import contents, merging
from lingxi_hooks.backup.plan import Plan
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.place import Place
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.progress import Progress, key_of
from lingxi_hooks.state.question import Question
from lingxi_hooks.state.queue import Checkpoint, RememberRequest
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.state.stored import HookFile, StateFile
from lingxi_hooks.state.tally import Tally
from lingxi_hooks.state.usage import Usage

File = TypeVar("File", bound=StateFile)
_MERGED = (Overlay, ConversationRecord, Usage, Tally, Lessons, Progress)
_NOUNS: dict[type[StateFile], str] = {
    Question: "question",
    Checkpoint: "unfinished job",
    RememberRequest: "queued request",
}


class StatePlanner:
    def __init__(self, plan: Plan, place: Place, staged: Place, home: str, roots: list[str]):
        """`home` and `roots` are the user's folder and the checkouts where the backup was made."""
        self._plan, self._place, self._staged = plan, place, staged
        self._home, self._roots = home, roots
        found = transcripts.find({*roots, *place.checkouts()})
        self._transcripts = {key_of(path): str(path) for path in found}

    def records(self) -> None:
        def merge(ours: ConversationRecord, theirs: ConversationRecord) -> None:
            merging.record(ours, theirs.replace(transcript=self._moved(theirs.transcript)))

        self._merge("conversation record", ConversationRecord, merge)

    def the_rest(self, *, is_repeated: bool) -> None:
        """Progress is last: a conversation counts as read only once what it taught is here."""
        self._merge("usage count", Usage, merging.usage)
        self._merge("tally", Tally, merging.tally)
        overlays = Overlay.read_all(self._place).values()
        in_notes = [sighting for overlay in overlays for sighting in overlay.sightings]
        self._merge("sightings file", Lessons, partial(merging.lessons, in_notes=in_notes))
        self._drafts()
        self._whole_files(is_repeated)
        self._merge("progress file", Progress, self._progress)
        self._plan.steps.append(self._remember_roots)

    def _merge(self, what: str, kind: type[File], merge: Callable[[File, File], None]) -> None:
        for key, theirs in kind.read_all(self._staged).items():
            ours = kind.read(self._place, key)
            merge(ours, theirs)
            if ours != kind.read(self._place, key):
                self._plan.add(what, partial(self._save, ours, theirs, key, merge))

    def _save(
        self, merged: File, theirs: File, key: str, merge: Callable[[File, File], None]
    ) -> None:
        if not isinstance(merged, HookFile):
            return StateFile.save(merged, self._place, key)  # a kind's own `save` drops the old
        with merged.changing(self._place, key) as current:  # a hook may have changed it since
            merge(current, theirs)
            if not current.try_to_save():
                path = current.location(self._place, key)
                raise LingxiError(f"{path} cannot be written. Mend that, and restore again.")
        return None

    def _progress(self, ours: Progress, theirs: Progress) -> None:
        for entry in theirs.sessions.values():
            entry.path = self._moved(entry.path)
            if not os.path.exists(entry.path):  # or it expires before its transcript is copied
                entry.at = time.time()
        merging.progress(ours, theirs)

    def _moved(self, transcript: str) -> str:
        """Where it is on this machine, or will be once the host's folder is copied."""
        path = Path(transcript)
        if not transcript or os.path.exists(transcript):
            return transcript
        if path.is_relative_to(self._home):
            path = Path.home() / path.relative_to(self._home)
        return self._transcripts.get(key_of(path), str(path))

    def _whole_files(self, is_repeated: bool) -> None:
        seen = Progress.read(self._place).seen_turns()
        for kind in (kind for kind in contents.KINDS if kind not in _MERGED):
            what = _NOUNS.get(kind, "state file")
            for key, theirs in kind.read_all(self._staged).items():
                source, target = (Path(kind.location(p, key)) for p in (self._staged, self._place))
                if target.exists():
                    if kind.read(self._place, key) != theirs:
                        self._keep_ours(f"the {what} {key or target.name}", source)
                elif not _is_done_here(theirs, seen, is_repeated):
                    self._plan.copy(what, source, target)

    def _drafts(self) -> None:
        for draft in sorted(Path(self._staged.at("drafts")).glob("*.md")):
            target = Path(self._place.at("drafts", draft.name))
            base = draft.with_suffix(".base")
            if not target.exists() and base.exists():
                self._plan.copy("draft file", base, target.with_suffix(".base"))
                self._plan.copy("draft file", draft, target)
            elif target.exists() and target.read_bytes() != draft.read_bytes():
                self._keep_ours(f"the draft of {draft.stem}", draft)

    def _keep_ours(self, what: str, source: Path) -> None:
        self._plan.keep_ours(what, source, self._staged.state, self._place.state)

    def _remember_roots(self) -> None:
        """As for a removed worktree, the conversations that were held there are still found."""
        with Activity.changing(self._place) as activity:
            activity.checkouts = dict.fromkeys(self._roots, time.time()) | activity.checkouts


def _is_done_here(work: StateFile, seen: set[str], is_repeated: bool) -> bool:
    if isinstance(work, Checkpoint):
        return bool(work.read_turns) and seen.issuperset(work.read_turns)
    return is_repeated and isinstance(work, RememberRequest)
