"""A lasting memory of a developer's engineering judgment, for coding agents.

Modules that the hook imports on every prompt keep to the cheap part of the standard library:
`typing`, `pathlib`, `dataclasses` and `subprocess` each cost a good share of a whole interpreter
start.
"""

__version__ = "0.2.0"
