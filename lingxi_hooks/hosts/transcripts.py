"""Finding and reading the transcripts of all hosts."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lingxi_hooks import hosts
from lingxi_hooks.hosts.conversation import Conversation
from lingxi_hooks.hosts.reader import Reader
from lingxi_hooks.hosts.records import Record, records
from lingxi_hooks.text import epoch

_HEAD_RECORDS = 200


def find(roots: Collection[str]) -> list[Path]:
    """Those that may belong to the checkouts. Only a conversation's `cwd` decides."""
    return [path for host in hosts.every() for path in host.reader().find(roots)]


def host_of(path: Path, first: Record | None = None) -> str:
    """The host that wrote a transcript, by its name and, if given, its first record."""
    for host in hosts.every():
        if host.reader().claims(path, first or {}):
            return host.name
    return hosts.DEFAULT


def read(path: Path, *, head_only: bool = False) -> Conversation:
    """The conversation. With `head_only`, just enough of it to tell whose it is."""
    reader: Reader | None = None
    last_time = None
    for record in islice(records(path), _HEAD_RECORDS if head_only else None):
        if reader is None:
            reader = hosts.load(host_of(path, record)).reader()
            reader.conversation.path = str(path)
        reader.conversation.records += 1
        last_time = record.get("timestamp") or last_time
        # A record of a shape that we do not know is skipped.
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            reader.read(record)
        if head_only and reader.conversation.cwd:
            break
    if reader:
        reader.finish()
    conversation = reader.conversation if reader else Conversation(host_of(path))
    conversation.id = conversation.id or path.name.partition(".")[0]
    conversation.path, conversation.ended_at = str(path), epoch(str(last_time))
    return conversation
