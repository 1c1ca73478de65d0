"""The text of our section: the rules by their paths, in as many bytes as there is room for."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from lingxi_hooks.exchange import section
from lingxi_hooks.memory import stance
from lingxi_hooks.memory.card import safe
from lingxi_hooks.memory.markdown import escape
from lingxi_hooks.memory.note import Note

_COMMAND = "lingxi export --format agents-md"
_FOLDER = "`.lingxi/memory/`"
_SHORTENED = f"A line that ends in … is shortened. Search {_FOLDER} for it to read the rule."


class Listing(NamedTuple):
    text: str
    shortened: int
    left_out: list[Note]


class _Entry(NamedTuple):
    note: Note
    heading: str
    whole: str
    short: str


def command(scope: str) -> str:
    return f"{_COMMAND} --scope {scope}" if scope else _COMMAND


def scope_of(text: str) -> str:
    """The one scope that a section says it was made from, if any."""
    match = re.search(rf"(?m)^Written by `{_COMMAND} --scope (\w+)`", text)
    return match[1] if match else ""


def size(text: str) -> int:
    """The most that it takes in any checkout: git may end its lines in two bytes."""
    return len(text.encode(errors="replace")) + text.count("\n")


def least_size(scope: str) -> int:
    """That of a section which only says where the rules are."""
    return size(_text({}, scope, shortened=0, left_out=99_999))


def compose(notes: list[Note], scope: str, room: int | None) -> Listing:
    """Whole rules give way to gists, then to other short forms, then go: the least first."""
    distinct = {
        (entry.heading, entry.whole): entry for entry in map(_entry, sorted(notes, key=_weight))
    }
    entries = sorted(distinct.values(), key=lambda entry: _weight(entry.note))
    shortenable = [entry for entry in entries if entry.short]
    shortenable.sort(key=lambda entry: not entry.note.gist)

    def after(steps: int) -> Listing:
        short = {entry.note.id for entry in shortenable[:steps]}
        gone = max(steps - len(shortenable), 0)
        groups, shortened = defaultdict(list), 0
        for entry in sorted(entries[gone:], key=lambda entry: entry.whole.casefold()):
            is_short = entry.note.id in short
            groups[entry.heading].append(entry.short if is_short else entry.whole)
            shortened += is_short
        left_out = [entry.note for entry in entries[:gone]]
        return Listing(_text(groups, scope, shortened, gone), shortened, left_out)

    whole = after(0)
    if room is None or size(whole.text) <= room:
        return whole
    all_steps = range(len(shortenable) + len(entries))
    return after(bisect_left(all_steps, True, key=lambda steps: size(after(steps).text) <= room))


def _weight(note: Note) -> tuple[bool, bool, float, bool, str]:
    return note.always, note.blocks, note.confidence, not note.paths, note.id


def _entry(note: Note) -> _Entry:
    whole, short = _item(note.one_liner), ""
    if stand_in := _stand_in(note).rstrip(".… "):
        short = f"{_item(stand_in)} …"
    return _Entry(note, _heading(note), whole, short if size(short) < size(whole) else "")


def _stand_in(note: Note) -> str:
    """What may be read in place of the rule, and does not say its opposite."""
    if note.gist:
        return safe(note.gist)
    if note.title and not stance.names_what_is_ruled_out(note.title, note.one_liner):
        return safe(note.title)
    statement = stance.first_statement(safe(note.one_liner))
    ends_inside_code = statement.count("`") % 2
    return "" if ends_inside_code else statement


def _item(text: str) -> str:
    return "- " + escape(safe(text)).replace("<!--", "&lt;!--")


def _heading(note: Note) -> str:
    # Only beside an exclusion does the order of paths mean anything.
    has_exclusion = any(glob.startswith("!") for glob in note.paths)
    globs = note.paths if has_exclusion else sorted(set(note.paths))
    paths = ", ".join(
        f"not {_code(glob[1:])}" if glob[:1] == "!" else _code(glob) for glob in globs
    )
    heading = f"In {paths}" if paths else "Everywhere"
    if note.recipients:
        heading += ", only for " + ", ".join(map(_code, sorted(note.recipients)))
    return heading


def _code(text: str) -> str:
    text = safe(text).replace("<!--", "&lt;!--")
    fence = "`" + max(re.findall("`+", text), default="")
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def _text(groups: dict[str, list[str]], scope: str, shortened: int, left_out: int) -> str:
    preface = [f"Written by `{command(scope)}`; change the notes, not this section."]
    if shortened:
        preface.append(_SHORTENED)
    if left_out:
        preface.append(f"{left_out:,} more had no room here. Search {_FOLDER} for your topic.")
    blocks = [section.START, "## Rules", "\n".join(preface)]
    for heading, items in sorted(groups.items()):
        blocks += [f"### {heading}", "\n".join(items)]
    return "\n\n".join([*blocks, section.END])
