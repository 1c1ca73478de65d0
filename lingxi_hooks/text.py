"""People's words and times, made plain and comparable."""

import re
import unicodedata
from datetime import UTC, datetime

_UNPRINTABLE = (
    "\x1b\\[[0-9;]*m|"
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def printable(text: str) -> str:
    """The text without characters that steer a terminal or hide from a reader."""
    return re.sub(_UNPRINTABLE, "", text)


def wording(text: str) -> str:
    """The text without what changes no statement: case, spacing, quotation style, the full stop."""
    text = unicodedata.normalize("NFKC", one_line(text)).casefold()
    return re.sub("[`'\"‘’“”]", "", text).strip(" .!。")


def union(*lists: list[str]) -> list[str]:
    """The items of all lists, in order, each statement once."""
    items: dict[str, str] = {}
    for entries in lists:
        for item in entries:
            items.setdefault(wording(item), item)
    return list(items.values())


def count(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:48].rstrip("-") or "untitled"


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def epoch(text: str) -> float:
    """An ISO time in seconds, or 0 if it is none."""
    try:
        moment = datetime.fromisoformat(text)
        if not moment.tzinfo:
            moment = moment.replace(tzinfo=UTC)
        return moment.timestamp()
    except (ValueError, OverflowError):
        return 0
