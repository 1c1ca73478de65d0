"""Reading a transcript of either host."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from lingxi_hooks.hosts import claude, codex
from lingxi_hooks.hosts.conversation import Conversation, Record, records

_HEAD_RECORDS = 200


def read(path: Path, *, head_only: bool = False) -> Conversation:
    """The conversation. With `head_only`, just enough of it to tell whose it is."""
    reader: claude.Reader | codex.Reader | None = None
    for record in islice(records(path), _HEAD_RECORDS if head_only else None):
        reader = reader or (codex.Reader() if _is_rollout(path, record) else claude.Reader())
        reader.conversation.records += 1
        # A record of a shape that we do not know is skipped.
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            reader.read(record)
        if head_only and reader.conversation.cwd:
            break
    conversation = reader.conversation if reader else Conversation("claude")
    conversation.id = conversation.id or path.name.partition(".")[0]
    return conversation


def _is_rollout(path: Path, first: Record) -> bool:
    return path.name.startswith("rollout-") or "payload" in first or "instructions" in first
