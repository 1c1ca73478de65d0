"""A note's file: read leniently, and rewritten only where something changed."""

import os
import re
from dataclasses import replace
from typing import Any

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.memory import markdown, names
from lingxi_hooks.memory.keys import READERS, key_name, read_keys
from lingxi_hooks.memory.markdown import Section
from lingxi_hooks.memory.note import ID_PATTERN, Note, new_id
from lingxi_hooks.memory.scan import NOTE_BYTES
from lingxi_hooks.place import Place, digest
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import one_line, union

_STAMP = "gist_for"
_HEADINGS = {
    "one_liner": "One-liner",
    "decision": "Decision / Preference",
    "evidence": "Evidence",
    "alternatives": "Alternatives",
    "counter_signals": "Does not apply",
    "examples": "Example requests",
}
_FIELDS = {re.sub(r"\W", "", heading.lower()): name for name, heading in _HEADINGS.items()} | {
    "onelinerforinjection": "one_liner",
    "decision": "decision",
    "preference": "decision",
    "contextdecision": "decision",
    "countersignals": "counter_signals",
    "examplerequest": "examples",
    "whentoload": "when_to_load",
}


def read(place: Place, path: str, scope: str) -> Note:
    """The note as its file has it, with the id that the file asks for."""
    text = read_text(path, NOTE_BYTES)
    try:
        note = parse(text)
    except LingxiError as error:
        raise LingxiError(f"{path}: {error}.") from None
    if not note.id:
        stem = names.random_id_in(path) or names.stem(path)
        is_an_id = stem.startswith("MEM-") and ID_PATTERN.fullmatch(stem)
        note.id = stem if is_an_id else file_id(place, path, scope)
    return replace(note, scope=scope, path=path)


def file_id(place: Place, path: str, scope: str) -> str:
    """An id that is the same for this file in every clone."""
    return new_id(f"{scope}/{os.path.relpath(path, place.folder(scope))}")


def overlaid(note: Note, overlay: Overlay) -> Note:
    """The note with what its overlay adds."""
    is_current = overlay.moments_for == note.rule_digest
    return replace(
        note,
        overlay=overlay,
        examples=union(note.examples, overlay.examples, overlay.requests),
        gist=note.gist or (overlay.gist if is_current else ""),
        triggers=note.triggers or (overlay.triggers if is_current else {}),
        check=note.check or overlay.check,
        evidence=union(note.evidence, overlay.evidence),
        confidence=max(note.confidence, overlay.confidence),
    )


def _stamp(note: Note) -> str:
    """Ties a gist to the wording that it was written for, in every clone."""
    return f"g{digest(note.gist)[:4]}-r{note.rule_digest[:4]}"


def _has_outlived_its_rule(note: Note, stamp: object) -> bool:
    """Whether the rule was reworded and the gist was not."""
    gist, _, rule = str(stamp).partition("-")
    gist_now, _, rule_now = _stamp(note).partition("-")
    return gist == gist_now and rule != rule_now


def parse(text: str) -> Note:
    if re.search(r"^<{7}(?: |$)", text, re.MULTILINE) and re.search(
        r"^>{7}(?: |$)", text, re.MULTILINE
    ):
        raise LingxiError("it has merge conflict markers; resolve the conflict")
    source, body = markdown.split_front(text)
    front = markdown.load_front(source)
    values = read_keys(front)
    sections = _sections(body)
    for section in sections:
        if name := _field(section):
            value = _read_section(name, section.body)
            values[name] = values.get(name, []) + value if isinstance(value, list) else value
    if not values.get("one_liner") and (holder := _holder(sections)):
        values["one_liner"] = _read_section(
            "one_liner", _first_paragraph(holder)[0] or holder.title
        )
    if not values.get("one_liner"):
        raise LingxiError("it holds no rule; write one sentence under `# One-liner`")
    note = Note(**values)
    return replace(note, gist="") if _has_outlived_its_rule(note, front.get(_STAMP)) else note


def render(note: Note, original: str = "") -> str:
    """The note's text. All of `original` stays that the note does not change, known or not."""
    before, default = parse(original) if original else Note(""), Note("")
    source, body = markdown.split_front(original)
    front, sections = markdown.load_front(source), _sections(body)
    spelled = {key_name(key): key for key in front}
    for name in READERS:
        if (value := getattr(note, name)) == getattr(before, name):
            continue
        key = spelled.get(name, name)
        if name == "when_to_load" and key not in front and before.when_to_load:
            _set_section(sections, name, before.when_to_load, value)
            continue
        if value == getattr(default, name):
            front.pop(key, None)
        elif name == "gist" and key not in front:
            front.insert(0, key, value)
        elif markdown.has_block_list(front.get(key)):
            front[key] = value
        else:
            front[key] = markdown.with_inline_lists(value)
        if name == "gist":
            front.pop(_STAMP, None)
        if name == "gist" and value:
            front[_STAMP] = _stamp(note)
        if name == "when_to_load":
            sections = [section for section in sections if _field(section) != name]
    for name in _HEADINGS:
        _set_section(sections, name, getattr(before, name), getattr(note, name))
    text = "".join(section.heading + section.body for section in sections).rstrip("\n") + "\n"
    if not front:
        return text.lstrip("\n")
    return markdown.dump_front(front, like=source) + (text if source else "\n" + text.lstrip("\n"))


def _field(section: Section) -> str:
    return _FIELDS.get(re.sub(r"[\W_]", "", section.title.lower()), "")


def _sections(body: str) -> list[Section]:
    """The sections, with a decision's own subheadings left inside it."""
    sections: list[Section] = []
    for section in markdown.split_sections(body):
        last = sections[-1] if sections else section
        if _field(last) == "decision" and section.level > last.level and not _field(section):
            last.body += section.heading + section.body
        else:
            sections.append(section)
    return sections


def _uncommented(text: str) -> str:
    return re.sub(r"(?ms)^[ \t]*<!--.*?(?:-->|\Z)", "", text).strip("\n")


def _first_paragraph(section: Section) -> tuple[str, str]:
    first, *rest = re.split(r"\n\s*\n", _uncommented(section.body).strip(), maxsplit=1)
    # A sentence that ends in a colon needs what follows it.
    return (section.body, "") if first.endswith((":", "：")) else (first, "".join(rest))


def _holder(sections: list[Section]) -> Section | None:
    """Where the rule is without a One-liner heading: the first free text, or the only heading."""
    free = [section for section in sections if not _field(section)]
    with_text = [section for section in free if _first_paragraph(section)[0]]
    return next(iter(with_text or [section for section in free if section.title]), None)


def _read_section(name: str, body: str) -> Any:
    body = _uncommented(body)
    if name == "one_liner":
        return one_line(
            markdown.unescape(re.sub(r"\A\s*(?:[-*•]|>)[ \t]+", "", body))
        ).removeprefix("\\")
    if name == "decision":
        return markdown.unescape(body).strip()
    entries = [markdown.unescape(entry) for entry in markdown.items(body)]
    if name == "evidence":
        return [re.sub(r'^["“](.*)["”]$', r"\1", entry) for entry in entries]
    return entries


def _write_section(name: str, value: Any) -> str:
    if name == "one_liner":
        text = "\\" + value if re.match(r"[-*•>] |\\", value) else value
        return markdown.escape(text)
    if name == "decision":
        return markdown.escape(value)
    quote = '"' if name == "evidence" else ""
    return "\n".join("- " + markdown.escape(quote + one_line(entry) + quote) for entry in value)


def _set_section(sections: list[Section], name: str, old: Any, new: Any) -> None:
    if new != old and not _extend_section(sections, name, old, new):
        _replace_section(sections, name, new)


def _with_body(section: Section, text: str) -> Section:
    """With the blank lines that stood around its old text."""
    old = section.body
    above, below = len(old) - len(old.lstrip("\n")), len(old) - len(old.rstrip("\n"))
    return replace(section, body="\n" * above + text.strip("\n") + "\n" * max(below, 1))


def _extend_section(sections: list[Section], name: str, old: Any, new: Any) -> bool:
    """Where the new value only adds to the old, add that, and leave the rest as it was typed."""
    found = [section for section in sections if _field(section) == name]
    if name == "one_liner" or len(found) != 1 or new[: len(old)] != old:
        return False
    added = _write_section(name, new[len(old) :])
    body = found[0].body.rstrip("\n") + ("" if name == "decision" else "\n") + added
    if _read_section(name, body) != new:
        return False
    found[0].body = _with_body(found[0], body).body
    return True


def _replace_section(sections: list[Section], name: str, value: Any) -> None:
    found = [section for section in sections if _field(section) == name]
    if name == "one_liner" and not found and (holder := _holder(sections)):
        holder.body = _with_body(holder, _first_paragraph(holder)[1]).body
    level = next((section.level for section in sections if _field(section)), 1)
    at = sections.index(found[0]) if found else len(sections)
    sections[:] = [section for section in sections if _field(section) != name]
    if not value:
        return
    text = _write_section(name, value)
    if found:
        sections.insert(at, _with_body(found[0], text))
        return
    if (last := sections[-1]).heading or last.body.strip():
        last.body = last.body.rstrip("\n") + ("\n\n" if last.body.strip("\n") else "\n")
    else:
        last.body = "\n"
    heading = f"{'#' * level} {_HEADINGS[name]}\n"
    sections.append(Section(_HEADINGS[name], level, heading, f"\n{text}\n"))
