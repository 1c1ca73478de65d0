"""A model turns the sections of rule files into rules. Code checks its quotes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from pydantic import BaseModel

from lingxi_hooks.exchange import sources
from lingxi_hooks.exchange.found import Document, Found, Reading
from lingxi_hooks.exchange.known import Known
from lingxi_hooks.exchange.passages import Passage, plain
from lingxi_hooks.learn import moments, prompts
from lingxi_hooks.llm import model
from lingxi_hooks.llm.protocol import ModelError, Request
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line

# For one request, so that its answer stays within a backend's limits.
_MOST_BLOCKS, _MOST_BYTES = 45, 9000


class ImportedRule(BaseModel):
    quotes: list[str]
    rule: str
    gist: str = ""
    always: bool = False
    triggers: list[moments.DraftTrigger] = []
    examples: list[str] = []


class ImportedSection(BaseModel):
    section: int
    rules: list[ImportedRule]


class ImportedSections(BaseModel):
    sections: list[ImportedSection]


@dataclass
class Section:
    document: Document
    start: int
    is_last: bool = False
    """Then it has the rest of the file, which may be headings with nothing under them."""
    passages: list[Passage] = field(default_factory=list)
    held: set[Passage] = field(default_factory=set)
    new: set[Passage] = field(default_factory=set)
    """Its statements, by whether a note has come from them before."""

    @property
    def text(self) -> str:
        stop = None if self.is_last else self.passages[-1].lines.stop
        return "\n".join(self.document.lines[self.start : stop]).strip()

    @property
    def load(self) -> float:
        """The share of one request that it takes."""
        blocks = sum(len(passage.blocks) for passage in self.passages)
        return max(blocks / _MOST_BLOCKS, len(self.text.encode()) / _MOST_BYTES)


Batch = list[Section]


def batches(reading: Reading, known: Known) -> list[Batch]:
    """The sections that hold anything new, by request. Private ones do not go with the team's."""
    planned: list[Batch] = []
    for document in reading.documents:
        statements = set(sources.statements(document))
        for section in _sections(document):
            for passage in statements.intersection(section.passages):
                is_held = known.holding(sources.found_in(document, passage))
                (section.held if is_held else section.new).add(passage)
            if section.held and not section.new:
                continue
            last = planned[-1] if planned else []
            is_alike = last and last[0].document.source.scope == document.source.scope
            if is_alike and sum(each.load for each in last) + section.load <= 1:
                last.append(section)
            else:
                planned.append([section])
    return planned


def _sections(document: Document) -> Iterator[Section]:
    section = Section(document, 0)
    for passage, following in zip_longest(document.passages, document.passages[1:]):
        if section.passages:
            last = section.passages[-1]
            is_full = section.load >= 1 and passage.kind in ("item", "prose")
            begins = passage.headings != last.headings or _heads(passage, following)
            if (is_full or begins) and not _heads(last, passage):
                yield section
                section = Section(document, section.passages[-1].lines.stop)
        section.passages.append(passage)
    if section.passages:
        yield replace(section, is_last=True)


def _heads(passage: Passage, following: Passage | None) -> bool:
    """A line in bold goes with what stands under it."""
    return following is not None and passage.text == following.heading != passage.heading


def request(batch: Batch) -> Request:
    sections = [
        {
            "section": number,
            "file": section.document.source.path.name,
            "paths": section.document.paths,
            "under": [*section.passages[0].headings, *section.passages[0].lead_in],
            "text": section.text,
        }
        for number, section in enumerate(batch, 1)
    ]
    system = prompts.load("import", "moments")
    return model.request("import", system, {"sections": sections}, ImportedSections)


def run(asker: model.Model, reading: Reading, planned: list[Batch]) -> None:
    """Put the model's rules in place of the whole words, wherever it gives sound ones."""
    for at, batch in enumerate(planned):
        try:
            answer = asker.ask(request(batch), ImportedSections)
        except ModelError as error:
            goes_on = error.kind == "reply"
            left = batch if goes_on else [section for rest in planned[at:] for section in rest]
            reading.remarks.append(f"{error} {_kept_whole(left)}")
            if goes_on:
                continue
            return
        answered = {entry.section: entry.rules for entry in answer.sections}
        doubted = []
        for number, section in enumerate(batch, 1):
            sent = _sent(batch, section.document)
            if number not in answered or not _take(reading, section, answered[number], sent):
                doubted.append(section)
        if doubted:
            reading.remarks.append(
                f"The model left out a section, or misquoted it. {_kept_whole(doubted)}"
            )


def _kept_whole(sections: list[Section]) -> str:
    names = dict.fromkeys(section.document.source.path.name for section in sections)
    return f"So in {len(sections)} of the sections of {', '.join(names)}, the words are kept whole."


def _sent(batch: Batch, document: Document) -> str:
    """All that a rule may quote: a wrong way often stands in the section after the right one."""
    parts = [
        text
        for section in batch
        if section.document is document
        for text in (*section.passages[0].headings, *section.passages[0].lead_in, section.text)
    ]
    return plain(scrub("\n".join(parts)))


def _take(reading: Reading, section: Section, rules: list[ImportedRule], sent: str) -> bool:
    """False if a rule was unsound. Then the whole words stay, for all that no other rule holds."""
    sound = [rule for rule in rules if _is_sound(rule, sent)]
    is_sound = len(sound) == len(rules)
    written = [entry for rule in sound if (entry := _if_new(section, rule))]
    quoted = {block for entry in written for block in entry.note.evidence}
    replaced = {passage for passage in section.new if is_sound or quoted.issuperset(passage.blocks)}
    path = section.document.source.path
    kept = [entry for entry in reading.found if entry.path != path or entry.passage not in replaced]
    reading.found = kept + written
    return is_sound


def _is_sound(rule: ImportedRule, sent: str) -> bool:
    text = one_line(rule.rule)
    is_quoted = all(quote and quote in sent for quote in map(plain, rule.quotes))
    return bool(rule.quotes and is_quoted and plain(text)) and len(text.encode()) <= ONE_LINER_BYTES


def _if_new(section: Section, rule: ImportedRule) -> Found | None:
    """Its evidence is the file's own text of each paragraph that it quotes."""
    quotes = [plain(quote) for quote in rule.quotes]
    touched = [
        (passage, block)
        for passage in section.passages
        for block in passage.blocks
        if any(_overlap(quote, plain(scrub(block))) for quote in quotes)
    ]
    passages = [passage for passage, _ in touched]
    if section.held.intersection(passages) and not section.new.intersection(passages):
        return None
    blocks = tuple(block for _, block in touched) or tuple(rule.quotes)
    passage = replace((passages or section.passages)[0], blocks=blocks, without_code="")
    entry = sources.found_in(section.document, passage)
    entry.by_model = True
    entry.note.one_liner = one_line(rule.rule)
    entry.note.gist = moments.whole_gist(rule.gist)
    entry.note.always = rule.always and not entry.note.paths
    entry.note.triggers = moments.tried(rule.triggers)
    entry.note.examples = [one_line(example)[:300] for example in rule.examples[:20]]
    return entry


def _overlap(quote: str, block: str) -> bool:
    return bool(block) and (quote in block or f" {block} " in f" {quote} ")
