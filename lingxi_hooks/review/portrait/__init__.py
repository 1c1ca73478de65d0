"""One self-contained page: what was repeated, what waits, what is known, and what it costs."""
