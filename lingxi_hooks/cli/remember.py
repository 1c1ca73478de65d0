"""Commands that write notes."""

import sys
from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, dump, read_json, say, warn
from lingxi_hooks.deliver.repository import matches_today
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import agents
from lingxi_hooks.learn.admission import submit
from lingxi_hooks.learn.proposal import Proposal
from lingxi_hooks.memory import exposure
from lingxi_hooks.memory.note import GIST_CHARACTERS, ONE_LINER_BYTES, Note
from lingxi_hooks.memory.patterns import required_literals
from lingxi_hooks.memory.payload import Payload, Scope, validate
from lingxi_hooks.memory.rivals import Relation
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.memory.triggers import compile_triggers
from lingxi_hooks.review import doubts, inbox
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count, wording

app = typer.Typer()

_WITHOUT_EXAMPLES = (
    "For now it is found by its own words. "
    "The worker adds example requests; so does `lingxi distill`."
)


@app.command()
def remember(
    text: Annotated[list[str], typer.Argument(help="The rule, in your own words.")],
    scope: Annotated[
        Scope | None, typer.Option(help="Where it lives; project unless given.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Files that it is about.")
    ] = None,
    always: Annotated[bool, typer.Option("--always", help="It bears on every turn.")] = False,
    forbid: Annotated[
        str, typer.Option(metavar="REGEX", help="Warn when an edit adds a matching line.")
    ] = "",
    forbid_command: Annotated[
        str, typer.Option(metavar="REGEX", help="Warn when a command matches.")
    ] = "",
    require_command: Annotated[str, typer.Option(metavar="REGEX", help="Owed after an edit.")] = "",
    require_edit: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Files owed an edit after an edit.")
    ] = None,
    block: Annotated[
        bool, typer.Option("--block", help="Deny the action instead of warning.")
    ] = False,
    gist: Annotated[
        str, typer.Option(metavar="TEXT", help="The rule in 70 characters, for the summary.")
    ] = "",
    on_command: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Hold a matching command once.")
    ] = None,
    on_tool: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Hold a call of such a tool once.")
    ] = None,
    on_added: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Remind when such a line is added.")
    ] = None,
    on_error: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Remind when a command fails so.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Keep a rule. Needs no model and no network."""
    words = _rule(" ".join(text))
    payload = Payload.of_words(
        words,
        evidence=words,
        scope=scope,
        paths=path,
        always=always,
        gist=_gist(gist),
        triggers=_triggers(command=on_command, tool=on_tool, added=on_added, error=on_error),
        check=_check(forbid, forbid_command, require_command, require_edit or [], block),
        timing="post" if require_command or require_edit else "pre",
    )
    store, by_agent = Store(open_place()), agents.called_by_agent()
    (outcome,) = submit(store, [Proposal(payload, "user", verbatim=True, by_agent=by_agent)])
    warn(*exposure.warnings(outcome.note))
    if as_json:
        dump(outcome.public())
        return _put_rivals_to_the_user(store, outcome.note, asks=False)
    say(str(outcome))
    if not outcome.note.examples and not always:
        say(_WITHOUT_EXAMPLES)
    if (today := matches_today(store.place, outcome.note)) is not None:
        say(f"Its check matches {count(today, 'line')} today; only new lines trigger it.")
    return _put_rivals_to_the_user(store, outcome.note, asks=sys.stdin.isatty() and not by_agent)


def _rule(words: str) -> str:
    if not wording(words):
        example = 'lingxi remember "Money is integer cents"'
        raise LingxiError(f"There is nothing to remember. Try: {example}.")
    if len(words.encode(errors="replace")) > ONE_LINER_BYTES:
        advice = "Shorten it, or remember each rule by itself."
        raise LingxiError(f"A rule may take {ONE_LINER_BYTES:,} bytes. {advice}")
    return words


def _gist(text: str) -> str:
    if len(text) > GIST_CHARACTERS:
        raise LingxiError(f"A gist may take {GIST_CHARACTERS} characters. Shorten it.")
    return text


def _triggers(**given: list[str] | None) -> dict[str, list[str]]:
    triggers = {kind: patterns for kind, patterns in given.items() if patterns}
    _, faults = compile_triggers(triggers)
    if faults:
        raise LingxiError(f"Nothing was written. Correct the trigger {'; '.join(faults)}.")
    return triggers


def _check(
    in_edits: str, in_commands: str, required: str, required_edits: list[str], block: bool
) -> dict[str, object] | None:
    if in_edits and in_commands:
        raise LingxiError("A note has one check. Give --forbid or --forbid-command, not both.")
    if block and not (in_edits or in_commands):
        raise LingxiError("--block needs a pattern: give --forbid or --forbid-command.")
    patterns = [pattern for pattern in (in_edits, in_commands, required) if pattern]
    for pattern in patterns:
        required_literals(pattern)
    if not patterns and not required_edits:
        return None
    return {
        "target": "command" if in_commands else "edit",
        "forbid": in_edits or in_commands,
        "require_command": required,
        "require_edit": required_edits,
        "mode": "block" if block else "warn",
    }


def _put_rivals_to_the_user(store: Store, note: Note, *, asks: bool) -> None:
    """Words cannot tell a reversal from an exception."""
    rivalries = [
        rivalry
        for _, rivalry in store.rivals_of(note)
        if rivalry.note == note.id and rivalry.relation is not Relation.DUPLICATE
    ]
    if not rivalries:
        return
    warn(*(f"But {doubts.describe(store, rivalry)}." for rivalry in rivalries))
    if review := _ask() if asks else None:
        say(inbox.decide(store, note.id, review))
        return
    if note.state is State.OUTRANKED:
        warn(f"{note.id} is not delivered until you decide.")
    warn(
        f"If it replaces that: lingxi inbox --replace {note.id}",
        f"If both hold:        lingxi inbox --keep {note.id}",
    )


def _ask() -> inbox.Review | None:
    reviews: dict[str, inbox.Review] = {"r": "replace", "b": "keep"}
    try:
        answer = typer.prompt("Does it [r]eplace that, do [b]oth hold, or decide [l]ater?", "l")
    except typer.Abort:
        return None
    return reviews.get(answer[:1].lower())


@app.command()
def write(
    payloads: Annotated[
        str, typer.Option(metavar="JSON|-", help="Payloads, or - for standard input.")
    ] = "",
    schema: Annotated[
        bool, typer.Option("--schema", help="Print a payload's JSON schema.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Store full payloads, as the skills do. Replies in JSON, with each note's near neighbours."""
    if schema:
        return dump(Payload.model_json_schema())
    if not payloads:
        raise LingxiError(
            "Give --payloads JSON, or --payloads - to read standard input. --schema shows the form."
        )
    valid = validate(read_json(payloads))
    return dump(agents.write(Store(open_place()), valid, by_agent=agents.called_by_agent()))
