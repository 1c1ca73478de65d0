"""When and how often the user, and reviewers, asked for what a note says."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from lingxi_hooks.learn.repeats import MOST_SIGHTINGS
from lingxi_hooks.memory.note import Note
from lingxi_hooks.state.sightings import Sighting, conversations_of, from_reviews, users_own
from lingxi_hooks.text import count, wording


@dataclass(frozen=True)
class Quote:
    text: str
    date: str | None = None
    pasted_failure: bool = False
    """The user only pasted a failure, so there is no text."""
    author: str = ""
    link: str = ""
    """Of a review comment."""

    def public(self) -> dict[str, Any]:
        shown = asdict(self)
        if not self.author:
            del shown["author"], shown["link"]
        return shown


@dataclass(frozen=True)
class Asking:
    times: int
    """In how many prompts and comments. It is the least: one reading notes each thing once."""
    conversations: int
    quotes: list[Quote]
    """Those without a sighting, then the others, oldest first."""
    pull_requests: int = 0
    """How many of the conversations are such."""
    is_in_own_words: bool = True
    """Each time, the user typed it: it was no paste, no mere agreement and no reviewer's."""
    may_be_more: bool = False
    """Conversations, that is: a note keeps only so many sightings."""

    @classmethod
    def of(cls, note: Note) -> "Asking":
        return cls.from_sightings(note.overlay.sightings, note.evidence)

    @classmethod
    def from_sightings(cls, sightings: list[Sighting], evidence: list[str]) -> "Asking":
        sighted = []
        for sighting in sightings:
            day = day_of(sighting.at)
            written = day.isoformat() if day else None
            source = sighting.author, sighting.link
            sighted += [Quote(text, written, False, *source) for text in sighting.quotes]
            if not sighting.quotes:
                sighted.append(Quote("", written, pasted_failure=True))
        known = {wording(quote.text) for quote in sighted}
        undated = [Quote(text) for text in evidence if wording(text) not in known]
        messages = {one.message for one in sightings}
        typed = {one.message for one in users_own(sightings) if one.quotes and not one.went_along}
        return cls(
            times=len(messages),
            conversations=len(conversations_of(sightings)),
            quotes=undated + sighted,
            pull_requests=len(conversations_of(from_reviews(sightings))),
            is_in_own_words=typed == messages,
            may_be_more=len(sightings) >= MOST_SIGHTINGS,
        )

    @property
    def how_often(self) -> str:
        places = []
        if own := self.conversations - self.pull_requests:
            places.append(f"in {count(own, 'conversation')}")
        if self.pull_requests:
            places.append(f"on {count(self.pull_requests, 'pull request')}")
        where = " and ".join(places) + (" or more" if self.may_be_more else "")
        if self.times > self.conversations:
            return f"at least {self.times} times, {where}"
        return where

    @property
    def who_asked(self) -> str:
        """A sentence without its full stop."""
        opening = "You asked for this" if self.is_in_own_words else "This came up"
        return f"{opening} {self.how_often}"

    def first_and_last(self) -> list[Quote]:
        """Two that stand for all: the user's words with a date, where there are any."""
        own = [quote for quote in self.quotes if not quote.author]
        telling = [quote for quote in own if quote.text and quote.date] or own
        return list(dict.fromkeys(telling[:1] + telling[-1:]))

    def public(self) -> dict[str, Any]:
        return {
            "asked": {"times": self.times, "conversations": self.conversations},
            "quotes": [quote.public() for quote in self.quotes],
        }


def day_of(seconds: float) -> date | None:
    """In local time. A transcript may give no time, or an impossible one."""
    try:
        return date.fromtimestamp(seconds) if seconds > 0 else None
    except (OverflowError, ValueError, OSError):
        return None
