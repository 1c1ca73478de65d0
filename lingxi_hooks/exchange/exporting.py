"""The memory in other tools' forms."""

import json
from collections import defaultdict
from pathlib import Path

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import importing, locating, sources
from lingxi_hooks.exchange.sources import SECTION_END, SECTION_START
from lingxi_hooks.files import read_text, remove, write_text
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


def agents_md(notes: list[Note], existing: str) -> str:
    """`existing` with our section added or replaced."""
    lines = ["## Rules", "", "Written by `lingxi export`; change the notes, not this section."]
    for category, members in by_category(notes).items():
        lines += ["", f"### {category}", ""]
        for note in members:
            lines.append(f"- {escape(note.one_liner)}")
            if note.paths:
                lines.append("  - Applies to: " + ", ".join(f"`{glob}`" for glob in note.paths))
    body = "\n".join(lines).replace("<!--", "&lt;!--")
    section = f"{SECTION_START}\n{body}\n{SECTION_END}"
    before, started, rest = existing.partition(SECTION_START)
    _, ended, after = rest.partition(SECTION_END)
    if started and not ended:
        raise LingxiError(
            f"The file has `{SECTION_START}` but no `{SECTION_END}`. Restore it, or remove both."
        )
    if started:
        return before + section + after
    return f"{existing.rstrip()}\n\n{section}\n".lstrip()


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


def write_taste(store: Store, folder: Path, notes: list[Note], force: bool) -> int:
    main_file = folder / "taste.md"
    old = locating.files_at(store.place, main_file) if main_file.exists() else []
    if not force and (foreign := importing.new_ones(store, sources.read(store.place, old).found)):
        raise LingxiError(
            f"{folder} holds rules that would be lost ({len(foreign)}). "
            "Import it first, or add --force."
        )
    files = {folder / name: text for name, text in taste(notes).items()}
    for path in files:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise LingxiError(
                f"{path} leads out of {folder}. Replace the link with the real thing."
            )
    for path, text in files.items():
        write_text(path, text)
    for path in set(old) - set(files):
        remove(path)
    return len(files)
