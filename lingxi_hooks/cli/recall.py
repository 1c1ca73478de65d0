"""Commands that show what an agent would get, or got."""

from typing import Annotated, Any

import typer

from lingxi_hooks.cli.output import AsJson, dump, say, when
from lingxi_hooks.deliver import second_look
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.memory.store import Store
from lingxi_hooks.search import intents, rank
from lingxi_hooks.search.intents import Intent, describe
from lingxi_hooks.search.rank import Match
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.state.logs import Delivery
from lingxi_hooks.state.opening import open_place

app = typer.Typer()
_MOMENTS = {
    "PreToolUse": "(at a tool call)",
    "PostToolUse": "(after a tool call)",
    "PostToolUseFailure": "(after a tool call)",
    "Stop": "(at the finish)",
    "UserPromptSubmit": "(the second look)",
}
_RETIRED_SIGNALS = ("pasted_path", "question", "chore", "note_share")
"""They count for nothing, and stay in the JSON for the programs that read them."""


@app.command()
def recall(
    query: Annotated[list[str], typer.Argument(help="A request, as you would put it to an agent.")],
    intent: Annotated[
        Intent, typer.Option(help="task and vet look wider, each for its kinds of note.")
    ] = "turn",
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each signal, for the near misses too.")
    ] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Also have a small model take a second look.")
    ] = False,
    previous: Annotated[str, typer.Option(help="The request before this one.")] = "",
    recipient: Annotated[
        str, typer.Option(envvar="LINGXI_RECIPIENT", help="Only notes for this agent.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the notes that a request calls for."""
    store, text = Store(open_place()), " ".join(query)
    index, recipients = store.index, (recipient.lower(),) if recipient else HOSTS
    matches = (
        rank.rank(index, text, store.place.root, recipients, previous)
        if not is_chatter(text)
        else []
    )
    chosen = (
        rank.choose(index, matches, judged=deep)
        if intent == "turn"
        else intents.choose(matches, intent)
    )
    found = [describe(match.rule) | {"score": round(match.score, 3)} for match in chosen]
    if deep and not is_chatter(text):
        shortlist, given = (
            rank.shortlist(index, matches, recipients),
            {match.rule.id for match in chosen},
        )
        found += map(describe, second_look.pick(store.place, "", text, previous, shortlist, given))
    if explain:
        return _explain(
            chosen,
            [match for match in matches if match not in chosen][:5],
            found[len(chosen) :],
            as_json,
        )
    if as_json:
        return dump(found)
    return say(*[f"{note['id']}  {note['one_liner']}" for note in found] or ["No note applies."])


def _signals(match: Match) -> dict[str, float]:
    rounded = {name: round(value, 3) for name, value in match.signals.items()}
    return rounded | dict.fromkeys(_RETIRED_SIGNALS, 0.0)


def _explain(
    chosen: list[Match], missed: list[Match], picked: list[dict[str, Any]], as_json: bool
) -> None:
    rows: list[dict[str, Any]] = [
        describe(match.rule)
        | {"score": round(match.score, 3), "chosen": match in chosen, "words": match.words}
        | {"signals": _signals(match)}
        for match in chosen + missed
    ]
    if as_json:
        return dump(rows + picked)
    for row in rows:
        chosen_or_not = "chosen" if row["chosen"] else "not chosen"
        say(f"{row['id']}  {row['score']:.2f}  {chosen_or_not}: {row['one_liner']}")
        say(f"    shared words: {', '.join(row['words']) or 'none'}")
        say(
            "    "
            + "  ".join(f"{name} {value:.2f}" for name, value in row["signals"].items() if value)
        )
    say(*(f"{note['id']}  picked by the second look: {note['one_liner']}" for note in picked))
    return None if rows or picked else say("No note shares a word or a path with this request.")


@app.command()
def why(
    last: Annotated[int, typer.Option(min=1, help="How many prompts, starts and tool calls.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Show what the last turns were given, and the reason."""
    store = Store(open_place())
    turns = [delivery.to_json(defaults=True) for delivery in Delivery.read(store.place)[-last:]]
    for given in (given for turn in turns for given in turn["given"]):
        note = store.notes.get(given["id"])
        given["one_liner"] = note.one_liner if note else "(no longer there)"
    if as_json:
        return dump(turns)
    for turn in turns:
        moment = " ".join(turn["prompt"].split()) or _MOMENTS.get(turn["event"], "(at a start)")
        say(f"{when(turn['at'])}  {turn['host']}  {moment}")
        for given in turn["given"]:
            say(f"  {given['id']}  {given['one_liner']}", f"    {given['reason']}")
        if turn["withheld"]:
            withheld = ", ".join(turn["withheld"])
            say(f"  known to that agent already, or too long for the brief: {withheld}")
        elif not turn["given"]:
            say("  nothing: no note scored high enough")
    return None if turns else say("No turn has been seen yet. `lingxi doctor` checks the hooks.")
