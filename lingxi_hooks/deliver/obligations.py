"""What an agent owes after its edits: before it commits, pushes or opens a request, or finishes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lingxi_hooks.deliver.moment import Moment, Offer
    from lingxi_hooks.hosts.actions import Action
    from lingxi_hooks.search.index import Rule
    from lingxi_hooks.state.conversation import ConversationRecord

HEADING = (
    "After your edits, the repository's rules ask for this. Do what is still open, or say why not:"
)
_HANDS_OVER = ("git commit", "git push", "gh pr create", "glab mr create")
_HANDS_OVER_TOOLS = ("create_pull_request", "create_merge_request")


def note_edits(moment: Moment, record: ConversationRecord, action: Action) -> None:
    """An edit under a note's paths opens its obligations anew."""
    edited = (moment.place.relative(action.absolute(edit.path)) for edit in action.edits)
    rules = moment.index.obligations()
    for path in edited:
        if not path or path.startswith(".lingxi/"):
            continue
        covered = moment.index.covering(path)
        for rule in rules:
            is_required = _is_required_edit(rule, path)
            if is_required:
                record.made_edits[rule.id] = record.turn
                record.times_reminded.pop(rule.id, None)
            if rule.row not in covered and (rule.paths or not _is_in_play(rule, record)):
                continue
            if rule.required_edits and not is_required:
                record.owed_edits = _with(record.owed_edits, rule.id)
            if rule.requires:
                record.owed = _with(record.owed, rule.id)
            if rule.is_checked:
                record.may_remind_again(rule.id)
            else:
                record.owed_unchecked = _with(record.owed_unchecked, rule.id)


def note_command(moment: Moment, record: ConversationRecord, command: str, *, failed: bool) -> None:
    """The required command closes its obligation. One that failed is to be mentioned again."""
    from lingxi_hooks.deliver.checks import Checker

    met = {hit.rule.id for hit in Checker(moment.place, moment.index).on_command(command, "finish")}
    for name in met.intersection(record.owed):
        if failed:
            record.may_remind_again(name)
        else:
            record.owed.remove(name)
            record.times_reminded.pop(name, None)


def may_hand_over(tool: str, command: str) -> bool:
    """A first look, which needs no parser."""
    programs = (words.split() for words in _HANDS_OVER)
    is_named = any(all(word in command for word in words) for words in programs)
    return is_named or tool.endswith(_HANDS_OVER_TOOLS)


def before_handing_over(moment: Moment, record: ConversationRecord, command: str) -> list[str]:
    """The lines for what is undone, if this call hands the work over."""
    if moment.event.tool.endswith(_HANDS_OVER_TOOLS):
        return undone(moment, record, is_the_end=False)
    from lingxi_hooks.deliver.checks import Checker
    from lingxi_hooks.shell import simple_commands

    earlier: list[str] = []
    for simple in simple_commands(command):
        if any(f"{text} ".startswith(f"{act} ") for text in simple.texts for act in _HANDS_OVER):
            hits = Checker(moment.place, moment.index).on_pieces(command, earlier, "finish")
            about_to_run = {hit.rule.id for hit in hits}
            return undone(moment, record, is_the_end=False, about_to_run=about_to_run)
        earlier += simple.texts
    return []


def undone(
    moment: Moment,
    record: ConversationRecord,
    *,
    is_the_end: bool,
    about_to_run: set[str] | None = None,
) -> list[str]:
    """The lines for what is owed and has not been mentioned since the last edit.

    What code cannot check may have been done, so it holds no call and waits for the end.
    """
    from lingxi_hooks.state.usage import count_guard_hits

    commands = set(record.owed) - (about_to_run or set())
    edits = set(record.owed_edits) - set(record.made_edits)
    # A required edit that came first, as a test may, waits for the edit that it answers.
    for name in record.owed_edits:
        record.made_edits.pop(name, None)
    record.owed_edits = sorted(edits)
    # What a subagent is told, the main agent has not heard.
    prefix = f"{moment.event.agent}/" if moment.event.agent else ""
    names = commands | edits | set(record.owed_unchecked)
    due = {name for name in names if prefix + name not in record.reminded}
    rules = [rule for rule in moment.index.obligations() if rule.id in due] if due else []
    if not is_the_end:
        rules = [rule for rule in rules if rule.is_checked]
    # A note that is missing here may be on the branch of a visited worktree.
    settled = sorted(due) if is_the_end and not record.visited else [rule.id for rule in rules]
    record.remind([prefix + name for name in settled])
    rules = [rule for rule in rules if moment.binds(record, rule) and not rule.muted]
    rules = [rule for rule in rules if rule.is_checked or _needs_the_end(moment, record, rule)]
    lines = []
    for rule in rules:
        record.give(moment.event.agent, rule.id, rule.text)
        lines.append(f"- {rule.text[:500]} ({rule.id})")
        if rule.requires and rule.id in commands:
            lines.append(f"  No command matching `{rule.requires}` has passed since.")
        if rule.id in edits:
            globs = ", ".join(rule.required_edits)
            lines.append(f"  Nothing under {globs} was edited with this change.")
    count_guard_hits(moment.place, [rule.id for rule in rules if rule.is_checked])
    moment.log([(rule, "it was still owed") for rule in rules], effect="owed")
    return lines


def still_open(moment: Moment, record: ConversationRecord) -> list[Offer]:
    """For a reminder, when the work is handed over and nothing holds the call."""
    names = record.open_obligations - set(record.made_edits)
    return [(rule, "it may still be owed") for rule in moment.index.with_ids(names)]


def _needs_the_end(moment: Moment, record: ConversationRecord, rule: Rule) -> bool:
    """Whether a note that code cannot check is worth a turn: it has no other moment."""
    came_up_front = rule.timing == "both" and moment.was_given(record, rule)
    return not (rule.holds or came_up_front)


def _is_in_play(rule: Rule, record: ConversationRecord) -> bool:
    """Whether a note without paths bears on the work. One without a check may well not."""
    return rule.is_checked or rule.always or rule.id in record.work


def _is_required_edit(rule: Rule, path: str) -> bool:
    """As in git, the last glob that matches decides."""
    import re

    matching = [include for regex, include in rule.required_regexes if re.search(regex, path)]
    return bool(matching) and matching[-1]


def _with(names: list[str], name: str) -> list[str]:
    return sorted({*names, name})
