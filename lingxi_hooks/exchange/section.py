"""Finding and replacing our section in a Markdown file."""

from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.markdown import BLOCKS

START, END = "<!-- lingxi:start -->", "<!-- lingxi:end -->"


def is_in(text: str) -> bool:
    """Also where one of its marks is missing."""
    return bool(_marks(text))


def parts(edit: Edit) -> tuple[str, str, str]:
    """The text before the section, the section, and the rest. A new one goes to the end."""
    if not is_in(edit.text):
        before = edit.text
        while before and not before.endswith("\n\n"):
            before += "\n"
        return before, "", "\n"
    if found := _split(edit.text):
        return found
    raise LingxiError(
        f"Nothing was changed: {edit.path} should have one line `{START}` and then "
        f"one line `{END}`. Restore them; if a merge left two sections, delete one."
    )


def put(edit: Edit, section: str) -> None:
    before, _, after = parts(edit)
    intent = (before, section, after)
    edit.change("".join(intent), verify=lambda text: _split(text) == intent)


def _marks(text: str) -> list[tuple[str, int]]:
    """Each with its line. One in a sentence, a quotation or a code block is only mentioned."""
    return [
        (token.content.strip(), token.map[0])
        for token in BLOCKS.parse(text)
        if token.type == "html_block"
        and token.level == 0
        and token.map
        and token.content.strip() in (START, END)
    ]


def _split(text: str) -> tuple[str, str, str] | None:
    """The text before our section, the section, and the rest; None unless there is just one."""
    marks = _marks(text)
    if [mark for mark, _ in marks] != [START, END]:
        return None
    (_, first), (_, last) = marks
    lines = text.split("\n")
    before = "".join(f"{line}\n" for line in lines[:first])
    after = "".join(f"\n{line}" for line in lines[last + 1 :])
    return before, "\n".join(lines[first : last + 1]), after
