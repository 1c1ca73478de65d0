"""Quotes in a terminal, with when and how often they were said, and by which reviewer."""

from lingxi_hooks.cli.output import count
from lingxi_hooks.review.asking import Asking, Quote
from lingxi_hooks.text import one_line


def how_often(asking: Asking) -> str:
    if asking.times == 1:
        return "once"
    places = []
    if own := asking.conversations - asking.pull_requests:
        places.append(f"in {count(own, 'conversation')}")
    if asking.pull_requests:
        places.append(f"on {count(asking.pull_requests, 'pull request')}")
    times = f"{asking.times} times, {' and '.join(places)}"
    return f"at least {times}" if asking.may_be_more else times


def dated(quote: Quote) -> str:
    """On one line, so that a quote cannot pass for a line of ours."""
    words = "(you pasted a failure)" if quote.pasted_failure else f'"{one_line(quote.text)}"'
    if quote.author:  # before the words, which could otherwise name another
        words = f"{one_line(quote.author)}  {one_line(quote.link)}  {words}"
    return f"{quote.date}  {words}" if quote.date else words
