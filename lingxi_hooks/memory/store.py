"""All notes, whole and resolved, for the commands and the worker."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from sqlite3 import DatabaseError

import orjson

from lingxi_hooks.errors import LingxiError
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.cache import discard_index, open_index
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.resolve import Rivalry
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.watching import watched
from lingxi_hooks.memory.writer import Writer
from lingxi_hooks.place import Place
from lingxi_hooks.search.languages import request_terms
from lingxi_hooks.search.terms import Analyzer
from lingxi_hooks.state.overlay import Overlay
from lingxi_hooks.text import printable


class Store:
    def __init__(self, place: Place) -> None:
        self.place = place
        self._analyzer = Analyzer()
        self.refresh()

    def refresh(self) -> None:
        try:
            self._load()
        except (DatabaseError, json.JSONDecodeError):
            with suppress(OSError):
                discard_index(self.place)
            self._load()

    def _load(self) -> None:
        self.index = open_index(self.place, patient=True)
        db = self.index.db
        skipped = db.execute("SELECT problem FROM files WHERE problem NOT NULL ORDER BY path")
        self.problems: list[str] = [problem for (problem,) in skipped]
        """What is wrong with each file that was skipped, whole or in part."""
        self.notes: dict[str, Note] = {}
        self._ids: dict[int, str] = {}
        query = "SELECT row, state, problem, json FROM notes JOIN documents USING (row) ORDER BY id"
        for row, state, problems, document in db.execute(query):
            values = orjson.loads(document)
            values |= {"overlay": Overlay.from_json(values["overlay"]), "state": State(state)}
            note = Note(**values)
            self.notes[note.id], self._ids[row] = note, note.id
            self.problems += map(printable, orjson.loads(problems))
        self.rivalries = [
            Rivalry(note, other, Relation(relation), bool(is_decided))
            for note, other, relation, is_decided in db.execute("SELECT * FROM rivalries")
        ]

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """The writer, with the notes as they are under its lock; afterwards, as it left them."""
        self.place.prepare()
        with locked(self.place.lock("memory")):
            self.refresh()
            with watched(self.place):
                yield Writer(self.place, self.notes)
            self.refresh()

    def active(self) -> list[Note]:
        """Oldest first."""
        notes = [note for note in self.notes.values() if note.active]
        return sorted(notes, key=lambda note: (note.updated_at, note.id))

    def live(self) -> list[Note]:
        return [note for note in self.active() if note.state is State.LIVE]

    def rivals_of(self, note: Note) -> list[tuple[Note, Rivalry]]:
        found = []
        for rivalry in self.rivalries:
            if note.id == rivalry.note:
                found.append((self.notes[rivalry.other], rivalry))
            elif note.id == rivalry.other:
                found.append((self.notes[rivalry.note], rivalry))
        return found

    def get(self, name: str) -> Note:
        """A note by its id, in any letter case, with or without `MEM-`."""
        name = name.strip()
        if name in self.notes:
            return self.notes[name]
        for note in self.notes.values():
            if note.id.casefold() in (name.casefold(), f"mem-{name}".casefold()):
                return note
        raise LingxiError(f"There is no note {name}. `lingxi list --all` shows the ids.")

    def nearest(self, note: Note, most: int = 5) -> list[Note]:
        """The notes in any state that share most words with this one."""
        text = " ".join([note.one_liner, note.title, *note.when_to_load, *note.examples])
        terms = list(dict.fromkeys(request_terms(self.index.db, self._analyzer, text)))[:120]
        ids = (self._ids[row] for row in self.index.search(terms, most + 1, live=False))
        return [self.notes[name] for name in ids if name != note.id][:most]
