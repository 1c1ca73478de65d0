"""The memory in other tools' forms."""

import json
import os
from collections import defaultdict
from pathlib import Path

from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import importing, locating, sources
from lingxi_hooks.files import read_text
from lingxi_hooks.memory import notefile
from lingxi_hooks.memory.markdown import escape
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.text import slug

_MOST_IN_THE_MAIN_FILE = 5
_TASTE_TITLE = "# Taste\n"


def by_category(notes: list[Note]) -> dict[str, list[Note]]:
    groups = defaultdict(list)
    for note in sorted(
        notes, key=lambda note: (note.category.lower(), -note.confidence, note.one_liner)
    ):
        groups[note.category or "general"].append(note)
    return groups


def jsonl(notes: list[Note]) -> str:
    """Each note's keys, and its whole `text`, which carries the keys and sections unknown to us."""
    lines = []
    for note in sorted(notes, key=lambda note: note.id):
        record = {key: value for key, value in note.public().items() if key != "path"}
        record["text"] = notefile.render(note, read_text(note.path))
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    return "".join(lines)


def grouped_json(notes: list[Note]) -> str:
    groups = {
        category: [
            {key: value for key, value in note.public().items() if value and key != "path"}
            for note in members
        ]
        for category, members in by_category(notes).items()
    }
    return json.dumps(groups, ensure_ascii=False, indent=2) + "\n"


def taste(notes: list[Note]) -> dict[str, str]:
    """The text of each file by its name in the taste folder."""
    files = {"taste.md": _TASTE_TITLE}
    for category, members in by_category(notes).items():
        rules = "".join(
            f"- {escape(note.one_liner)} Confidence: {note.confidence:.2f}\n" for note in members
        )
        if len(members) > _MOST_IN_THE_MAIN_FILE:
            name = f"{slug(category)}/taste.md"
            files[name] = files.get(name, _TASTE_TITLE) + f"\n## {category}\n\n{rules}"
            rules = f"See [{name}]({name})\n"
        files["taste.md"] += f"\n## {category}\n\n{rules}"
    return files


def taste_edits(store: Store, folder: Path, notes: list[Note], force: bool) -> list[Edit]:
    """One for each file of the export, and for each taste file that it no longer has."""
    main_file = folder / "taste.md"
    old = locating.files_at(store.place, main_file) if main_file.exists() else []
    if not force and (foreign := importing.new_ones(store, sources.read(store.place, old).found)):
        raise LingxiError(
            f"{folder} holds rules that would be lost ({len(foreign)}). "
            "Import it first, or add --force."
        )
    edits: dict[Path, Edit] = {}
    for name, text in taste(notes).items():
        path = folder / name
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(folder.resolve()) or real in edits:
            raise LingxiError(
                f"{path} leads out of {folder}, or to another of its files. "
                "Replace the link with the real thing."
            )
        edits[real] = Edit.of(path)
        edits[real].replace(text)
    for real in {path.resolve() for path in old} - edits.keys():
        edits[real] = Edit.of(real)
        edits[real].delete()
    return list(edits.values())
