"""Quotes in a terminal, with when and how often they were said, and by which reviewer."""

from lingxi_hooks.cli.output import count
from lingxi_hooks.review.asking import Asking, Quote
from lingxi_hooks.text import one_line


def who_asked(asking: Asking) -> str:
    """A sentence without its full stop."""
    opening = "You asked for this" if asking.is_in_own_words else "This came up"
    return f"{opening} {how_often(asking)}"


def how_often(asking: Asking) -> str:
    places = []
    if own := asking.conversations - asking.pull_requests:
        places.append(f"in {count(own, 'conversation')}")
    if asking.pull_requests:
        places.append(f"on {count(asking.pull_requests, 'pull request')}")
    where = " and ".join(places) + (" or more" if asking.may_be_more else "")
    if asking.times > asking.conversations:
        return f"at least {asking.times} times, {where}"
    return where


def dated(quote: Quote) -> str:
    """On one line, so that a quote cannot pass for a line of ours."""
    words = "(you pasted a failure)" if quote.pasted_failure else f'"{one_line(quote.text)}"'
    if quote.author:  # before the words, which could otherwise name another
        words = f"{one_line(quote.author)}  {one_line(quote.link)}  {words}"
    return f"{quote.date}  {words}" if quote.date else words
