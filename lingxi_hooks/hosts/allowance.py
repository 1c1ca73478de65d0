"""How much a host reads of an instruction file that the team shares."""

from typing import NamedTuple


class Allowance(NamedTuple):
    reader: str
    """The host's title."""
    size: int
    """In bytes, for the file and its companions together."""
    companions: list[list[str]]
    """For each folder in which the host may start: the other files that it then reads."""
    hidden_by: str = ""
    """A file that it reads in place of this one."""
