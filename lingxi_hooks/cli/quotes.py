"""Quotes in a terminal, with when they were said, and by which reviewer."""

from lingxi_hooks.review.asking import Quote
from lingxi_hooks.text import one_line


def dated(quote: Quote) -> str:
    """On one line, so that a quote cannot pass for a line of ours."""
    words = "(you pasted a failure)" if quote.pasted_failure else f'"{one_line(quote.text)}"'
    if quote.author:  # before the words, which could otherwise name another
        words = f"{one_line(quote.author)}  {one_line(quote.link)}  {words}"
    return f"{quote.date}  {words}" if quote.date else words
