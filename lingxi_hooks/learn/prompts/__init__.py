"""The system prompts, as text files."""

from importlib.resources import files


def load(*names: str) -> str:
    paths = [files(__name__) / f"{name}.txt" for name in names]
    return "\n\n".join(path.read_text("utf-8").strip() for path in paths)
