"""The system prompts, as text files."""

from importlib.resources import files


def load(*names: str) -> str:
    return "\n\n".join(
        (files(__name__) / f"{name}.txt").read_text("utf-8").strip() for name in names
    )
