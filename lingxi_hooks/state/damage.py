"""Every kind of state file, and which of the files are damaged."""

from collections.abc import Iterator
from pathlib import Path

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.place import Place
from lingxi_hooks.state import logs
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from lingxi_hooks.state.label import Label
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.state.pauses import PauseSwitch
from lingxi_hooks.state.progress import Progress
from lingxi_hooks.state.question import Question
from lingxi_hooks.state.queue import Checkpoint, RememberRequest
from lingxi_hooks.state.receipt import Receipt
from lingxi_hooks.state.removals import Removals
from lingxi_hooks.state.reviews import ReviewProgress
from lingxi_hooks.state.sightings import Lessons
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.state.stored import SET_ASIDE, StateFile
from lingxi_hooks.state.tally import Tally
from lingxi_hooks.state.usage import Usage

FILES: tuple[type[StateFile], ...] = (
    Label,
    Overlay,
    Usage,
    ConversationRecord,
    Activity,
    Progress,
    RememberRequest,
    Checkpoint,
    Lessons,
    ReviewProgress,
    Question,
    Spending,
    Tally,
    Removals,
    Receipt,
)
LOGS = (logs.Change, logs.Distilled, logs.Delivery, logs.Heard, logs.Failure, PauseSwitch)


def damaged_files(place: Place) -> Iterator[str]:
    for kind in FILES:
        for key in kind.keys(place):
            try:
                kind.read(place, key)
            except DamagedError as error:
                yield str(error)
    set_aside = [*Path(place.state).rglob("*" + SET_ASIDE), *Path(place.home).glob("*" + SET_ASIDE)]
    for path in sorted(set_aside):
        yield f"{path} was damaged, and is set aside. Delete it once you need nothing from it."


def damaged_logs(place: Place) -> Iterator[str]:
    for kind in LOGS:
        for folder in (place.state, place.home):
            if None in kind.lines(folder):
                yield f"{Path(folder, kind.NAME)} has damaged lines, which are passed over."
