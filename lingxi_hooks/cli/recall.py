"""Commands that show what an agent would get, or got."""

import os
from typing import Annotated

import typer

from lingxi_hooks.cli.output import AsJson, dump, say, when
from lingxi_hooks.files import read_log
from lingxi_hooks.place import Place
from lingxi_hooks.recall import rank
from lingxi_hooks.recall.library import Library

app = typer.Typer()


@app.command()
def recall(
    query: Annotated[list[str], typer.Argument(help="A request, as you would put it to an agent.")],
    as_json: AsJson = False,
) -> None:
    """Show the notes that a request calls for."""
    library = Library(Place())
    recipients = (os.environ["LINGXI_RECIPIENT"],) if os.environ.get("LINGXI_RECIPIENT") else ("claude", "codex")
    matches = rank.choose(library.index, rank.rank(library.index, " ".join(query), library.place.root, recipients))
    if as_json:
        return dump([{"id": m.rule.id, "one_liner": m.rule.text, "score": m.score} for m in matches])
    return say(*(f"{m.rule.id}  {m.rule.text}" for m in matches) if matches else ["No note applies."])


@app.command()
def why(last: Annotated[int, typer.Option(min=1, help="How many turns.")] = 5, as_json: AsJson = False) -> None:
    """Show what the last turns were given, and the reason."""
    library = Library(Place())
    turns = read_log(library.place.at("deliveries.jsonl"))[-last:]
    for given in (given for turn in turns for given in turn["given"]):
        note = library.notes.get(given["id"])
        given["one_liner"] = note.one_liner if note else "(no longer there)"
    if as_json:
        return dump(turns)
    for turn in turns:
        say(f"{when(turn['at'])}  {turn['host']}  {' '.join(turn['prompt'].split()) or turn['event']}")
        for given in turn["given"]:
            say(f"  {given['id']}  {given['one_liner']}", f"    {given['reason']}")
        if turn["withheld"]:
            say(f"  already given in that conversation, or too long for the brief: {', '.join(turn['withheld'])}")
        elif not turn["given"]:
            say("  nothing: no note scored high enough")
    return None if turns else say("No turn has been seen yet. `lingxi doctor` checks the hooks.")
