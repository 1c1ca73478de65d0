"""The rules in a Markdown file: its list items, whole. Code blocks, tables and prose are none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.tree import SyntaxTreeNode

from lingxi_hooks.memory.markdown import BLOCKS
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.search.terms import words
from lingxi_hooks.text import one_line

_LISTS = ("bullet_list", "ordered_list")
_NEGATIVE = re.compile(
    r"(?i)\b(?:don['’]?ts?|not|no|never|avoid|forbidden|prohibited|anti-?patterns?)\b|"
    r"禁止|不要|避免|❌"
)
_FORBIDS = re.compile(
    r"(?i)^\W*(?:don['’]?ts?|do not|never(?: do(?: this)?)?|avoid|forbidden.*|prohibited.*|"
    r".*anti-?patterns?.*|.* to avoid|what not to do|禁止.*)\W*$"
)
_DIRECTS = re.compile(
    r"(?i)\b(?:always|never|must|should|shall|don['’]?t|do not|avoid|prefer|instead of|"
    r"rather than|only|required|make sure|ensure)\b|(?:^|[:.] )\W*"
    r"(?:use|keep|no|write|follow|add|treat|put|place|ask|check|validate|handle|limit|separate|"
    r"leave)\s|必须|不要|禁止|应该|优先|避免|一律"
)
_DESCRIBES = re.compile(
    r"(?i)structure|layout|overview|architecture|stack|commands?\b|scripts|director|contents|"
    r"features|resources|references|links|key (?:files|comp|tech)|prerequisites|set-?up|install|"
    r"getting started|"
    r"\bci\b|pipeline|jobs|categories|about|todo|roadmap|目录|结构"
)
_ANNOUNCES = re.compile(
    r"(?i)\b(?:following|these|below|rules|guidelines|conventions|principles|points|notes?)\b"
)
_PROCEDURE = re.compile(r"(?i)\b(?:order|steps|procedure|sequence)\b|步骤")
_CODE_OR_BOLD = re.compile(r"(`[^`]*`)|(?<![/\w*])\*\*([^*]+)\*\*")
_GLOSSARY = re.compile(
    r"^\W{0,3}(?:`[^`]+`|\[[^\]]+\]\([^)]*\))\W{0,3}"
    r"(?:$|\s*(?:[-–—:→(#]|for\b|to\b|is\b|contains\b))"
)


@dataclass
class Bullet:
    text: str
    heading: str
    lead_in: str
    """What it makes no sense, or the opposite sense, without."""
    lines: range
    has_code: bool = False

    @property
    def rule(self) -> str:
        return f"{self.lead_in} {self.text}".strip()

    @property
    def is_judgment(self) -> bool:
        """False for what only describes the repository: a folder, a command, a link, a name."""
        if len(words(re.sub(r"https?://\S+", "", self.rule))) < 2:
            return False
        if self.has_code and self.text.endswith((":", "：")):
            return False
        if directs(self.rule):
            return True
        describes = _DESCRIBES.search(f"{self.heading} {self.lead_in}")
        return not describes and not _GLOSSARY.match(self.text)


def directs(text: str) -> bool:
    return bool(_DIRECTS.search(text))


def bullets(text: str) -> Iterator[Bullet]:
    heading = lead_in = before = ""
    for node in SyntaxTreeNode(BLOCKS.parse(re.sub(r"(?m)^([ \t]*)•", r"\1-", text))).children:
        is_procedure = node.type == "ordered_list" and _PROCEDURE.search(before)
        steps = _steps(node) if is_procedure else ""
        if steps and len(f"{before}{steps}".encode()) < ONE_LINER_BYTES - 10:
            # A step alone would mislead.
            yield Bullet(steps, heading, before.rstrip(":.") + ":", _lines(node))
        elif node.type in _LISTS:
            for item in node.children:
                yield from _item(item, heading, lead_in)
        if node.type == "heading":
            heading = _text(node).rstrip(":")
        before = _text(node) if node.type in ("heading", "paragraph") else ""
        lead_in = _lead_in(before)
        if not lead_in and _FORBIDS.match(heading):
            lead_in = f"{heading}:"


def paragraphs(text: str) -> Iterator[Bullet]:
    for node in SyntaxTreeNode(BLOCKS.parse(text)).children:
        if node.type == "paragraph":
            yield Bullet(_text(node), "", "", _lines(node))


def _lines(node: SyntaxTreeNode) -> range:
    return range(*node.map) if node.map else range(0)


def _lead_in(text: str) -> str:
    if _FORBIDS.match(text):
        return text.rstrip(":：") + ":"
    sentence = re.split(r"(?<=[.!?]) ", text)[-1]
    only_announces = _ANNOUNCES.search(sentence) and not _NEGATIVE.search(sentence)
    if sentence.endswith((":", "：")) and not only_announces and len(sentence) < 160:
        return sentence
    return ""


def _item(item: SyntaxTreeNode, heading: str, lead_in: str) -> Iterator[Bullet]:
    text = _whole(item)
    nested = [inner for node in item.children if node.type in _LISTS for inner in node.children]
    if len(text.encode()) > ONE_LINER_BYTES - 200 and nested:
        for inner in nested:
            yield from _item(inner, heading, _text(item.children[0])[:160].rstrip(":") + ":")
    elif text and not re.match(r"\[[ xX]\] ", text):
        repeats = _FORBIDS.match(lead_in) and _NEGATIVE.match(text)
        has_code = any(node.type in ("fence", "code_block") for node in item.walk())
        yield Bullet(text, heading, "" if repeats else lead_in, _lines(item), has_code)


def _steps(node: SyntaxTreeNode) -> str:
    return " ".join(f"({number}) {_whole(item)}" for number, item in enumerate(node.children, 1))


def _whole(item: SyntaxTreeNode) -> str:
    parts: list[str] = []
    for node in item.children:
        if node.type == "paragraph":
            parts.append(_text(node))
        elif node.type in _LISTS:
            if parts and parts[-1][-1:].isalnum():
                parts[-1] += ":"
            inner = [text for child in node.children if (text := _whole(child))]
            for part in inner:
                needs_no_mark = part[-1] in ".;:!?。" or part is inner[-1]
                parts.append(part if needs_no_mark else part + ";")
    return " ".join(parts)


def _text(node: SyntaxTreeNode) -> str:
    if not node.children or node.children[0].type != "inline":
        return ""
    # Bold marks go; those inside code, as in `src/**/*.py`, stay.
    content = node.children[0].content
    return one_line(_CODE_OR_BOLD.sub(lambda match: match[1] or match[2], content))
