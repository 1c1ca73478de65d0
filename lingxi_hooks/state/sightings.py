"""What the user has had to ask for, until a note holds it. It is never delivered."""

from lingxi_hooks.place import Place
from lingxi_hooks.state.stored import StateFile, Stored

_MOST_LESSONS, _MOST_PER_LESSON, _MOST_IN_CONTEXT = 300, 20, 3


class Sighting(Stored):
    """One time that the user, or a reviewer, asked for something or mended it."""

    conversation: str = ""
    provider: str = ""
    """Who held that conversation."""
    turn: str = ""
    at: float = 0
    quotes: list[str] = []
    """None if they only pasted a failure."""
    is_correction: bool = False
    """The agent had just left it undone. Otherwise they asked in advance."""
    went_along: bool = False
    """The agent proposed it, and they only agreed."""
    author: str = ""
    link: str = ""
    """Of a review comment. A sighting without an author is the user's."""

    assistant: str = ""
    human: str = ""
    did_before: list[str] = []
    did_after: list[str] = []
    """Its context: the two speakers' words, and the agent's acts around them."""

    @property
    def occasion(self) -> tuple[float, str, str]:
        """A review comment is one, whichever of its words were quoted."""
        return self.at, self.conversation, self.link or "".join(self.quotes[:1])

    @property
    def message(self) -> tuple[float, str, str]:
        """The prompt or comment that it was found in, which may hold several."""
        return self.at, self.conversation, self.link or self.turn

    def without_context(self) -> "Sighting":
        return self.replace(assistant="", human="", did_before=[], did_after=[])


def in_order(*lists: list[Sighting]) -> list[Sighting]:
    """Oldest first, and each once."""
    found = {one.occasion: one for some in lists for one in some}
    return [found[key] for key in sorted(found)]


def conversations_of(sightings: list[Sighting]) -> list[str]:
    return list(dict.fromkeys(sighting.conversation for sighting in sightings))


def users_own(sightings: list[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if not sighting.author]


def from_reviews(sightings: list[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if sighting.author]


def latest(sightings: list[Sighting], most: int) -> list[Sighting]:
    """Oldest first. Reviewers get only the room that the user's leave, or else one place."""
    own = users_own(sightings)[-most:]
    return in_order(own, from_reviews(sightings)[-max(most - len(own), 1) :])


class Lesson(Stored):
    """Sightings of one thing."""

    line: str = ""
    sightings: list[Sighting] = []
    """Oldest first."""
    turned_down: int = 0
    """In how many conversations it had come up when adjudication last turned it down."""
    turned_down_with_reviews: int = 0
    """The same with pull requests counted in, which does not hold up a habit of the user's."""

    def trimmed(self) -> "Lesson":
        kept = latest(self.sightings, _MOST_PER_LESSON)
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

    def by_source(self) -> tuple[list[str], list[str]]:
        """The user's, and those of reviews alone, which must not crowd them out. Latest first."""
        own: list[str] = []
        reviewers: list[str] = []
        for key in self.latest_first():
            sightings = self.lessons[key].sightings
            (reviewers if sightings and not users_own(sightings) else own).append(key)
        return own, reviewers

    def save(self, place: Place, key: str = "") -> None:
        names = [name for some in self.by_source() for name in some[:_MOST_LESSONS]]
        kept = {name: self.lessons[name].trimmed() for name in names}
        StateFile.save(self.replace(lessons=kept), place)
