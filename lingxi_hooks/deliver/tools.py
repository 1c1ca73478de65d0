"""The agent uses a tool, or wants to finish."""

from __future__ import annotations

from lingxi_hooks.deliver.moment import Part
from lingxi_hooks.state.conversation import ConversationRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from lingxi_hooks.deliver.checks import Hit
    from lingxi_hooks.deliver.moment import Moment, Offer
    from lingxi_hooks.hosts.actions import Action
    from lingxi_hooks.search.index import Rule

    Answer = TypeVar("Answer")


def before(moment: Moment) -> dict[str, Any]:
    personal: set[str] = set()
    answers = _in_each_checkout(moment, moment.event.action(), lambda part: _before(part, personal))
    text = "\n".join(text for text, _ in answers if text)
    if any(denies for _, denies in answers):
        return moment.event.denial(text)
    return moment.event.reply(text)


def _in_each_checkout(
    moment: Moment, action: Action, answer: Callable[[Part], Answer]
) -> list[Answer]:
    files = action.files(moment.place.root)
    paths = list(filter(None, map(moment.place.own, files)))
    stays = action.cwd == moment.event.cwd or moment.place.own(action.cwd + "/") is not None
    if stays and len(paths) == len(files):
        return [answer(Part(moment, action, paths))]
    from lingxi_hooks.deliver import parts

    return parts.answers(parts.split(moment, action, files), answer)


def _before(part: Part, personal: set[str]) -> tuple[str, bool]:
    """What one checkout's notes say to the call, and whether they deny it.

    Every checkout has the personal notes. Those in `personal` have had their say in another.
    """
    from lingxi_hooks.deliver import obligations

    moment, action = part.moment, part.action
    broken, holding, reminding = _matches(moment, action)
    on_files = _on_files(moment, action, part.paths)
    broken = [hit for hit in broken if hit.rule.id not in personal]
    holding, reminding, on_files = (
        [offer for offer in offers if offer[0].id not in personal]
        for offers in (holding, reminding, on_files)
    )
    met = [hit.rule for hit in broken] + [rule for rule, _ in holding + reminding + on_files]
    personal.update(rule.id for rule in met if rule.scope == "personal")
    may_owe = moment.index.summary.obligations and obligations.may_hand_over(
        moment.event.tool, action.command
    )
    if not (broken or holding or reminding or on_files or may_owe):
        return "", False
    with moment.record() as record:
        warning, blocks = _judge(moment, record, broken)
        if blocks:
            return warning, True
        if holding or may_owe:
            from lingxi_hooks.deliver import holds

            if reason := holds.hold(moment, record, action.command, holding):
                return f"{warning}\n{reason}".strip(), True
        record.mark_current([rule.id for rule, _ in reminding + on_files if rule.paths])
        if not action.edits:  # to look at a file again is no new act
            on_files = [offer for offer in on_files if not moment.was_given(record, offer[0])]
        offers = holding + reminding + on_files
        if may_owe:
            offers += obligations.still_open(moment, record)
        if not moment.host.takes_context_before_a_tool:
            from lingxi_hooks.deliver import postponed

            postponed.keep(part, record, broken, offers)
            return "", False
        return f"{warning}\n{_reminder(moment, record, offers)}".strip(), False


def _judge(moment: Moment, record: ConversationRecord, broken: list[Hit]) -> tuple[str, bool]:
    """A warning that the host would drop is left for later."""
    if not broken:
        return "", False
    from lingxi_hooks.deliver import guards

    if moment.host.takes_context_before_a_tool or guards.would_block(moment, record, broken):
        return guards.judge(moment, record, broken)
    return "", False


def after(moment: Moment) -> dict[str, Any]:
    event = moment.event
    if answers := event.answers():
        from lingxi_hooks.state.logs import hear

        for answer in answers:
            hear(moment.place, event.session, answer, answer=True)
    action, failure = event.action(), event.failure
    if action.edits and failure is None and event.name != "PostToolUseFailure":
        _in_each_checkout(moment, action, _note_edits)
    if action.command:
        seen = ConversationRecord.recover(moment.place, event.session)
        if seen.owed or seen.visited:
            from lingxi_hooks.deliver import parts

            everywhere = parts.visited(moment, seen.visited, action.command)
            parts.answers(everywhere, lambda part: _note_command(part, failed=failure is not None))
    texts = []
    if not moment.host.takes_context_before_a_tool:
        texts = _in_each_checkout(moment, action, _postponed)
    if failure and (offers := _on_error(moment, failure)):
        with moment.record() as record:
            texts.append(_reminder(moment, record, offers))
    return event.reply("\n".join(filter(None, texts)))


def _postponed(part: Part) -> str:
    from lingxi_hooks.deliver import postponed

    if not postponed.is_waiting(part):
        return ""
    from lingxi_hooks.deliver import guards

    with part.moment.record() as record:
        broken, offers = postponed.take(part, record)
        warning, _ = guards.judge(part.moment, record, broken)
        return f"{warning}\n{_reminder(part.moment, record, offers)}".strip()


def _note_edits(part: Part) -> None:
    if part.action.edits and part.moment.index.summary.obligations:
        from lingxi_hooks.deliver import obligations

        with part.moment.record() as record:
            obligations.note_edits(part.moment, record, part.action)


def _note_command(part: Part, *, failed: bool) -> None:
    moment = part.moment
    if ConversationRecord.recover(moment.place, moment.event.session).owed:
        from lingxi_hooks.deliver import obligations

        with moment.record() as record:
            obligations.note_command(moment, record, part.action.command, failed=failed)


def _reminder(moment: Moment, record: ConversationRecord, offers: list[Offer]) -> str:
    from lingxi_hooks.deliver import brief

    # An agent that has had a brief knows what these are.
    is_known = record.given.get(moment.event.agent) or (record.named and not moment.event.agent)
    heading = brief.REMINDER_HEADING if is_known else brief.HEADING
    return brief.framed(moment.deliver(record, offers, brief.ACT_BYTES), heading)


def _matches(moment: Moment, action: Action) -> tuple[list[Hit], list[Offer], list[Offer]]:
    """The checks that the call breaks, the triggers that hold it, and those that only remind."""
    targets = moment.index.summary.targets
    applying = {"on_tool"}
    if action.command:
        applying |= {"command", "on_command"}
    if action.edits:
        applying |= {"edit", "on_added"}
    if applying.isdisjoint(targets):
        return [], [], []
    from lingxi_hooks.deliver.checks import Checker

    checker = Checker(moment.place, moment.index)
    # Checks come first, so that slow triggers cannot use up their time.
    broken, in_files = checker.on_command(action.command), checker.on_edits(action)
    holding = checker.on_command(action.command, "on_command")
    if "lingxi" not in moment.event.tool and not moment.is_a_visit:
        holding += checker.on_text(moment.event.tool, "on_tool")
    reminding = checker.on_edits(action, "on_added")
    checker.log_the_slow(moment.event.name)
    if in_files and moment.place.git:
        from lingxi_hooks.deliver import moves

        in_files = moves.without_the_moved(checker, in_files)
    return broken + in_files, _offers(holding), _offers(reminding)


def _on_error(moment: Moment, output: str) -> list[Offer]:
    if "on_error" not in moment.index.summary.targets:
        return []
    from lingxi_hooks.deliver.checks import Checker

    checker = Checker(moment.place, moment.index)
    hits = checker.on_text(output, "on_error")
    checker.log_the_slow(moment.event.name)
    return _offers(hits)


def _offers(hits: list[Hit]) -> list[Offer]:
    rules = {hit.rule.id: hit.rule for hit in hits}
    return [(rule, "its trigger fired") for rule in rules.values()]


def _on_files(moment: Moment, action: Action, paths: list[str]) -> list[Offer]:
    """The notes whose paths match, the most specific first; then those that any edit calls for."""
    index = moment.index
    if not paths or not index.settings.max_notes:
        return []
    about = {row: path for path in paths for row in index.covering(path)}
    covered = index.in_rows(about) if about else []
    rules = [rule for rule in covered if not rule.waits_for_added_lines]
    rules.sort(key=lambda rule: (-_specificity(rule), -rule.confidence, rule.id))
    offers = [(rule, f"its paths match {about[rule.row]}") for rule in rules]
    if any(path.startswith(".lingxi/") for path in paths):
        from lingxi_hooks.deliver import tasks

        offers += tasks.offers(moment, tasks.files_among(paths))
    elif action.edits and index.summary.obligations:
        everywhere = [rule for rule in index.obligations(live=True) if not rule.paths]
        offers += [(rule, "it is owed after an edit") for rule in everywhere]
    return offers


def _specificity(rule: Rule) -> int:
    return max(len(glob.replace("*", "")) for glob in rule.paths)
