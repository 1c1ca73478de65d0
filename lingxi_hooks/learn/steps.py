"""The table of admission: what is done with a proposal whose rule the store has already."""

from enum import Enum, auto

from lingxi_hooks.learn import merging, quotes
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.stance import is_respelled_swap
from lingxi_hooks.memory.states import State
from lingxi_hooks.place import TRACKED


class Step(Enum):
    SKIP = auto()
    COUNT = auto()
    """Note one more conversation that suggests it."""
    MERGE = auto()
    WRITE_UP = auto()
    """Merge, and take the new wording and scope in place of provisional ones."""
    RESTORE = auto()
    RENEW = auto()
    """Make a new note that supersedes the known one, and what had superseded that."""
    BESIDE = auto()
    """Make a second note, since one cannot hold what both say."""


SKIP, COUNT, MERGE, WRITE_UP, RESTORE, RENEW, BESIDE = Step

_BACKINGS = ("user", "asked", "stated", "inferred", "file", "nobody")
# fmt: off
_TABLE = {
    #              user      asked     stated    inferred  file      nobody
    "active":     (MERGE,    MERGE,    MERGE,    COUNT,    SKIP,     SKIP),
    "raw":        (WRITE_UP, WRITE_UP, WRITE_UP, COUNT,    SKIP,     SKIP),
    "waiting":    (WRITE_UP, WRITE_UP, WRITE_UP, COUNT,    WRITE_UP, SKIP),
    "superseded": (RENEW,    RENEW,    RENEW,    SKIP,     SKIP,     SKIP),
    "archived":   (RESTORE,  RENEW,    SKIP,     SKIP,     SKIP,     SKIP),
}
# fmt: on


def step_for(proposal: Proposal, new: Note, known: Note) -> Step:
    step = _TABLE[_row(proposal, new, known)][_BACKINGS.index(_backing(proposal))]
    if known.is_only_reviewers and proposal.by_agent:
        return SKIP
    if known.is_only_reviewers and step is RESTORE:  # which would bring back all that they said
        return RENEW
    if step in (MERGE, WRITE_UP, RESTORE) and not has_room(known, proposal, new):
        return BESIDE
    return step


def _row(proposal: Proposal, new: Note, known: Note) -> str:
    if not known.active:
        return known.state.value
    if not known.overlay.verbatim or proposal.verbatim:
        return "active"
    may_reword = proposal.trust == "user" or not (known.tracked or known.is_copy)
    is_its_write_up = quotes.is_kept(" ".join(known.evidence), [new])
    return "raw" if may_reword and is_its_write_up else "active"


def _backing(proposal: Proposal) -> str:
    if proposal.trust == "none":
        return "nobody"
    if proposal.payload.source in ("import", "init"):
        return "file"
    if proposal.explicit:
        return proposal.trust
    return "stated" if proposal.stated else "inferred"


def has_room(known: Note, proposal: Proposal, new: Note) -> bool:
    """Whether the note can take all that the user asks for, and lose nothing by it."""
    if proposal.trust != "user" or known.state is State.WAITING:
        return True
    if is_respelled_swap(known.one_liner, new.one_liner):
        return False
    if (wanted := proposal.payload.scope) and not can_move(known.scope, wanted):
        return False
    # Where a model's check or paths do not fit, they are left out.
    return proposal.by_model or merging.fits(known, new)


def can_move(scope: str, wanted: str) -> bool:
    """Whether everyone who has the note now would still have it."""
    return scope in (wanted, "local") or (scope in TRACKED and wanted in TRACKED)
