"""Finding secrets by the shape of the syntax and of the value.

Each finder yields spans, and looks only a bounded way from where it starts, so its time is linear.
"""

Span = tuple[int, int]
