"""Markdown with front matter, split so that it can be put together again unchanged."""

import io
import re
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from lingxi_hooks.errors import LingxiError

BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"^ ?(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+", re.MULTILINE)


@dataclass
class Section:
    title: str
    level: int
    """0 for the text before the first heading."""
    heading: str
    body: str


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def split_front(text: str) -> tuple[str, str]:
    """The front matter's source, and the rest."""
    if match := _FRONT.match(text):
        return match[1], text[match.end() :]
    if re.match(r"\s*---[ \t]*\n\w+:", text):
        raise LingxiError("its front matter has no closing `---` line")
    return "", text


def load_front(source: str) -> CommentedMap:
    source = re.sub(r"(?m)^[\t\xa0]+", lambda indent: "  " * len(indent[0]), source)
    try:
        front = _yaml().load(source) if source else None
    except Exception as error:  # on odd tags the parser raises all kinds
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        problem = getattr(error, "problem", None) or error
        raise LingxiError(
            f"its front matter is not valid YAML{where} ({problem}); "
            "quote values that hold `: ` or `*`"
        ) from None
    if front is None:
        return CommentedMap()
    if not isinstance(front, CommentedMap):
        raise LingxiError("its front matter must be `key: value` lines")
    return front


def dump_front(front: dict[str, Any], like: str = "") -> str:
    """Lists are indented as the first one is in the source `like`."""
    stream, yaml = io.StringIO(), _yaml()
    if match := re.search(r"(?m)^\w.*:\n( *)- ", like):
        yaml.indent(sequence=len(match[1]) + 2, offset=len(match[1]))
    yaml.dump(front, stream)
    return f"---\n{stream.getvalue()}---\n"


def has_block_list(value: Any) -> bool:
    """Whether a loaded value is, or holds, a list with a line for each item."""
    if isinstance(value, dict):
        return any(map(has_block_list, value.values()))
    return isinstance(value, CommentedSeq) and not value.fa.flow_style()


def with_inline_lists(value: Any) -> Any:
    """The value, such that each list of texts in it is written on one line."""
    if isinstance(value, dict):
        return {key: with_inline_lists(item) for key, item in value.items()}
    if not isinstance(value, list) or not all(item.isprintable() for item in value):
        return value
    inline = CommentedSeq(
        item if re.fullmatch(r"\w[\w -]*", item) else SingleQuotedScalarString(item)
        for item in value
    )
    inline.fa.set_flow_style()
    return inline


def split_sections(text: str) -> list[Section]:
    """The text cut at its headings; one inside a code block or a quotation is none."""
    lines = [line + "\n" for line in re.split(r"\r\n?|\n", text)]
    tokens = BLOCKS.parse(text.replace("\xa0", " "))
    sections, start = [Section("", 0, "", "")], 0
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            first, last = token.map
            sections[-1].body = "".join(lines[start:first])
            title, level = tokens[at + 1].content, int(token.tag[1])
            sections.append(Section(title, level, heading="".join(lines[first:last]), body=""))
            start = last
    sections[-1].body = "".join(lines[start:])
    return sections


def join_sections(sections: list[Section]) -> str:
    parts = (part.strip("\n") for section in sections for part in (section.heading, section.body))
    return "\n\n".join(part for part in parts if part.strip()) + "\n"


def items(body: str) -> list[str]:
    """A section's bullets, wrapped ones whole; without bullets, its lines."""
    parts = _BULLET.split(body) if _BULLET.search(body) else body.split("\n")
    return [" ".join(part.split()) for part in parts if part.strip()]


def escape(text: str) -> str:
    """Keep someone's line from opening a heading, a code block, a comment or a conflict."""
    return re.sub(r"(?m)^([ \t]*)(?=\\*(?:#|```|~~~|<|>>>|[-=]+[ \t]*$))", r"\1\\", text)


def unescape(text: str) -> str:
    return re.sub(r"(?m)^([ \t]*)\\(?=\\*(?:#|```|~~~|<|>>>|[-=]+[ \t]*$))", r"\1", text)
