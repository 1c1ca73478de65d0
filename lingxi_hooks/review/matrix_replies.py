"""One person's messages in a Matrix room, each as it reads after their last edit."""

import re
from typing import Any, NamedTuple

OURS = "dev.lingxi.question"
"""Marks a message that lingxi posted, maybe from that person's own account."""


class Reply(NamedTuple):
    text: str
    targets: tuple[object, object]
    """The messages in whose thread it stands, and to which it replies."""
    version: str
    """The id of the event that gave it this text."""


class Replies:
    def __init__(self) -> None:
        self._latest: dict[str, Reply] = {}

    def take_in(self, event: dict[str, Any]) -> None:
        """Oldest first. An edit has new text, but the relations stay those of the original."""
        content = _part(event, "content")
        relation = _part(content, "m.relates_to")
        if relation.get("rel_type") == "m.replace":
            original, text = str(relation.get("event_id")), _text(_part(content, "m.new_content"))
            if original in self._latest and text is not None:
                targets = self._latest[original].targets
                self._latest[original] = Reply(text, targets, event["event_id"])
        elif OURS not in content and (text := _text(content)) is not None:
            thread = relation.get("event_id") if relation.get("rel_type") == "m.thread" else None
            targets = (thread, _part(relation, "m.in_reply_to").get("event_id"))
            self._latest[event["event_id"]] = Reply(text, targets, event["event_id"])

    def latest(self) -> list[Reply]:
        return list(self._latest.values())


def _part(whole: dict[str, Any], key: str) -> dict[str, Any]:
    """A server does not check what a client sends."""
    part = whole.get(key)
    return part if isinstance(part, dict) else {}


def _text(content: dict[str, Any]) -> str | None:
    """Without the quotation that some clients put before a reply."""
    body = content.get("body")
    return re.sub(r"\A(?:>.*\n)+", "", body).strip() if isinstance(body, str) else None
