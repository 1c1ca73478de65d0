"""The summary: an agent starts knowing that each rule exists."""

from __future__ import annotations

from lingxi_hooks.deliver import brief
from lingxi_hooks.search.index import Index, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.moment import Moment
    from lingxi_hooks.state.conversation import ConversationRecord

_MOST_CONSIDERED = 400
"""More than the largest `start_bytes` can name."""
_MORE = 'For {}: `lingxi recall "<topic>"`, or the recall_taste tool.'


def at_the_start(moment: Moment, record: ConversationRecord, room: int) -> list[str]:
    """The lines for all rules but those that the agent has just been given whole."""
    if not moment.event.agent:
        record.summarized_until = moment.index.changed_until
    if not moment.index.settings.start_bytes:
        return []
    rules = moment.index.by_standing(_MOST_CONSIDERED)
    unread = moment.index.summary.live - len(rules) - len(moment.index.outdated)
    return _tell(moment, record, rules, room, max(unread, 0))


def since_the_start(moment: Moment, record: ConversationRecord) -> list[str]:
    """The lines for the rules that were learned or reworded since the summary."""
    index, since = moment.index, record.summarized_until
    if not record.started or index.changed_until <= since or not index.settings.start_bytes:
        return []
    record.summarized_until = index.changed_until
    room = index.settings.brief_bytes if since else index.settings.start_bytes
    rules = index.by_standing(_MOST_CONSIDERED, changed_after=since)
    rules = [rule for rule in rules if not record.was_named(rule.id, rule.text)]
    return _tell(moment, record, rules, room - len(brief.HEADING), 0)


def after_a_withdrawal(moment: Moment, record: ConversationRecord) -> list[str]:
    """The lines for what a summary would name only now, such as a rule that had been reversed."""
    if not record.started:
        return []
    settings = moment.index.settings
    _, rules = compose(moment.index.by_standing(_MOST_CONSIDERED), settings.start_bytes)
    rules = [rule for rule in rules if not record.was_named(rule.id, rule.text)]
    return _tell(moment, record, rules, settings.brief_bytes - len(brief.HEADING), 0)


def told_whole(index: Index) -> set[str]:
    """The ids of the rules that a summary of all states, in full or by their gists."""
    rules = index.by_standing(_MOST_CONSIDERED)
    unread = max(index.summary.live - len(rules) - len(index.outdated), 0)
    # At a start, the rules for every turn come first, and take room.
    first = [brief.line(rule) for rule in brief.for_every_turn(index, ())]
    room = index.settings.start_bytes - len(brief.HEADING) - brief.size(first)
    lines, named = compose(rules, room, unread)
    told = zip(named, lines, strict=False)
    return {rule.id for rule, line in told if rule.gist or rule.text in line}


def _tell(
    moment: Moment, record: ConversationRecord, rules: list[Rule], room: int, unread: int
) -> list[str]:
    agent = moment.event.agent
    rules = [
        rule
        for rule in rules
        if moment.binds(record, rule) and record.turns_since(agent, rule.id, rule.text) is None
    ]
    rules = moment.not_in_instructions(record, list({rule.text: rule for rule in rules}.values()))
    lines, named = compose(rules, room, unread)
    if not agent:
        for rule in named:
            record.name(rule.id, rule.text)
    moment.log([(rule, "the summary names it") for rule in named], effect="named")
    return lines


def compose(rules: list[Rule], room: int, unread: int = 0) -> tuple[list[str], list[Rule]]:
    """The lines, and the rules that they name. The last of `rules` give way first."""
    whole = [brief.line(rule) + _where(rule) for rule in rules]
    if not unread and brief.size(whole) <= room:
        return whole, rules
    room -= brief.size([_more(len(rules) + unread)])
    if room < 0:
        return [], []
    lines: list[str] = []
    for rule in rules:
        line = f"- {rule.gist or rule.stand_in}{_where(rule)}"
        if brief.size([line]) > room:
            break
        lines.append(line)
        room -= brief.size([line])
    named = rules[: len(lines)]
    # A title or a cut may lose the meaning, so spare room goes to the rules that have no gist.
    for at, rule in enumerate(named):
        line = f"- {rule.text}{_where(rule)}"
        growth = brief.size([line]) - brief.size([lines[at]])
        if not rule.gist and growth <= room:
            lines[at] = line
            room -= growth
    return [*lines, _more(len(rules) - len(named) + unread)], named


def _where(rule: Rule) -> str:
    """A rule that a person wrote may lean on its paths: "do not edit these files"."""
    return f" [{', '.join(rule.paths)}]" if rule.paths and not rule.gist else ""


def _more(left_out: int) -> str:
    return _MORE.format(f"a rule in full, and {left_out} more" if left_out else "a rule in full")
