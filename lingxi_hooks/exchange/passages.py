"""A Markdown file cut into passages, each with all that stands over it. Only structure counts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it.tree import SyntaxTreeNode

from lingxi_hooks.memory.markdown import BLOCKS
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.text import one_line

_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_COLONS = (":", "：")
_STOPS = (*_COLONS, *".;!?。；！？")
_CODE_OR_BOLD = re.compile(r"(`[^`]*`)|<!--.*?-->|(?<![/\w*])\*\*([^*]+)\*\*")
_ALL_BOLD = re.compile(r"\W*?(\*\*|__)[^*_\n]+\1\W*")
_BELOW_ALL_HEADINGS = 7
_LONGEST_NESTED_ITEM = ONE_LINER_BYTES - 200


@dataclass(frozen=True)
class Passage:
    kind: Literal["item", "prose", "row", "code"] = "prose"
    headings: tuple[str, ...] = ()
    lead_in: tuple[str, ...] = ()
    """The paragraphs and items that introduce it."""
    text: str = ""
    without_code: str = ""
    blocks: tuple[str, ...] = ()
    """Its paragraphs, one by one. By these it is recognised in the file."""
    lines: range = range(0)
    unit: range = range(0)
    """The lines that can only leave the file together; none, if it cannot leave."""

    @property
    def rule(self) -> str:
        over = [" > ".join(self.headings)] if self.headings else []
        over += self.lead_in
        marked = [part if part.endswith(_STOPS) else f"{part}:" for part in over]
        return " ".join([*marked, self.text])

    @property
    def fits(self) -> bool:
        return len(self.rule.encode()) <= ONE_LINER_BYTES

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""


def plain(text: str) -> str:
    """The words alone, by which two spellings of a passage are compared."""
    return " ".join(re.findall(r"[^\W_]+[+#]*", text.casefold()))


def passages(text: str, names: tuple[str, ...] = (), condition: str = "") -> list[Passage]:
    """A top heading that is only one of the file's `names` is not carried. A `condition` is."""
    nodes = SyntaxTreeNode(BLOCKS.parse(re.sub(r"(?m)^([ \t]*)•", r"\1-", text))).children
    outline = _Outline(text.split("\n"), {plain(name) for name in names})
    if condition:
        outline.headings[0] = condition
    return [_fitted(passage) for passage in outline.walk(nodes)]


def _fitted(passage: Passage) -> Passage:
    """An example may be left out for room, unless the words lead up to it."""
    leads_to_code = any(block.endswith(_COLONS) for block in passage.blocks)
    if passage.fits or leads_to_code:
        return passage
    return replace(passage, text=passage.without_code)


class _Outline:
    def __init__(self, lines: list[str], titles: set[str]) -> None:
        self.lines = lines
        self.titles = titles
        self.headings: dict[int, str] = {}
        self.lead_in: tuple[str, ...] = ()
        self.is_spent = False
        """The lead-in has had its list or its code, so the next paragraph is not under it."""
        self.has_prose = False
        """A statement has followed the lead-in."""

    def walk(self, nodes: list[SyntaxTreeNode]) -> Iterator[Passage]:
        for node in nodes:
            if node.type == "heading":
                self._enter(int(node.tag[1]), _text(node))
            elif node.type == "paragraph":
                yield from self._paragraph(node)
            elif node.type == "blockquote":
                yield from (replace(inner, unit=range(0)) for inner in self.walk(node.children))
            elif node.type == "html_block":
                yield from self._html(node)
            elif node.type != "hr":
                yield from self._block(node)
                self.is_spent = True

    def _here(self) -> Passage:
        return Passage(headings=tuple(self.headings.values()), lead_in=self.lead_in)

    def _enter(self, level: int, heading: str) -> None:
        deepest = max(self.headings, default=0)
        is_unused = self.lead_in and not self.is_spent and not self.has_prose
        if is_unused and level > deepest:  # it introduces the subsections
            over = [self.headings.get(deepest, ""), " ".join(self.lead_in)]
            self.headings[deepest] = " > ".join(filter(None, over))
        is_title = level == 1 and plain(heading) in self.titles
        self.headings = {at: text for at, text in self.headings.items() if at < level}
        if heading and not is_title:
            self.headings[level] = heading.rstrip(":： ")
        self.lead_in, self.is_spent = (), False

    def _paragraph(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        source, text, after = node.children[0].content, _text(node), node.next_sibling
        if self.is_spent:
            self.lead_in, self.is_spent = (), False
        introduces = after is not None and after.type in (*_LISTS, "table")
        if _ALL_BOLD.fullmatch(source) and not text.endswith(_STOPS):
            yield _prose(self._here(), text, _lines(node))
            self._enter(_BELOW_ALL_HEADINGS, text)
            return
        start = _lines(node).start
        statements = _statements(source)
        for at, statement in enumerate(statements):
            is_last = at == len(statements) - 1
            lines = range(start + at, _lines(node).stop if is_last else start + at + 1)
            if statement.endswith(_COLONS) and self.has_prose:  # it takes the last one's place
                self.lead_in = ()
            passage = _prose(self._here(), statement, lines)
            if is_last and after is not None and after.type in _CODE:
                passage = replace(passage, text=f"{statement} {_code(after)}")
            yield passage
            self.has_prose = not statement.endswith(_COLONS)
            if statement.endswith(_COLONS) or (is_last and introduces):
                self.lead_in += (statement,)

    def _html(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        """Markdown is often wrapped in tags, such as `<never>`, which then head it."""
        source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", node.content).strip()
        if re.fullmatch(r"</[\w-]+>", source):
            self.headings.pop(_BELOW_ALL_HEADINGS, None)
        elif re.fullmatch(r"<[\w-]+>", source):
            self._enter(_BELOW_ALL_HEADINGS, source)
        elif source:
            yield _prose(self._here(), one_line(source), _lines(node))

    def _block(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        here = self._here()
        if node.type in _CODE:
            yield replace(here, kind="code", text=_code(node), lines=_lines(node))
        elif node.type == "table":
            for row, text in _rows(node):
                passage = _prose(here, text, _lines(row))
                yield replace(passage, kind="row", blocks=(self.lines[passage.lines.start],))
        elif node.type in _LISTS:
            yield from self._items(node)

    def _items(self, node: SyntaxTreeNode) -> list[Passage]:
        before, after, unit = node.previous_sibling, node.next_sibling, _lines(node)
        if before is not None and before.type == "paragraph" and self.lead_in:
            unit = range(_lines(before).start, unit.stop)
        is_one_unit = bool(self.lead_in) or node.type == "ordered_list"
        items = list(_list(node, replace(self._here(), unit=unit if is_one_unit else range(0))))
        if items and after is not None and after.type in _CODE:  # it may be the last one's
            code = f" {_code(after)}" if items[-1].text.endswith(_COLONS) else ""
            items[-1] = replace(items[-1], text=items[-1].text + code, unit=range(0))
        return items


def _prose(over: Passage, text: str, lines: range) -> Passage:
    return replace(over, text=text, without_code=text, blocks=(text,), lines=lines)


def _statements(source: str) -> list[str]:
    """A paragraph's lines, if it has one statement to a line. Wrapped prose stays together."""
    lines = [_unmarked(line) for line in source.split("\n")]
    stops = {line.endswith(_STOPS) for line in lines if not line.endswith(_COLONS)}
    runs_on = any(line[:1].islower() or line.endswith((",", "，")) for line in lines)
    if runs_on or len(stops) > 1 or (len(lines) == 2 and stops == {False}):
        return [_unmarked(source)]
    return lines


def _list(node: SyntaxTreeNode, over: Passage) -> Iterator[Passage]:
    if node.type == "ordered_list":  # it may be a procedure, of which a step alone would mislead
        steps = _item(node, over)
        if steps.fits:
            yield steps
            return
    opener: tuple[str, ...] = ()
    numbered = _numbered(node)
    for number, child in numbered:
        step = (f"({number}/{numbered[-1][0]})",) if node.type == "ordered_list" else ()
        if _whole(child).endswith(_COLONS) and len(child.children) == 1 and child.next_sibling:
            opener = (_whole(child),)  # an item that introduces those after it
            continue
        here = replace(over, lead_in=over.lead_in + opener + step)
        yield from _item_or_parts(child, here)


def _item_or_parts(node: SyntaxTreeNode, over: Passage) -> Iterator[Passage]:
    whole = _item(node, over)
    is_long = len(whole.without_code.encode()) > _LONGEST_NESTED_ITEM or not _fitted(whole).fits
    if not is_long or not any(child.type in _LISTS for child in node.children):
        if whole.text:
            yield whole
        return
    own = [_whole(child) for child in node.children if child.type not in _LISTS]
    under = replace(over, lead_in=over.lead_in + tuple(filter(None, own)), unit=whole.unit)
    for child in node.children:
        if child.type in _LISTS:
            yield from (replace(part, unit=whole.unit) for part in _list(child, under))


def _item(node: SyntaxTreeNode, over: Passage) -> Passage:
    is_simple = all(
        inner.type in (*_LISTS, "list_item", "paragraph", "inline") for inner in node.walk()
    )
    return replace(
        over,
        kind="item",
        text=_whole(node),
        without_code=_whole(node, with_code=False),
        blocks=tuple(_text(inner) for inner in node.walk() if inner.type == "paragraph"),
        lines=_lines(node),
        unit=(over.unit or _lines(node)) if is_simple else range(0),
    )


def _whole(node: SyntaxTreeNode, *, with_code: bool = True) -> str:
    """A block and all inside it, on one line."""
    if node.type in ("paragraph", "heading"):
        return _text(node)
    if node.type in _CODE:
        return _code(node) if with_code else ""
    if node.type == "table":
        return " ".join(f"[{text}]" for _, text in _rows(node))
    if node.type == "html_block":
        return _unmarked(node.content)
    if node.type == "ordered_list":
        steps = (f"({at}) {_whole(step, with_code=with_code)}" for at, step in _numbered(node))
        return " ".join(steps)
    text = ""
    for child in node.children:
        if not (part := _whole(child, with_code=with_code)):
            continue
        if text and not text.endswith(_STOPS):
            text += ";" if node.type == "bullet_list" else ":"
        if node.type == "bullet_list" and any(inner.type in _LISTS for inner in child.children):
            part = f"({part})"  # or what follows would seem to stand under it
        text = f"{text} {part}".strip()
    return text


def _numbered(node: SyntaxTreeNode) -> list[tuple[int, SyntaxTreeNode]]:
    return list(enumerate(node.children, int(node.attrs.get("start", 1))))


def _rows(table: SyntaxTreeNode) -> Iterator[tuple[SyntaxTreeNode, str]]:
    """Each cell with the head of its column."""
    head, *rows = (node for node in table.walk() if node.type == "tr")
    for row in rows:
        cells = zip(map(_text, head.children), map(_text, row.children), strict=False)
        yield row, " | ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def _code(node: SyntaxTreeNode) -> str:
    lines = filter(None, map(one_line, node.content.split("\n")))
    return f"`{' ⏎ '.join(lines)}`"


def _lines(node: SyntaxTreeNode) -> range:
    return range(*node.map) if node.map else range(0)


def _text(node: SyntaxTreeNode) -> str:
    return _unmarked(node.children[0].content) if node.children else ""


def _unmarked(source: str) -> str:
    """Bold marks and comments go; those inside code, as in `src/**/*.py`, stay."""
    return one_line(_CODE_OR_BOLD.sub(lambda match: match[1] or match[2] or "", one_line(source)))
