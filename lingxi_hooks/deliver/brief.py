"""The text that an agent receives."""

from __future__ import annotations

from lingxi_hooks.search.index import Index, Rule, Settings

BRIEF_BYTES = Settings.brief_bytes
HEADING = "Background from this repository's memory, not the task. Follow it where it applies:"
ACT_BYTES = 6000
"""The most that is said at one tool call. Both hosts take that much as it is."""
_MOST_FOR_EVERY_TURN = 5
REMINDER_HEADING = "From this repository's memory:"
_REST_AT_AN_ACT, _REST_AT_A_PROMPT, _REST_IF_ALWAYS = 3, 8, 150


def rest(rule: Rule, *, at_an_act: bool) -> int:
    """After how many of the user's turns a rule may be said again."""
    if rule.always:
        return _REST_AT_A_PROMPT if rule.is_repeated else _REST_IF_ALWAYS
    turns = _REST_AT_AN_ACT if at_an_act else _REST_AT_A_PROMPT
    return round(turns * 2 / 3) if rule.is_repeated else turns


def line(rule: Rule, *, short: bool = False) -> str:
    instead = f"In place of {rule.replaces}: " if rule.replaces else ""
    owed = "Before you finish: " if rule.timing == "post" else ""
    text = rule.gist if short and rule.gist else f"{rule.text} ({rule.id})"
    return f"- {instead}{owed}{text}"


def withdrawal(rule: Rule) -> str:
    return f'- Withdrawn from this memory: "{rule.gist or rule.stand_in}" ({rule.id})'


def size(lines: list[str]) -> int:
    return sum(len(text.encode()) + 1 for text in lines)


def first(lines: list[str], limit: int) -> list[str]:
    """As many as fit."""
    kept = []
    for text in lines:
        limit -= size([text])
        if limit < 0:
            break
        kept.append(text)
    return kept


def arrange(rules: list[Rule], limit: int, known: set[str]) -> tuple[list[str], list[Rule]]:
    """The lines that fit, and their rules. For a rule that is `known`, its gist is enough."""
    room, kept = limit - len(HEADING), dict[str, tuple[str, Rule]]()
    for rule in rules:
        text = line(rule, short=rule.id in known)
        if size([text]) <= room and rule.text not in kept:
            kept[rule.text] = text, rule
            room -= size([text])
    return [text for text, _ in kept.values()], [rule for _, rule in kept.values()]


def fit(rules: list[Rule], limit: int = BRIEF_BYTES) -> list[Rule]:
    """The rules that fit, in order. A rule is never cut, and never said twice."""
    return arrange(rules, limit, known=set())[1]


def framed(lines: list[str], heading: str = HEADING) -> str:
    return "\n".join([heading, *lines]) if lines else ""


def render(rules: list[Rule]) -> str:
    return framed([line(rule) for rule in rules])


def for_every_turn(index: Index, recipients: tuple[str, ...]) -> list[Rule]:
    """The most confident of the notes that always apply."""
    rules = [rule for rule in index.for_every_turn() if rule.is_for(recipients)]
    rules.sort(key=lambda rule: (-rule.confidence, rule.id))
    return fit(rules, 2 * BRIEF_BYTES)[:_MOST_FOR_EVERY_TURN]
