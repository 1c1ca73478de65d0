"""A Markdown file cut into passages, each with all that stands over it. Only structure counts."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal

from markdown_it.tree import SyntaxTreeNode

from lingxi_hooks.memory.markdown import BLOCKS
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.text import one_line

_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_COLONS = (":", "：")
_FULL_STOPS = (".", "。")
_STOPS = (*_COLONS, *".;!?。；！？")
_CODE_OR_BOLD = re.compile(r"(`[^`]*`)|<!--.*?-->|(?<![/\w*])\*\*([^*]+)\*\*")
_ALL_BOLD = re.compile(r"\W*?(\*\*|__)[^*_\n]+\1\W*")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=\w)[{_IDEOGRAPHS}]|[^\W_{_IDEOGRAPHS}]+[+#]*")
_BELOW_ALL_HEADINGS = 7
_LONGEST_INTRODUCTION = 400
_MOST_PARTS = 12
_LONGEST_LABEL = 12  # a longer item in bold is a rule, with emphasis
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
    """The words alone, by which two spellings of a passage are compared.

    Where a script has no spaces, marks and line breaks fall anywhere, so a character is a word.
    """
    return " ".join(_WORD.findall(text.casefold()))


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
        self.title: tuple[str, ...] = ()
        """The last numbered title, if one has come since the last heading."""
        self.tags: list[str] = []
        self.lead_in: tuple[str, ...] = ()
        """What has ended in a colon, or has stood before a list or a table."""
        self.said: list[str] = []
        """The statements since the last heading, list or table."""
        self.is_spent = False
        """The lead-in has had its list or its code, so the next paragraph is not under it."""
        self.is_bare = False
        """Nothing has followed the last heading yet."""

    def walk(self, nodes: list[SyntaxTreeNode]) -> Iterator[Passage]:
        rest = deque(nodes)
        while rest:
            node = rest.popleft()
            if node.type == "heading":
                self._enter(int(node.tag[1]), _text(node))
            elif _is_numbered_title(node):
                yield from self._numbered_title(node)
            elif self._is_after_a_colon() and (further := _rest_of_the_sentence(node, rest)):
                yield self._say_together([node, *further])
                for _ in further:
                    node = rest.popleft()
            elif node.type == "paragraph":
                yield from self._paragraph(node)
            elif node.type == "blockquote":
                yield from (replace(inner, unit=range(0)) for inner in self.walk(node.children))
            elif node.type == "html_block":
                yield from self._html(node)
            elif node.type != "hr":
                yield from self._introduced(node)
            if self.tags:
                self._close_tags(node)

    def _close_tags(self, node: SyntaxTreeNode) -> None:
        """An end tag may be the last line of any block."""
        source = "\n".join(self.lines[at] for at in _lines(node))
        for name in re.findall(r"</([\w-]+)>", source):
            if f"<{name}>" in self.tags:
                del self.tags[self.tags.index(f"<{name}>") :]
                self.lead_in, self.said = (), []

    def _here(self) -> Passage:
        headings = (*self.tags, *self.headings.values(), *self.title)
        return Passage(headings=headings, lead_in=self.lead_in)

    def _introduced(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        if node.type not in _CODE and self.said:
            self.lead_in, self.said = self._introduction(), []
        yield from self._block(node)
        self.is_spent, self.is_bare = True, False

    def _numbered_title(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        """It may be an item after all, so it keeps its lead-in, unless a line parts the two."""
        before = node.previous_sibling
        if before is not None and before.type == "hr":
            self.lead_in, self.said = (), []
        self.title = ()
        yield from (replace(item, unit=range(0)) for item in self._introduced(node))
        self.title = (_whole(node),)

    def _is_after_a_colon(self) -> bool:
        return bool(self.said) and self.said[-1].endswith(_COLONS) and not self.is_spent

    def _say_together(self, paragraphs: list[SyntaxTreeNode]) -> Passage:
        texts = tuple(map(_text, paragraphs))
        lines = range(_lines(paragraphs[0]).start, _lines(paragraphs[-1]).stop)
        return replace(self._say(" ⏎ ".join(texts), lines), blocks=texts)

    def _introduction(self) -> tuple[str, ...]:
        """Any of the statements before a list may be the one that forbids it."""
        near = self.said[-1:]
        for statement in reversed(self.said[:-1]):
            if len(" ".join([statement, *near]).encode()) > _LONGEST_INTRODUCTION:
                break
            near.insert(0, statement)
        far = () if self.is_spent else self.lead_in
        return (*(statement for statement in far if statement not in near), *near)

    def _enter(self, level: int, heading: str) -> None:
        deepest = max(self.headings, default=0)
        # What was said introduces the subsections. But a file's opening is about the file.
        if self.said and level > deepest and not self.is_spent:
            words = self._introduction() if deepest > 1 else self.lead_in
            if words and (deepest > 1 or self.said[-1].endswith(_COLONS)):
                over = [self.headings.get(deepest, ""), " ".join(words)]
                self.headings[deepest] = " > ".join(filter(None, over))
        is_title = level == 1 and plain(heading) in self.titles
        self.headings = {at: text for at, text in self.headings.items() if at < level}
        if heading and not is_title:
            self.headings[level] = heading.rstrip(":： ")
        if level < _BELOW_ALL_HEADINGS:
            self.title = ()
        self.lead_in, self.said, self.is_spent, self.is_bare = (), [], False, True

    def _paragraph(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        text, after = _text(node), node.next_sibling
        if self.is_spent:
            self.lead_in, self.said, self.is_spent = (), [], False
        if _is_bold_label(node):
            yield _prose(self._here(), text, _lines(node))
            self._enter(self._level_of_bold(node), text)
            return
        start = _lines(node).start
        statements = _statements(node)
        for at, statement in enumerate(statements):
            is_last = at == len(statements) - 1
            lines = range(start + at, _lines(node).stop if is_last else start + at + 1)
            passage = self._say(statement, lines)
            if is_last and after is not None and after.type in _CODE:
                passage = replace(passage, text=f"{statement} {_code(after)}")
            yield passage

    def _level_of_bold(self, node: SyntaxTreeNode) -> int:
        """A bold line that another follows at once stands over it, and over its like."""
        after = node.next_sibling
        heads_others = after is not None and after.type == "paragraph" and _is_bold_label(after)
        if heads_others and not self.is_bare:
            return _BELOW_ALL_HEADINGS
        deepest = max(self.headings, default=0)
        return max(deepest + 1 if self.is_bare else deepest, _BELOW_ALL_HEADINGS)

    def _say(self, statement: str, lines: range) -> Passage:
        opens = statement.endswith(_COLONS)
        if opens and self.lead_in and self.said and not self.said[-1].endswith(_COLONS):
            self.lead_in, self.said = (), []  # it takes the last one's place
        passage = _prose(self._here(), statement, lines)
        self.said.append(statement)
        self.is_bare = False
        if opens:
            self.lead_in += (statement,)
        return passage

    def _html(self, node: SyntaxTreeNode) -> Iterator[Passage]:
        """Markdown is often wrapped in tags, such as `<never>`, which then head it."""
        source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", node.content).strip()
        if not source:
            return
        if self.is_spent:
            self.lead_in, self.said, self.is_spent = (), [], False
        if not re.fullmatch(r"</?[\w-]+>", source):
            yield self._say(one_line(source), _lines(node))
        self.tags += re.findall(r"(?m)^[ \t]*(<(?!br>|hr>)[\w-]+>)[ \t]*$", source)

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
        over = replace(self._here(), unit=unit if is_one_unit else range(0))
        is_in_steps = before is not None and before.type == "ordered_list"
        if before is not None and is_in_steps and node.type == "bullet_list":
            # The bullets of a step, indented too little for Markdown.
            over = replace(over, lead_in=(*over.lead_in, _whole(before.children[-1])))
        items = list(_list(node, over))
        if is_in_steps or _is_interrupted(node):
            items = [replace(item, unit=range(0)) for item in items]
        if items and after is not None and after.type in _CODE:  # it may be the last one's
            code = f" {_code(after)}" if items[-1].text.endswith(_COLONS) else ""
            items[-1] = replace(items[-1], text=items[-1].text + code, unit=range(0))
        return items


def _prose(over: Passage, text: str, lines: range) -> Passage:
    return replace(over, text=text, without_code=text, blocks=(text,), lines=lines)


def _statements(node: SyntaxTreeNode) -> list[str]:
    """A paragraph stays together, since its lines may lean on each other.

    One that has a statement to a line is cut if it is the whole file, or too long for a rule.
    """
    source = node.children[0].content
    lines = [_unmarked(line) for line in source.split("\n")]
    stops = {line.endswith(_STOPS) for line in lines[1:] if not line.endswith(_COLONS)}
    if len(stops) > 1 or any(line[:1].islower() or line.endswith((",", "，")) for line in lines):
        return [_unmarked(source)]  # it is wrapped prose
    first, *rest = lines
    if len(source.encode()) > _LONGEST_NESTED_ITEM and rest:
        return [first if first.endswith(_STOPS) else f"{first}:", *rest]  # it may be their title
    is_even = first.endswith(_COLONS) or stops == {first.endswith(_STOPS)}
    is_listing = is_even and (len(lines) > 2 or stops == {True})
    if is_listing and len(node.siblings) == 1 and node.level == 0:
        return lines
    if len(lines) > 2 and stops == {False}:
        return [" ⏎ ".join(lines)]
    return [_unmarked(source)]


def _is_interrupted(node: SyntaxTreeNode) -> bool:
    """Whether numbered steps have begun before this list, or go on after it."""
    if node.type != "ordered_list":
        return False
    after = node.next_sibling
    while after is not None and after.type != "ordered_list":
        after = after.next_sibling
    return any(int(steps.attrs.get("start", 1)) > 1 for steps in (node, after) if steps)


def _is_numbered_title(node: SyntaxTreeNode) -> bool:
    """A line such as "3. Releases" that paragraphs follow. Markdown reads it as a list of one."""
    if node.type != "ordered_list" or len(node.children) > 1:
        return False
    after = node.next_sibling
    is_a_line = [child.type for child in node.children[0].children] == ["paragraph"]
    heads_text = after is not None and after.type == "paragraph"
    return is_a_line and heads_text and not _text(node.children[0].children[0]).endswith(_STOPS)


def _rest_of_the_sentence(
    first: SyntaxTreeNode, following: Iterable[SyntaxTreeNode]
) -> list[SyntaxTreeNode]:
    """The paragraphs that finish what the first leaves open, if any do."""
    run = []
    for node in islice(chain([first], following), _MOST_PARTS):
        if node.type != "paragraph" or _is_bold_label(node):
            break
        run.append(node)
        if _text(node).endswith((*_COLONS, *_FULL_STOPS)):
            break
    return run[1:] if _is_one_sentence([_text(node) for node in run]) else []


def _is_one_sentence(parts: list[str]) -> bool:
    """Only the last has a full stop, as in "A, or" and "B." Alone, each would say too much."""
    stops = [part.endswith(_FULL_STOPS) for part in parts]
    return len(parts) > 1 and stops[-1] and not any(stops[:-1])


def _opens(item: SyntaxTreeNode) -> bool:
    """Whether an item only introduces those after it."""
    if [child.type for child in item.children] != ["paragraph"] or not item.next_sibling:
        return False
    text = _whole(item)
    is_label = _is_bold_label(item.children[0]) and len(text.encode()) <= _LONGEST_LABEL
    return is_label or text.endswith(_COLONS)


def _is_bold_label(paragraph: SyntaxTreeNode) -> bool:
    is_bold = _ALL_BOLD.fullmatch(paragraph.children[0].content)
    return bool(is_bold) and not _text(paragraph).endswith(_STOPS)


def _list(node: SyntaxTreeNode, over: Passage) -> Iterator[Passage]:
    is_a_sentence = bool(over.lead_in) and _is_one_sentence(list(map(_whole, node.children)))
    # Numbered items may be a procedure, of which a step alone would mislead.
    if is_a_sentence or node.type == "ordered_list":
        together = _item(node, over)
        if together.fits:
            yield together
            return
    opener: tuple[str, ...] = ()
    numbered = _numbered(node)
    for number, child in numbered:
        step = (f"({number}/{numbered[-1][0]})",) if node.type == "ordered_list" else ()
        if _opens(child):
            opener = (_whole(child),)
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
