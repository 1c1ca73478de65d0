"""The commands behind the init, task and vet skills."""

import sys
from dataclasses import asdict
from typing import Annotated, Any

import typer

from lingxi_hooks.cli import past
from lingxi_hooks.cli.exchange import shown
from lingxi_hooks.cli.output import AsJson, dump, read_json, say
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import importing
from lingxi_hooks.exchange.found import Found
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.note import ONE_LINER_BYTES
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count, one_line
from lingxi_hooks.workflow import init, task, vet

app = typer.Typer()

_FROM_FILES = (
    "from rule files, which stay as they are. One that you keep is also\n"
    "recalled when it applies, and reaches agents that do not read its file."
)
_FROM_CONVERSATIONS = "from what you said in conversations that no model has read."


@app.command("init")
def start_memory(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Take all drafts from files, and ask nothing.")
    ] = False,
    read: Annotated[
        bool, typer.Option("--read", help="Have a model read past conversations, without asking.")
    ] = False,
    as_json: Annotated[
        bool,
        typer.Option(
            "--json", help="Print the estimate, habits, drafts and questions; decide nothing."
        ),
    ] = False,
) -> None:
    """Start the memory from your past conversations, rule files and a few questions."""
    store = Store(open_place())
    if as_json:
        return dump(_material(store, read=read))
    if agents.called_by_agent():
        raise LingxiError(
            "Only the user confirms drafts. "
            "Use the init skill, or `lingxi init --json` to read them."
        )
    confirmed: list[Found] = []
    # Answers that a script pipes in are for the drafts. None of them may pass for a yes to pay.
    asks = sys.stdin.isatty() and not yes
    try:
        past.offer_to_read(store, is_agreed=read, asks=asks)
        past.go_through_habits(store, asks=asks)
        if yes:
            confirmed = init.from_files(store)
        else:
            _interview(store, confirmed)
    except (typer.Abort, KeyboardInterrupt):
        say("", "Stopped. Your answers so far are kept, and `lingxi init` asks the rest again.")
    if not confirmed:
        hint = "" if sys.stdin.isatty() or yes else " --yes takes all drafts from files unasked."
        return say("", f"No draft was confirmed.{hint}")
    stored = importing.save(store, importing.new_ones(store, confirmed), None, "init")
    return say(
        "",
        f"Wrote {count(len(stored), 'note')}. "
        "`lingxi list` shows them; `lingxi recall REQUEST` tries them.",
    )


def _material(store: Store, *, read: bool) -> dict[str, Any]:
    if not read:
        return init.material(store)
    if agents.called_by_agent():
        agents.require_leave_to_read(store.place)
    reading = past.offer_to_read(store, is_agreed=True, asks=False)
    return init.material(store) | {"read": asdict(reading)}


def _interview(store: Store, confirmed: list[Found]) -> None:
    for source, drafts in (
        (_FROM_FILES, init.from_files(store)),
        (_FROM_CONVERSATIONS, init.from_conversations(store)),
    ):
        if drafts:
            say(f"{count(len(drafts), 'draft')} {source}")
        answer = ""
        for number, entry in enumerate(drafts, 1):
            say(f"{number}/{len(drafts)}  {shown(entry)}")
            if answer != "a":
                typed = typer.prompt("Keep it? [y]es, [n]o, [a]ll the rest, [s]kip the rest", "n")
                answer = typed[:1].lower()
            if answer == "s":
                break
            if answer in ("y", "a"):
                confirmed.append(entry)
    if questions := init.open_questions(store):
        say("Each answer is kept with its question. Press Enter to pass.")
    for scene, question in questions.items():
        rule = _prompt_for_rule(question)
        if len(rule.encode()) > 4:
            confirmed.append(init.answered(scene, rule))


def _prompt_for_rule(question: str) -> str:
    room = ONE_LINER_BYTES - len(question.encode()) - 1
    while True:
        rule = one_line(typer.prompt(question, "", show_default=False, prompt_suffix=" "))
        if len(rule.encode()) <= room:
            return rule
        say(f"An answer may take {room:,} bytes. Please shorten it.")


@app.command("task")
def plan_task(
    request: Annotated[list[str] | None, typer.Argument(help="What is to be done.")] = None,
    write: Annotated[str, typer.Option(metavar="JSON|-", help="Validate and store a task.")] = "",
    schema: Annotated[bool, typer.Option("--schema", help="Print a task's JSON schema.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the notes that may shape a task, or store the task."""
    if schema:
        return dump(task.Task.model_json_schema())
    store = Store(open_place())
    if write:
        return dump(task.save(store, read_json(write), by_agent=agents.called_by_agent()))
    if not request:
        raise LingxiError(
            'Give a request, as in: lingxi task "add refunds"; or a finished task with --write.'
        )
    found = task.shortlist(store, " ".join(request))
    if as_json:
        return dump(found)
    for note in found["notes"]:
        say(f"{note['id']}  {note['one_liner']}")
    if not found["notes"]:
        say("No note applies.")
    for entry in found["tasks"]:
        say(f"Existing: {entry['path']}")
    return say(
        "Judge which of these shape the task, then store it with --write; --schema shows the form."
    )


@app.command("vet")
def vet_task(
    name: Annotated[
        str, typer.Argument(metavar="TASK", help="A number or a file; the latest unless given.")
    ] = "",
    judgment: Annotated[
        str, typer.Option(metavar="JSON|-", help="The agent's rulings on notes, and findings.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Challenge a task before work starts."""
    report = vet.vet(Store(open_place()), name, read_json(judgment) if judgment else None)
    if as_json:
        return dump(report)
    say(f"{report['task']}: {report['verdict']}")
    for gap in report["findings"]:
        say(f"  {gap['severity']:<7}{gap['kind']}: {gap['text']}")
    for note in report["notes_to_judge"]:
        say(f"  to judge: {note['id']}  {note['one_liner']}")
    return None
