"""Reading each kind of file that can be imported, without a model."""

import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import orjson

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import frontmatter, locating, section, sifting
from lingxi_hooks.exchange.found import Document, Found, Reading, Source
from lingxi_hooks.exchange.passages import Passage, passages
from lingxi_hooks.files import read_text
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.memory import keys, markdown, notefile
from lingxi_hooks.memory.globs import compile_globs
from lingxi_hooks.memory.note import ONE_LINER_BYTES, Note
from lingxi_hooks.place import FOLDERS, Place
from lingxi_hooks.text import one_line, printable

_OUR_SECTION = re.compile(rf"(?ms)^[ \t]*{section.START}.*?{section.END}")
_CONFIDENCE = re.compile(r"(?i)\s*[(\[]?\bconfidence\W{1,4}?(\d*[.,]?\d+ ?%?)[)\]]?[.;:]?")
_EXPORT_BYTES = 200_000_000
_MOST_QUOTES, _QUOTE_CHARACTERS = 50, 4000


def read(place: Place, paths: list[Path]) -> Reading:
    reading = Reading()
    for source in locating.sources(place, paths, reading.remarks):
        path = source.path
        try:
            is_the_clones = place.relative(str(path.parent)) is not None
            if path.is_symlink() and is_the_clones:
                place.in_tree(str(path))
            own = _read(place, source)
            compile_globs([glob for entry in own.found for glob in entry.note.paths])
            reading.found += own.found
            reading.documents += own.documents
            reading.remarks += own.remarks
        except (LingxiError, OSError) as error:
            message = str(error) if path.name in str(error) else f"{path}: {error}."
            if len(paths) == 1 and path.resolve() == paths[0].resolve():
                raise LingxiError(message) from None
            reading.remarks.append(f"Skipped {message}")
    return reading


def _read(place: Place, source: Source) -> Reading:
    path = source.path
    if path.suffix.lower() == ".jsonl":
        return Reading(_exported(path))
    text = _cleaned(read_text(path))
    if re.search(r"(?m)^<{7} ", text):
        raise LingxiError("it has merge conflict markers; resolve the conflict")
    front, body = markdown.split_front(text)
    is_rule_file = rulefiles.governed_folder(path.as_posix()) is not None
    if not is_rule_file and re.search(r"(?im)^#+ *one.?liner", body):
        return Reading([_lingxi_note(path, text)])
    if _is_memory_file(path, front):
        found = _memory_file(path, front, body)
        return Reading(found, remarks=[] if found else [f"Passed over {path}: it only describes."])
    if not is_rule_file and _is_index(path, body):
        return Reading(remarks=[f"Passed over {path}: it only lists other files."])
    if path.parent.name == "memory" and source.scope:
        source = replace(source, scope="local")  # a host keeps it for this repository alone
    parsed = document(place, source, text)
    if path.name.lower() == "taste.md" or _is_all_rated(parsed):
        return Reading(_taste(parsed))
    compile_globs(parsed.paths)
    return Reading(_whole_words(parsed), [parsed])


def _cleaned(text: str) -> str:
    return printable(text).replace("\xa0", " ")


def _is_memory_file(path: Path, front: str) -> bool:
    if path.parent.name != "memory" or path.name == "MEMORY.md":
        return False
    return bool(re.search(r"(?m)^\s*type:", front))


def _is_index(path: Path, body: str) -> bool:
    """Whether the file only lists notes that stand in other files."""
    if path.name.lower() not in ("index.md", "memory.md") or "memory" not in path.parts[-3:]:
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
    if kind == "reference" or not rule or (kind != "feedback" and not sifting.directs(rule)):
        return []
    note = Note(rule, title=_value(front, "description"), decision="".join(rest).strip()[:4000])
    note.scope = "personal" if kind == "user" else "local"  # it was never the team's to read
    return [Found(note, path)]


def _value(front: str, key: str) -> str:
    match = re.search(rf"(?mi)^\s*{key}:[ \t]*(.*)", front)
    return one_line(match[1]).strip("\"'") if match else ""


def document(place: Place, source: Source, text: str) -> Document:
    text = _cleaned(text)
    front_source, body = markdown.split_front(text)
    # Blank lines in place of what is not read, so that line numbers still hold.
    body = "\n" * text[: len(text) - len(body)].count("\n") + body
    body = _OUR_SECTION.sub(lambda ours: "\n" * ours[0].count("\n"), body)
    front = frontmatter.load(front_source)
    names = (source.path.name, *rulefiles.usual_names(), Path(place.root).name)
    found = passages(body, names, frontmatter.condition(front))
    paths = frontmatter.globs(front, source.folder)
    return Document(source, body.split("\n"), found, paths, frontmatter.description(front))


def statements(parsed: Document) -> list[Passage]:
    """Its passages, but for code and for those that only head or introduce others."""
    return [
        passage
        for passage, following in zip_longest(parsed.passages, parsed.passages[1:])
        if passage.kind != "code" and not sifting.is_only_a_lead_in(passage, following)
    ]


def _whole_words(parsed: Document) -> list[Found]:
    has_items = any(passage.kind == "item" for passage in parsed.passages)
    return [
        found_in(parsed, passage)
        for passage in statements(parsed)
        if passage.fits and sifting.is_rule(passage, file_has_items=has_items)
    ]


def found_in(parsed: Document, passage: Passage) -> Found:
    """The passage as a note, in its own words."""
    note = Note(passage.rule, paths=list(parsed.paths), scope=parsed.source.scope)
    situations = filter(None, [passage.heading, parsed.description])
    note.when_to_load = [text[:_QUOTE_CHARACTERS] for text in dict.fromkeys(situations)]
    quotes = dict.fromkeys(one_line(block)[:_QUOTE_CHARACTERS] for block in passage.blocks)
    note.evidence = list(filter(None, quotes))[:_MOST_QUOTES]
    return Found(note, parsed.source.path, passage=passage)


def _is_all_rated(parsed: Document) -> bool:
    """A taste file under another name."""
    items = [passage.text for passage in parsed.passages if passage.kind == "item"]
    is_rated = all(re.search(r"Confidence: [\d.]+$", item) for item in items)
    return bool(items) and is_rated and not parsed.source.is_loaded


def _taste(parsed: Document) -> list[Found]:
    """In this format, a heading is a category."""
    found = []
    path = parsed.source.path
    for passage in parsed.passages:
        if passage.kind != "item" or not passage.fits:
            continue
        rule = replace(passage, headings=()).rule
        note = Note(one_line(_CONFIDENCE.sub("", rule)), paths=list(parsed.paths))
        if passage.heading and not passage.heading.lower().startswith("taste"):
            note.category = passage.heading
        elif path.parent.parent.name == "taste":
            note.category = path.parent.name
        note.scope = "personal" if parsed.source.scope == "personal" else ""
        found.append(Found(_rated(note, passage), path))
    return found


def _rated(note: Note, passage: Passage) -> Note:
    if rated := _CONFIDENCE.search(passage.text):
        try:
            note.confidence = keys.confidence(rated[1])
        except ValueError as error:
            raise LingxiError(
                f"on line {passage.lines.start + 1}, the confidence {rated[1]} {error}"
            ) from None
    return note
