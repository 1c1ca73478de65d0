"""Finding the files that can be imported, and reading each kind."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange.bullets import Bullet, bullets, directs, paragraphs
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.memory import keys, markdown, notefile
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import ONE_LINER_BYTES, Note
from lingxi_hooks.place import FOLDERS, Place
from lingxi_hooks.text import one_line, printable

SECTION_START, SECTION_END = "<!-- lingxi:start -->", "<!-- lingxi:end -->"
_MEMORY_PATTERNS = (
    ".commandcode/taste/**/taste.md",
    ".cursor/.lingxi/memory/notes/**/*.md",
    ".cursor/.lingxi/memory/project/**/*.md",
    ".cursor/.lingxi/memory/share/**/*.md",
)
_SUFFIXES = (".md", ".mdc", ".jsonl")
_CONFIDENCE = re.compile(r"(?i)\s*[(\[]?\bconfidence\W{1,4}?(\d*[.,]?\d+ ?%?)[)\]]?[.;:]?")
_SAYS_NOTHING = re.compile(
    r"(?i)(?:general|important|rules|guidelines|conventions|notes|instructions|\W)*"
)
_EXPORT_BYTES = 200_000_000


@dataclass
class Found:
    note: Note
    """Its `scope` is set where the source asks for one."""
    path: Path
    lines: range = range(0)
    """Those that the note holds all of."""
    original: str = ""
    """The text of a whole note, whose unknown parts are kept."""


@dataclass
class Reading:
    found: list[Found] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Descriptions and prose, which the user may still want to remember by hand."""


def rule_files(place: Place, folder: Path) -> list[Path]:
    """What a repository keeps rules in. Its links are not followed out of it."""
    patterns = [*rulefiles.patterns(), *_MEMORY_PATTERNS]
    paths = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    if folder.resolve() == Path(place.root):
        return _within(folder, paths) + rulefiles.memory_files(place)
    return _within(folder, paths)


def files_at(place: Place, path: Path) -> list[Path]:
    if not path.exists():
        raise LingxiError(
            f"There is no {path}. Name a rule file, a folder of them, or `.` for this repository's."
        )
    if path.is_file():
        beside = sorted(path.parent.glob("*/taste.md")) if path.name.lower() == "taste.md" else []
        return [path, *_within(path.parent, beside)]
    if (known := rule_files(place, path)) or (path / ".git").exists():
        return known
    files = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in _SUFFIXES]
    return _within(path, files)


def _within(folder: Path, paths: list[Path]) -> list[Path]:
    inside = (
        path for path in paths if path.is_file() and path.resolve().is_relative_to(folder.resolve())
    )
    return list({path.resolve(): path for path in inside}.values())


def read(place: Place, paths: list[Path]) -> Reading:
    reading = Reading()
    for path in paths:
        try:
            if path.is_symlink() and place.relative(str(path.parent)) is not None:
                place.in_tree(os.path.abspath(path))
            own = Reading()
            _read(place, Path(os.path.abspath(path)), own)
            compile_globs([glob for entry in own.found for glob in entry.note.paths])
            reading.found += own.found
            reading.remarks += own.remarks
            reading.passed_over += own.passed_over
        except (LingxiError, OSError) as error:
            message = str(error) if path.name in str(error) else f"{path}: {error}."
            if len(paths) == 1:
                raise LingxiError(message) from None
            reading.remarks.append(f"Skipped {message}")
    return reading


def _read(place: Place, path: Path, reading: Reading) -> None:
    if path.suffix.lower() == ".jsonl":
        reading.found += _exported(path)
        return
    text = printable(read_text(path)).replace("\xa0", " ")
    if re.search(r"(?m)^<{7} ", text):
        raise LingxiError("it has merge conflict markers; resolve the conflict")
    front, body = markdown.split_front(text)
    if re.search(r"(?im)^#+ *one.?liner", body):
        reading.found.append(_lingxi_note(path, text))
    elif _is_memory_file(path, front):
        reading.found += _memory_file(path, front, body)
    elif not _is_index(path, body):
        _rule_file(place, path, text, reading)


def _is_memory_file(path: Path, front: str) -> bool:
    if path.parent.name != "memory" or path.name == "MEMORY.md":
        return False
    return bool(re.search(r"(?m)^\s*type:", front))


def _is_index(path: Path, body: str) -> bool:
    """Whether the file only lists notes that stand in other files."""
    if path.name.lower() not in ("index.md", "memory.md"):
        return False
    return bool(re.search(r"\]\(\S+\.md\)|\| *MEM-", body))


def _exported(path: Path) -> list[Found]:
    found = []
    for number, line in enumerate(read_text(path, _EXPORT_BYTES).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
            original = record.get("text") or record["one_liner"]
            values: dict[str, Any] = keys.read_keys(record) | {
                name: [one_line(entry) for entry in record[name]]
                for name in ("evidence", "examples", "alternatives", "counter_signals")
                if name in record
            }
            values |= {
                name: record[name].strip() for name in ("one_liner", "decision") if name in record
            }
            note = replace(notefile.parse(original), **values)
        except (LingxiError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise LingxiError(
                f"line {number} is not a note as `lingxi export` writes it ({error})"
            ) from None
        note.scope = record["scope"] if record.get("scope") in FOLDERS else ""
        found.append(Found(note, path, original=original))
    return found


def _lingxi_note(path: Path, text: str) -> Found:
    """Older LingXi notes keep their keys in a list under `## Meta`."""
    note = notefile.parse(text)
    meta = dict(
        re.findall(r"(?m)^[-*] +\*\*(Id|Kind|Status|Tags|UpdatedAt|Audience)\W+(.+?)\s*$", text)
    )
    meta = {name.replace("At", "_at").lower(): value for name, value in meta.items()}
    if meta.get("status", "active").lower() not in ("active", "superseded"):
        meta["status"] = "archived"
    title = re.match(r"\s*# +(?!one.?liner)(.+)", text, re.IGNORECASE)
    note = replace(
        note, **keys.read_keys(meta), title=note.title or (one_line(title[1]) if title else "")
    )
    note.source = note.source or "import"
    if meta.get("audience") == "personal":
        note.scope = "local"
    elif "share" in path.parts[-3:]:
        note.scope = "share"
    else:
        note.scope = ""
    return Found(note, path, original=text)


def _memory_file(path: Path, front: str, body: str) -> list[Found]:
    """One fact of a host's auto memory. A model wrote it, so its YAML is not relied on."""
    kind = _value(front, "type")
    rule, *rest = re.split(r"\n\s*\n|\n(?=\*\*)", re.sub(r"(?m)^#.*", "", body).strip(), maxsplit=1)
    rule = (
        one_line(rule)
        if 0 < len(rule.encode()) <= ONE_LINER_BYTES
        else _value(front, "description")
    )
    if kind == "reference" or not rule or (kind != "feedback" and not directs(rule)):
        return []
    note = Note(rule, title=_value(front, "description"), decision="".join(rest).strip()[:4000])
    note.scope = "personal" if kind == "user" else "local"  # it was never the team's to read
    return [Found(note, path)]


def _value(front: str, key: str) -> str:
    match = re.search(rf"(?mi)^\s*{key}:[ \t]*(.*)", front)
    return one_line(match[1]).strip("\"'") if match else ""


def _globs(front: str) -> list[str]:
    """Cursor writes `globs: *.ts`, which is not YAML."""
    match = re.search(r"(?mi)^(?:paths|globs|applyTo):(.*(?:\n[ \t]*- .*)*)", front)
    lines = re.sub(r"(?m)^\s*- |\s#.*", "", match[1]).split("\n") if match else []
    globs = (
        glob for line in lines for glob in keys.words(re.sub(r"^\s*\[(.*)\]\s*$", r"\1", line))
    )
    return [glob for raw in globs if (glob := raw.strip("\"' ")) not in ("", "*", "**", "**/*")]


def _rule_file(place: Place, path: Path, text: str, reading: Reading) -> None:
    front, body = markdown.split_front(text)
    # Blank lines in place of what is not read, so that line numbers still hold.
    body = "\n" * text[: len(text) - len(body)].count("\n") + body
    body = re.sub(
        f"(?s){SECTION_START}.*?{SECTION_END}", lambda ours: "\n" * ours[0].count("\n"), body
    )
    is_taste = path.name.lower() == "taste.md"
    if folder := rulefiles.governed_folder(place, path):
        globs = [f"{folder}/**"]
    elif _value(front, "alwaysApply") == "true":
        globs = []
    else:
        globs = _globs(front)
    listed = list(bullets(body))
    if not listed and {"rules", "instructions"} & set(path.parts[-4:-1]):  # a file that is one rule
        listed = [paragraph for paragraph in paragraphs(body) if directs(paragraph.text)]
    for bullet in listed:
        rated = _CONFIDENCE.search(bullet.text)
        if not (rated or is_taste or bullet.is_judgment):
            reading.passed_over.append(_cited(path, bullet))
        elif len(bullet.rule.encode()) > ONE_LINER_BYTES:
            reading.remarks.append(
                f"Skipped {path}:{bullet.lines.start + 1}: too long for one rule. Split it."
            )
        else:
            note = _note(path, bullet, is_taste or bool(rated))
            note.paths = globs
            note.scope = "local" if rulefiles.is_private(path) else ""
            if description := _value(front, "description"):
                note.when_to_load.append(description)
            reading.found.append(Found(note, path, range(0) if bullet.has_code else bullet.lines))
    for paragraph in paragraphs(body):
        if paragraph not in listed and not paragraph.text.endswith(":") and directs(paragraph.text):
            reading.passed_over.append(_cited(path, paragraph))


def _cited(path: Path, passage: Bullet) -> str:
    return f"{path.name}:{passage.lines.start + 1}: {passage.text[:70]}"


def _note(path: Path, bullet: Bullet, is_taste: bool) -> Note:
    note = Note(one_line(_CONFIDENCE.sub("", bullet.rule)))
    if is_taste:
        if bullet.heading and not bullet.heading.lower().startswith("taste"):
            note.category = bullet.heading
        elif path.parent.parent.name == "taste":
            note.category = path.parent.name
    elif bullet.heading and not _SAYS_NOTHING.fullmatch(bullet.heading):
        note.when_to_load = [bullet.heading]
    if bullet.lead_in:  # by this, the rule is recognised in the file
        note.evidence = [bullet.text]
    if rated := _CONFIDENCE.search(bullet.text):
        try:
            note.confidence = keys.confidence(rated[1])
        except ValueError as error:
            raise LingxiError(
                f"on line {bullet.lines.start + 1}, the confidence {rated[1]} {error}"
            ) from None
    return note
