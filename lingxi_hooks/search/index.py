"""The index, as a hook reads it."""

import sqlite3

from lingxi_hooks import quickjson
from lingxi_hooks.state.stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_LISTED = "IN (SELECT value FROM json_each(?))"


class Card:
    """What delivery needs of a note."""

    text: str
    gist: str
    stand_in: str
    """For a summary, where there is no gist: the title, or the rule's first words."""
    standing: float
    """In a summary that cannot name all, the lowest gives way first."""
    changed_at: float
    is_repeated: bool
    """The user had to say it in more than one conversation."""
    muted: bool
    holds: bool
    """It has a `command` or a `tool` trigger."""
    waits_for_added_lines: bool
    """Its paths only say where its `added` trigger applies."""
    confidence: float
    kind: str
    content_type: str
    scope: str
    always: bool
    recipients: list[str]
    timing: str
    paths: list[str]
    why: str
    requires: str
    required_edits: list[str]
    required_regexes: list[tuple[str, bool]]
    """Those globs, compiled, each with whether it includes."""
    bullet: str
    """As an instruction file would have it, where a lead-in such as "Never:" stands apart."""

    @property
    def is_checked(self) -> bool:
        """Whether code can tell that what it asks for after an edit was done."""
        return bool(self.requires or self.required_edits)


class Rule(Card):
    """A card in the index."""

    def __init__(self, row: int, note_id: str, card: str) -> None:
        self.row = row
        self.id = note_id
        self.replaces = ""
        """The id of a rule that the agent was given, and that this one has taken the place of."""
        vars(self).update(quickjson.loads(card))

    def is_for(self, recipients: "Iterable[str]") -> bool:
        return not self.recipients or any(name in self.recipients for name in recipients)


class Settings(Stored):
    """What the user or the repository set for the hook, which cannot afford to parse TOML."""

    threshold: float = 0
    max_notes: int = 3
    brief_bytes: int = 1200
    start_bytes: int = 3000
    recipient: str = ""
    interval_minutes: float = 30
    second_look: bool = False


class Summary(Stored):
    fingerprint: int = 0
    """Of the files that it was made from."""
    watched: dict[str, int] = {}
    deleted_copies: list[str] = []
    config_fingerprint: int = 0
    settings: Settings = Settings()

    size: int = 0
    to_review: int = 0
    obligations: int = 0
    live: int = 0
    changed_at: float = 0
    """When the file of a live rule last changed."""
    targets: list[str] = []
    """What the checks and triggers are tried on."""


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        (summary,) = db.execute("SELECT json FROM summary").fetchone()
        self.summary = Summary.from_json(quickjson.loads(summary))
        self.settings = self.summary.settings
        self.outdated: set[int] = set()
        """Rows whose files changed, and that a rebuild in the background has yet to reach."""

    @classmethod
    def at(cls, path: str) -> "Index | None":
        """The index in a file, if there is one that can be read."""
        address = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        try:
            return cls(sqlite3.connect(f"file:{address}?mode=ro&immutable=1", uri=True))
        except (sqlite3.Error, TypeError, ValueError):
            return None

    @property
    def changed_until(self) -> float:
        """The time up to which it knows every change; 0 while a rebuild is under way."""
        return 0 if self.outdated else self.summary.changed_at

    def live(self) -> list[Rule]:
        """All that may be delivered. The next five give some of them."""
        return self._rules("live")

    def for_every_turn(self) -> list[Rule]:
        return self._rules("live AND always")

    def by_standing(self, most: int, changed_after: float = 0) -> list[Rule]:
        condition = "live AND changed_at > ? ORDER BY standing DESC, id LIMIT ?"
        return self._rules(condition, changed_after, most)

    def any_others(self, most: int) -> list[Rule]:
        return self._rules("live AND NOT always LIMIT ?", most)

    def with_ids(self, ids: "Iterable[str]") -> list[Rule]:
        return self._rules(f"live AND id {_LISTED}", quickjson.dumps(list(ids)))

    def in_rows(self, rows: "Iterable[int]") -> list[Rule]:
        return self._rules(f"live AND row {_LISTED}", quickjson.dumps(list(rows)))

    def replacing(self, ids: "Iterable[str]") -> list[Rule]:
        """The rules that have taken the place of these."""
        query = f"SELECT new, old FROM replacements WHERE old {_LISTED}"
        replaced = dict(self.db.execute(query, (quickjson.dumps(list(ids)),)))
        if not replaced:
            return []
        rules = self._rules(f"guards AND id {_LISTED}", quickjson.dumps(list(replaced)))
        for rule in rules:
            rule.replaces = replaced[rule.id]
        return rules

    def replaced_by(self, note_id: str) -> list[str]:
        """The ids of the notes whose place this one has taken."""
        query = "SELECT old FROM replacements WHERE new = ? ORDER BY old"
        return [old for (old,) in self.db.execute(query, (note_id,))]

    def obligations(self, *, live: bool = False) -> list[Rule]:
        """The rules that ask for something before the agent finishes."""
        return self._rules("live AND owed" if live else "guards AND owed")

    def likely_checks(self, target: str, text: str) -> list[tuple[Rule, str, str, list[str]]]:
        """The checks that could match, each with its pattern, its mode and the literals found.

        Compiling a hundred patterns would take longer than the rest of the hook.
        """
        if not text or target not in self.summary.targets:
            return []
        found: dict[tuple[int, str, str], list[str]] = {}
        query = "SELECT row, pattern, mode, literal FROM checks"
        query += " WHERE target = ? AND instr(?, literal)"
        lowered = text.lower().encode(errors="replace").decode()
        for row, pattern, mode, literal in self.db.execute(query, (target, lowered)):
            found.setdefault((row, pattern, mode), []).append(literal)
        if not found:
            return []
        use = "live" if target.startswith("on_") else "guards"
        rows = quickjson.dumps([row for row, _, _ in found])
        rules = {rule.row: rule for rule in self._rules(f"{use} AND row {_LISTED}", rows)}
        return [
            (rules[row], pattern, mode, literals)
            for (row, pattern, mode), literals in found.items()
            if row in rules
        ]

    def search(self, terms: "Iterable[str]", limit: int, *, live: bool = True) -> list[int]:
        """The rows that share most with the terms, by BM25."""
        query = " OR ".join(f'"{term}"' for term in terms)
        if not query:
            return []
        only = "AND rowid > 0" if live else ""
        found = self.db.execute(
            f"SELECT abs(rowid) FROM search WHERE search MATCH ? {only}"
            " ORDER BY bm25(search) LIMIT ?",
            (query, limit),
        )
        return [row for (row,) in found]

    def with_terms(self, rows: "Iterable[int]") -> list[tuple[Rule, str, str]]:
        """The live rules in these rows, each with the terms of its own lines and its examples."""
        found = self.db.execute(
            "SELECT row, id, card, own, examples FROM rules CROSS JOIN search"
            f" ON search.rowid = row WHERE row {_LISTED}",
            (quickjson.dumps([row for row in rows if row not in self.outdated]),),
        )
        return [(Rule(row, name, card), own, examples) for row, name, card, own, examples in found]

    def covering(self, path: str) -> dict[int, bool]:
        """The rows whose `paths` match a path from the root. As in git, the last match decides.

        With each goes whether a glob names the file or its folder, and not only its type.
        """
        rows: dict[int, bool] = {}
        query = "SELECT row, literal, regex, include FROM globs"
        query += " WHERE instr(?, literal) ORDER BY rowid"
        for row, literal, regex, include in self.db.execute(query, (path,)):
            import re  # most tool calls need no pattern

            if not re.search(regex, path):
                continue
            is_a_type = literal.startswith(".") and f"/{literal}" not in f"/{path}"
            if include:
                rows[row] = rows.get(row, False) or (bool(literal) and not is_a_type)
            else:
                rows.pop(row, None)
        return rows

    def _rules(self, condition: str, *values: object) -> list[Rule]:
        rows = self.db.execute(f"SELECT row, id, card FROM rules WHERE {condition}", values)
        return [Rule(*row) for row in rows if row[0] not in self.outdated]
