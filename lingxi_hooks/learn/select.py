"""Step 1: which conversations are due, and which of their turns a model should see."""

import math
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from lingxi_hooks.config import Config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.learn import quotes
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.place import Place
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.state import pauses
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.progress import Entry, Progress, key_of, size_and_time

_BOOKKEEPING = re.compile(
    r"(?i)\b(?:git|status|diff|log|commit|push|pull|run|rerun|the tests?|build|show|"
    r"list|ls|files|changes|open a pr|test|testing|ping|time)\b|提交|推送"
)
_RULE_SIGN = re.compile(
    r"(?i)\b(?:no|not|never|don'?t|always|only|must|should|stop|before|after|every|each)\b|别|不要"
)


def due(
    place: Place,
    config: Config,
    progress: Progress,
    *,
    backfill: bool = False,
    ended_by: float = math.inf,
) -> list[Path]:
    """This repository's finished conversations that hold something unread, newest first."""
    records = ConversationRecord.read_all(place).values()
    known = {key_of(Path(record.transcript)): record for record in records if record.transcript}
    roots = checkouts(place)
    paths = [Path(entry.path) for entry in progress.having("waiting")]
    paths += [Path(record.transcript) for record in known.values()]
    paths += transcripts.find(roots)
    found: dict[str, tuple[float, Path]] = {}
    for path in dict.fromkeys(paths):
        with suppress(OSError, LingxiError):
            key, idle = key_of(path), time.time() - path.stat().st_mtime
            entry, record = progress.sessions.get(key), known.get(key)
            if entry and _is_dealt_with(entry, path, backfill):
                continue
            is_expected = bool(record or (entry and entry.state == "waiting"))
            if idle > config.lookback_days * 86400 and not (backfill or is_expected):
                continue
            has_ended = record and 0 < record.ended <= ended_by
            is_finished = has_ended or abs(idle) >= config.idle_minutes * 60
            if is_finished and (is_expected or _is_ours(path, place, roots)):
                found[key] = (idle, path)
    return [path for _, path in sorted(found.values())]


def _is_dealt_with(entry: Entry, path: Path, backfill: bool) -> bool:
    if entry.state == "waiting" or entry.stamp != size_and_time(path):
        return False
    return entry.state == "done" or not backfill


def checkouts(place: Place) -> set[str]:
    """The roots of this repository's checkouts, removed worktrees among them."""
    roots = {*place.checkouts(), *Activity.recover(place).checkouts}
    return {root for root in roots if os.path.isabs(root)}


def _is_ours(path: Path, place: Place, roots: set[str]) -> bool:
    cwd = transcripts.read(path, head_only=True).cwd
    if not os.path.isabs(cwd):
        return False
    if os.path.isdir(cwd):  # a repository nested in ours is another repository
        return Place(cwd).state == place.state
    return any(Path(cwd).is_relative_to(root) for root in roots)


def reason_to_skip(conversation: Conversation, place: Place, config: Config) -> str:
    if conversation.subagent:
        return "a subagent's conversation"
    if conversation.own:
        return "one of lingxi's own model calls"
    if ConversationRecord.recover(place, conversation.id).private:
        return "lingxi was paused during it"
    if ConversationRecord.was_damaged(place, conversation.id):
        return "its record was damaged, so it is not known whether lingxi was paused during it"
    if (
        conversation.turns
        and all(turn.scripted for turn in conversation.turns)
        and not config.capture_scripted
    ):
        return "scripted; set `capture_scripted = true` in your config to learn from such runs"
    return ""


def unread(
    conversation: Conversation, place: Place, config: Config, seen: set[str], notes: list[Note]
) -> list[Turn]:
    """The turns to send; none if all that is new is chatter or bookkeeping."""
    paused = pauses.spans(place)
    kept = [note for note in notes if note.state is not State.WAITING]
    turns = {
        turn.id: turn
        for turn in conversation.turns
        if turn.id not in seen
        and (config.capture_scripted or not turn.scripted)
        and not any(start <= turn.at <= end for start, end in paused)
        and not _is_about_the_memory(turn, kept)
    }
    return list(turns.values()) if any(map(_may_teach, turns.values())) else []


def _is_about_the_memory(turn: Turn, notes: list[Note]) -> bool:
    if turn.skill == "remember":
        return quotes.is_kept(turn.text, notes)
    return turn.skill in ("inbox", "init") or bool(
        re.search(r"(?i)(?<![\w/.-])lingxi(?![\w/-])", turn.text)
    )


def _may_teach(turn: Turn) -> bool:
    if turn.question or turn.skill == "remember":
        return True
    text = turn.text.replace("[pasted text]", "")
    return not is_chatter(text if _RULE_SIGN.search(text) else _BOOKKEEPING.sub("", text))
