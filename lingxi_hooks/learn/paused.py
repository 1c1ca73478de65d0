"""Keeping what was said during a pause from a model, in whichever transcript it turns up.

A conversation in which a hook saw the pause is skipped whole. This is for the others: its forks,
those in which no hook fired, and those that were paused in another repository.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from lingxi_hooks.errors import DamagedError, LingxiError
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.place import Place
from lingxi_hooks.state import pauses
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.progress import key_of

_SAME_MOMENT = 3
"""Seconds between a prompt's time in the transcript and its hook's."""
_DAY = 86400

Spans = list[tuple[float, float]]


def turns_to_send(conversation: Conversation, place: Place) -> list[Turn]:
    """Without those from a pause. After one, only the human's words: the assistant may quote it."""
    turns, lineage = conversation.turns, _ancestors(conversation, place)
    spans: Spans = []
    private: dict[str, ConversationRecord] = {}
    for visited in _places(conversation, lineage.values(), place):
        spans += pauses.spans(visited)
        private |= _private_records(visited)
    if not turns or conversation.id in private:
        return []
    ancestors = [
        path for name, path in lineage.items() if name in private or _was_paused(path, spans)
    ]
    withheld = _copied_by_id(conversation, private) | _copied_by_text(conversation, ancestors)
    kept, knows_of_it, follows_a_pause = [], bool(ancestors), False
    ends = [*(turn.at for turn in turns[1:]), conversation.ended_at]
    for turn, end in zip(turns, ends, strict=True):
        if turn.id in withheld or _overlaps(spans, turn.at, turn.at):
            knows_of_it = True
            continue
        runs_into_a_pause = _overlaps(spans, turn.at, end)
        if knows_of_it or runs_into_a_pause:
            turn = replace(turn, reply="", did_after=[])
        if not (knows_of_it or follows_a_pause):
            kept.append(turn)
        elif not turn.question:  # the question, and mostly the answer, are the assistant's words
            kept.append(replace(turn, assistant="", edited=[], did_before=[]))
        follows_a_pause = runs_into_a_pause
    return kept


def _places(
    conversation: Conversation, ancestors: Iterable[Path | None], here: Place
) -> Iterable[Place]:
    """The repositories in which it, or what it was forked from, was held. Each has its pauses."""
    turns = conversation.turns + conversation.abandoned
    for path in ancestors:
        turns += _turns_if_readable(path) or []
    folders = filter(os.path.isdir, {conversation.cwd, *(turn.cwd for turn in turns)})
    return {place.state: place for place in (*map(Place, folders), here)}.values()


def _overlaps(spans: Spans, first: float, last: float) -> bool:
    return any(start <= max(first, last) and first <= end for start, end in spans)


def _private_records(place: Place) -> dict[str, ConversationRecord]:
    """By conversation. One whose record is damaged may have been paused."""
    found = {name: ConversationRecord(private=True) for name in ConversationRecord.set_aside(place)}
    for name in ConversationRecord.keys(place):
        path = ConversationRecord.location(place, name)
        with suppress(FileNotFoundError):
            if record := _record_if_private(path, _stamp(path)):
                found[name] = record
    return found


def _ancestors(conversation: Conversation, place: Place) -> dict[str, Path | None]:
    """Those that it says it was forked from, and those that they name, with their transcripts."""
    found: dict[str, Path | None] = {}
    waiting = list(conversation.ancestors)
    paths = transcripts.find([place.root]) if waiting else []
    while waiting:
        name = waiting.pop()
        if name in found:
            continue
        named = (path for path in paths if key_of(path).endswith(name))
        recorded = ConversationRecord.recover(place, name).transcript
        found[name] = path = Path(recorded) if os.path.isfile(recorded) else next(named, None)
        if path:
            with suppress(LingxiError):
                waiting += transcripts.read(path, head_only=True).ancestors
    return found


def _was_paused(path: Path | None, spans: Spans) -> bool:
    turns = _turns_if_readable(path) if spans else None
    return any(_overlaps(spans, turn.at, turn.at) for turn in turns or ())


def _copied_by_id(conversation: Conversation, private: dict[str, ConversationRecord]) -> set[str]:
    """A fork that names no parent has that one's turns with their ids and times, and its folder."""
    began = conversation.turns[0].at
    copied: set[str] = set()
    for name, record in private.items():
        path = Path(record.transcript or Path(conversation.path).parent / f"{name}.jsonl")
        try:
            if path.stat().st_mtime > began - _DAY:
                copied.update(turn.id for turn in _own_turns(path, record))
        except (OSError, LingxiError):
            copied.update(_copied_by_time(conversation.turns, record))
    return copied


def _copied_by_time(turns: list[Turn], record: ConversationRecord) -> list[str]:
    """Where the parent's transcript is gone. Not all that the human says passes a hook."""
    if not any(abs(turn.at - at) <= _SAME_MOMENT for turn in turns for at in record.paused_prompts):
        return []
    start, end = record.paused_prompts[0] - _SAME_MOMENT, record.paused_until + _SAME_MOMENT
    return [turn.id for turn in turns if start <= turn.at <= end]


def _copied_by_text(conversation: Conversation, ancestors: list[Path | None]) -> set[str]:
    """A fork that names its parent may have that one's words under new ids and times."""
    if not conversation.holds_copies:
        return set()
    said: set[str] = set()
    for turns in map(_turns_if_readable, ancestors):
        if turns is None:  # nothing tells the copies from the rest
            return {turn.id for turn in conversation.turns}
        said.update(turn.text for turn in turns)
    return {turn.id for turn in conversation.turns if turn.text in said}


def _turns_if_readable(path: Path | None) -> list[Turn] | None:
    try:
        return _turns(path, _stamp(path)) if path else None
    except (OSError, LingxiError):
        return None


def _own_turns(path: Path, record: ConversationRecord) -> Iterator[Turn]:
    """What a paused fork has copied is its parent's, which may never have been paused."""
    for turn in _turns(path, _stamp(path)):
        if turn.at >= record.forked_at - _SAME_MOMENT:
            yield turn


def _stamp(path: Path | str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=64)
def _turns(path: Path, stamp: tuple[int, int]) -> list[Turn]:
    """With those that were abandoned, which a fork may have kept."""
    conversation = transcripts.read(path)
    return conversation.turns + conversation.abandoned


@lru_cache(maxsize=10_000)
def _record_if_private(path: str, stamp: tuple[int, int]) -> ConversationRecord | None:
    try:
        record = ConversationRecord.read_path(path)
    except DamagedError:
        return ConversationRecord(private=True)
    return record if record.private else None
