"""Which notes came from a passage, however they were worded then and are now."""

from collections import defaultdict

from lingxi_hooks.exchange.found import Found
from lingxi_hooks.exchange.passages import plain
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.store import Store
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import wording


class Known:
    """Forgotten and since-edited notes count too."""

    def __init__(self, store: Store) -> None:
        self._by_rule: dict[str, list[Note]] = defaultdict(list)
        self._by_words: dict[str, list[Note]] = defaultdict(list)
        for note in store.notes.values():
            rules = {wording(note.one_liner), note.overlay.imported} - {""}
            for rule in rules:
                self._by_rule[rule].append(note)
            if note.source in ("import", "init"):
                for words in set(map(plain, note.evidence or rules)) - {""}:
                    self._by_words[words].append(note)

    def holding(self, entry: Found) -> list[Note]:
        if notes := self._by_rule.get(wording(scrub(entry.note.one_liner))):
            return notes
        if not entry.passage:
            return []
        # Earlier releases kept an item's words in one piece, and without its headings.
        if notes := self._from(entry, entry.passage.without_code):
            return notes
        by_block = [self._from(entry, block) for block in entry.note.evidence]
        return [note for notes in by_block for note in notes] if all(by_block) else []

    def _from(self, entry: Found, text: str) -> list[Note]:
        """The same words under another heading may say the opposite."""
        headings = entry.passage.headings if entry.passage else ()
        over = [*headings, *" > ".join(headings).split(" > "), *entry.note.when_to_load]
        situations = {plain(scrub(text)) for text in over}
        return [
            note
            for note in self._by_words.get(plain(scrub(text)), [])
            if not headings or not note.when_to_load or plain(note.when_to_load[0]) in situations
        ]
