"""Two statements of one rule as one note, which keeps what both say."""

from typing import Any

from lingxi_hooks.memory.lifecycle import MOST_EXAMPLES, MOST_QUOTES
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Payload
from lingxi_hooks.memory.triggers import joint_triggers
from lingxi_hooks.search import scripts
from lingxi_hooks.search.terms import STOP_WORDS
from lingxi_hooks.text import union, wording

_LEAST_SHARE_KEPT = 0.3
_LISTS = ("when_to_load", "tags", "alternatives", "counter_signals")
_WORDS = ("title", "gist", "kind", "content_type", "category", "layer", "pattern_hint")


def descriptions(known: Note, new: Note) -> dict[str, Any]:
    """The fields that tell of the rule. What the note has, it keeps."""
    fields: dict[str, Any] = {name: getattr(known, name) or getattr(new, name) for name in _WORDS}
    for name in _LISTS:
        had = getattr(known, name)
        fields[name] = had + union(had, getattr(new, name))[len(union(had)) :]
    fields["decision"] = known.decision
    if wording(new.decision) not in wording(known.decision):
        fields["decision"] = f"{known.decision}\n\n{new.decision}".strip()
    return fields


def reach(known: Note, new: Note) -> dict[str, Any]:
    """The fields that say where and when the rule applies. Its check loses no ground."""
    return {
        "always": known.always or new.always,
        "timing": new.timing if known.timing == "pre" else known.timing,
        "paths": known.paths if _narrows_the_check(known, new) else _joined(known.paths, new.paths),
        "recipients": _joined(known.recipients, new.recipients) if known.recipients else [],
        "triggers": joint_triggers(known.triggers, new.triggers),
        "check": joint_check(known.check, new.check) or known.check,
    }


def is_ours_to_reword(note: Note) -> bool:
    """Whether a model wrote it, and the user has neither published, confirmed nor reworded it."""
    is_theirs = note.tracked or note.is_copy or note.is_own_act or note.blocks
    return not is_theirs and not note.overlay.verbatim and note.overlay.said == note.rule_digest


def loses_the_rule(known: Note, payload: Payload) -> bool:
    """A mere repeat may sharpen a rule. What drops most of its words is some other rule."""
    had, has = (set(scripts.split(x.one_liner)) - STOP_WORDS for x in (known, payload))
    return len(had & has) < _LEAST_SHARE_KEPT * len(had)


def keep_the_rule(known: Note, payload: Payload) -> None:
    payload.one_liner, payload.title, payload.gist = known.one_liner, known.title, known.gist
    payload.paths = known.paths


def reworded(known: Note, new: Note) -> dict[str, Any]:
    """The fields of one note in the new wording, which has lost nothing of the known one's."""
    fields = descriptions(known, new) | reach(known, new)
    fields |= {"one_liner": new.one_liner, "gist": new.gist, "title": new.title or known.title}
    if not new.paths and not fields["check"] and new.rule_digest != known.rule_digest:
        fields["paths"] = []  # it has turned out to hold everywhere
    fields["evidence"] = union(known.evidence, new.evidence)[:MOST_QUOTES]
    fields["examples"] = union(known.publishable().examples, new.examples)[:MOST_EXAMPLES]
    return fields


def fits(known: Note, new: Note) -> bool:
    """Whether one note can have the checks and the paths of both."""
    return joint_check(known.check, new.check) is not None and not _narrows_the_check(known, new)


def _narrows_the_check(known: Note, new: Note) -> bool:
    """Whether the new paths would take files away from the note's check."""
    added = [glob for glob in new.paths if glob not in known.paths]
    if not known.check or not added:
        return False
    return not known.paths or any(glob.startswith("!") for glob in added)


def joint_check(known: dict[str, Any], new: dict[str, Any]) -> dict[str, Any] | None:
    """One check that does all that the two do; None if there is no such."""
    joint = dict(known)
    for key in ("require_command", "require_edit"):
        if required := new.get(key):
            if known.get(key, required) != required:
                return None
            joint[key] = required
    if "forbid" in new:
        if "forbid" in known and _forbidden(known) != _forbidden(new):
            return None
        if "forbid" not in known:
            joint.pop("mode", None)
        joint |= {key: new[key] for key in ("target", "forbid", "mode") if key in new}
    return joint


def _forbidden(check: dict[str, Any]) -> tuple[str, str]:
    return check.get("target", "edit").lower(), check["forbid"]


def _joined(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def changed(note: Note, fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value != getattr(note, name)}
