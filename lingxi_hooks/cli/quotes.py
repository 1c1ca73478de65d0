"""The user's own words in a terminal, with when and how often they said them."""

from lingxi_hooks.cli.output import count
from lingxi_hooks.review.asking import Asking, Quote
from lingxi_hooks.text import one_line


def how_often(asking: Asking) -> str:
    if asking.times == 1:
        return "once"
    times = f"{asking.times} times, in {count(asking.conversations, 'conversation')}"
    return f"at least {times}" if asking.may_be_more else times


def dated(quote: Quote) -> str:
    """On one line, so that a quote cannot pass for a line of ours."""
    words = "(you pasted a failure)" if quote.pasted_failure else f'"{one_line(quote.text)}"'
    return f"{quote.date}  {words}" if quote.date else words
