"""The work of an agent that two notes govern, and what its hooks must do about it."""

from collections.abc import Iterator

from benchmarks.conversation import Conversation
from tests.support.world import World

_HELD, _OWED = "MEM-HELD", "MEM-OWED"


def add_notes(world: World) -> None:
    world.note(_HELD, "Tag the commit before a release.", triggers={"command": "^make release"})
    check = {"require_edit": ["checks/**"]}
    world.note(_OWED, "A ledger change needs a check.", paths=["ledger/**"], check=check)


def release(conversation: Conversation) -> Iterator[tuple[str, bool]]:
    """Each expectation, and whether it was met."""
    yield "A command is held", _HELD in conversation.command("make release")
    yield "A held command runs when tried again", not conversation.command("make release")
    conversation.stop()


def change_the_ledger(conversation: Conversation) -> Iterator[tuple[str, bool]]:
    yield "An edit runs", not conversation.edit("ledger/book.py", "total = 0")
    yield "An owed edit continues the turn", _OWED in conversation.stop()
    conversation.edit("checks/book.py", "assert total == 0")
    yield "Nothing is owed once it is made", not conversation.command("git commit -m book")
    conversation.stop(again=True)
