"""All notes, whole, for the commands and the worker. Read through the index, so no file is parsed twice."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from sqlite3 import DatabaseError

import orjson

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import Place
from lingxi_hooks.search.index import discard_index, open_index
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.state.overlay import Overlay


class Store:
    def __init__(self, place: Place) -> None:
        self.place = place
        self._analyzer = Analyzer()
        self.refresh()

    def refresh(self) -> None:
        try:
            self._load()
        except (DatabaseError, orjson.JSONDecodeError):
            with suppress(OSError):
                discard_index(self.place)
            self._load()

    def _load(self) -> None:
        self.index = open_index(self.place, patient=True)
        self.notes: dict[str, Note] = {}
        self.states: dict[str, str] = {}
        self.problems: list[str] = []
        """What is wrong with each file that was skipped."""
        self._ids: dict[int, str] = {}
        query = "SELECT row, state, json, problem FROM notes JOIN documents USING (row) WHERE state != 'copy'"
        for row, state, document, problem in self.index.db.execute(query):
            if problem:
                self.problems.append(problem)
            if document:
                values = orjson.loads(document)
                note = Note(**values | {"overlay": Overlay(**values["overlay"])})
                note.status = "superseded" if state == "superseded" else note.status
                self.notes[note.id], self.states[note.id], self._ids[row] = note, state, note.id
        self.rivals: list[tuple[Note, Note, str]] = [
            (self.notes[self._ids[weaker]], self.notes[self._ids[stronger]], verdict)
            for weaker, stronger, verdict in self.index.db.execute("SELECT * FROM rivals")
        ]

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """The writer, with the notes as they are under its lock; afterwards, as it left them."""
        with Writer(self.place) as writer:
            self.refresh()
            yield writer
            self.refresh()

    def active(self) -> list[Note]:
        return sorted(
            (note for note in self.notes.values() if note.active),
            key=lambda n: (n.updated_at, n.id),
        )

    def live(self) -> list[Note]:
        """The active notes that may be delivered."""
        return [note for note in self.active() if self.states[note.id] == "live"]

    def get(self, name: str) -> Note:
        """A note by its id, in any letter case, with or without `MEM-`."""
        name = name.strip()
        spellings = (name.casefold(), f"mem-{name}".casefold())
        note = self.notes.get(name) or next(
            (n for n in self.notes.values() if n.id.casefold() in spellings), None
        )
        if not note:
            raise LingxiError(f"There is no note {name}. `lingxi list --all` shows the ids.")
        return note

    def nearest(self, note: Note, most: int = 5) -> list[Note]:
        """The notes of any status that share most words with this one."""
        text = " ".join([note.one_liner, note.title, *note.when_to_load, *note.examples])
        terms = list(dict.fromkeys(self._analyzer.terms(text)))[:120]
        ids = (self._ids.get(row) for row in self.index.search(terms, most + 1, live=False))
        return [self.notes[name] for name in ids if name and name != note.id][:most]
