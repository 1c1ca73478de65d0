"""A question to the user, with its answer. One file each, so none is lost or overwritten."""

from lingxi_hooks.state.stored import StateFile


class Question(StateFile):
    NAME = "questions/{}.json"

    id: str = ""
    question: str = ""
    options: list[str] = []
    context: str = ""
    tags: list[str] = []
    asked_at: float = 0
    answer: str = ""
    answered_at: float = 0
    note: str = ""
    """The id of the note that a lasting answer became."""
    about: str = ""
    """For an inbox confirmation: the note's id, and a digest of its wording when asked."""
    posted: str = ""
    refused: list[str] = []
    """The ids of its Matrix message, and of the replies that could not be taken."""

    def shown(self) -> str:
        numbered = (f"{number}. {option}" for number, option in enumerate(self.options, 1))
        return "\n".join(filter(None, [self.question, self.context, *numbered]))

    def decision(self) -> dict[str, object]:
        names = ("id", "question", "options", "answer", "note")
        return {name: getattr(self, name) for name in names}
