"""What the user has had to ask for, until a note holds it. It is never delivered."""

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import StateFile, Stored

_MOST_LESSONS, _MOST_PER_LESSON, _MOST_IN_CONTEXT = 300, 20, 3


class Sighting(Stored):
    """One time that the user asked for something, or mended it."""

    conversation: str = ""
    provider: str = ""
    """Who held that conversation."""
    at: float = 0
    quotes: list[str] = []
    """None if they only pasted a failure."""
    is_correction: bool = False
    """The agent had just left it undone. Otherwise they asked in advance."""

    assistant: str = ""
    human: str = ""
    did_before: list[str] = []
    did_after: list[str] = []
    """Its context: the two speakers' words, and the agent's acts around them."""

    def without_context(self) -> "Sighting":
        return self.replace(assistant="", human="", did_before=[], did_after=[])


def in_order(*lists: list[Sighting]) -> list[Sighting]:
    """Oldest first, and each once."""
    found = {(one.at, one.conversation, *one.quotes[:1]): one for some in lists for one in some}
    return [found[key] for key in sorted(found)]


def conversations_of(sightings: list[Sighting]) -> list[str]:
    return list(dict.fromkeys(sighting.conversation for sighting in sightings))


class Lesson(Stored):
    """Sightings of one thing."""

    line: str = ""
    sightings: list[Sighting] = []
    """Oldest first."""
    turned_down: int = 0
    """In how many conversations it had come up when adjudication last turned it down."""

    def trimmed(self) -> "Lesson":
        kept = self.sightings[-_MOST_PER_LESSON:]
        bare = [sighting.without_context() for sighting in kept[:-_MOST_IN_CONTEXT]]
        return self.replace(sightings=bare + kept[-_MOST_IN_CONTEXT:])


class Lessons(StateFile):
    """Only the holder of the worker's lock saves it."""

    NAME = "sightings.json"

    lessons: dict[str, Lesson] = {}

    def latest_first(self) -> list[str]:
        def last_seen(key: str) -> tuple[float, str]:
            lesson = self.lessons[key]
            return max((sighting.at for sighting in lesson.sightings), default=0), lesson.line

        return sorted(self.lessons, key=last_seen, reverse=True)

    def save(self, place: Place, key: str = "") -> None:
        kept = {name: self.lessons[name].trimmed() for name in self.latest_first()[:_MOST_LESSONS]}
        StateFile.save(self.replace(lessons=kept), place)
