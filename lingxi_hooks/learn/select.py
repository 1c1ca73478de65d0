"""Step 1: which of a conversation's turns a model should see."""

import os
import re
from pathlib import Path

from lingxi_hooks.config import Config
from lingxi_hooks.hosts.conversation import Conversation, Turn
from lingxi_hooks.hosts.prompts import PASTE
from lingxi_hooks.learn import paused, quotes
from lingxi_hooks.learn.schedule import checkouts
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.states import State
from lingxi_hooks.place import Place
from lingxi_hooks.search import scripts
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.state.conversation import ConversationRecord

_BOOKKEEPING = re.compile(
    r"(?i)\b(?:git|status|diff|log|commit|push|pull|run|rerun|the tests?|build|show|"
    r"list|ls|files|changes|open a pr|test|testing|ping|time)\b|提交|推送"
)
_RULE_SIGN = re.compile(
    r"(?i)\b(?:no|not|never|don'?t|always|only|must|should|stop|before|after|every|each)\b|别|不要"
)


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
        and not (config.capture_scripted or conversation.unsure)
    ):
        return "scripted; set `capture_scripted = true` in your config to learn from such runs"
    return ""


def reason_to_wait(conversation: Conversation, config: Config) -> str:
    return "" if config.capture_scripted else conversation.unsure


def _folders_elsewhere(conversation: Conversation, place: Place, *, is_named: bool) -> set[str]:
    """Those of the turns that were said in another repository.

    The user may name a transcript that is all from elsewhere, and then means all of it.
    """
    folders = {turn.cwd for turn in conversation.turns}
    there = set(filter(os.path.isdir, folders))
    elsewhere = {folder for folder in there if Place(folder).state != place.state}
    if len(folders) > 1:  # of one folder that is gone, it has been decided already
        roots = checkouts(place)
        gone = filter(os.path.isabs, folders - there)
        elsewhere |= {folder for folder in gone if not any(map(Path(folder).is_relative_to, roots))}
    return set() if is_named and elsewhere == folders else elsewhere


def unread(
    conversation: Conversation,
    place: Place,
    config: Config,
    seen: set[str],
    notes: list[Note],
    *,
    is_named: bool = False,
) -> list[Turn]:
    """The turns to send; none if all that is new is chatter or bookkeeping."""
    kept = [note for note in notes if note.state is not State.WAITING]
    elsewhere = _folders_elsewhere(conversation, place, is_named=is_named)
    turns = {
        turn.id: turn
        for turn in paused.turns_to_send(conversation, place)
        if turn.id not in seen
        and turn.cwd not in elsewhere
        and (config.capture_scripted or not turn.scripted)
        and not _is_about_the_memory(turn, kept)
    }
    new = list(turns.values())
    has_taught = any(note.overlay.origin == conversation.id for note in notes)
    may_retract = has_taught and any(_RULE_SIGN.search(turn.text) for turn in new)
    return new if may_retract or any(map(_may_teach, new)) else []


def _is_about_the_memory(turn: Turn, notes: list[Note]) -> bool:
    if turn.skill == "remember":
        return quotes.is_kept(turn.text, notes)
    return turn.skill in ("inbox", "init") or bool(
        re.search(r"(?i)(?<![\w/.-])lingxi(?![\w/-])", turn.text)
    )


def _may_teach(turn: Turn) -> bool:
    if turn.question or turn.skill == "remember":
        return True
    if PASTE in turn.text:  # it may be a failure that the agent should have caught
        return bool(turn.did_before) or _says_something(turn.text.replace(PASTE, ""))
    return _says_something(turn.text)


def _says_something(text: str) -> bool:
    """One word, in whatever language, is a greeting, thanks or a command."""
    if len(scripts.split(text)) < 2:
        return False
    return not is_chatter(text if _RULE_SIGN.search(text) else _BOOKKEEPING.sub("", text))
