"""The inbox as questions, so that a channel can carry it."""

from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import inbox
from lingxi_hooks.review.questions import Questions
from lingxi_hooks.state.question import Question

_MOST_OPEN = 5


def open_questions(store: Store) -> list[Question]:
    """One question per waiting note, five at a time. A note that was skipped is left alone."""
    questions = Questions(store.place)
    waiting = {f"{item.note.id} {item.note.rule_digest}": item for item in inbox.items(store)}
    for question in questions.unanswered():
        if question.about and question.about not in waiting:  # decided or reworded meanwhile
            questions.drop(question)
    skipped = {question.about for question in questions.all() if question.answer == "skip"}
    asked = []
    for about, item in [entry for entry in waiting.items() if entry[0] not in skipped][:_MOST_OPEN]:
        said = "".join(f'You said: "{quote}". ' for quote in item.note.evidence[:1])
        options = ["publish", "keep", "reject", "skip"]
        if inbox.contested(store, item.note):
            options.append("replace")
        asked.append(
            questions.open(
                question=f"Keep this rule? {item.note.one_liner[:1000]}",
                context=f"{said}Why here: {item.reason}"[:2000],
                options=options,
                about=about,
            )
        )
    return asked
