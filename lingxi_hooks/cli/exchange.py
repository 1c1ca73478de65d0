"""Commands that bring rules in, and take them out."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from lingxi_hooks import config
from lingxi_hooks.cli.output import AsJson, Yes, confirm, dump, for_the_reader, say, warn
from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import (
    agents_md,
    exporting,
    importing,
    locating,
    slimming,
    sources,
    writeup,
)
from lingxi_hooks.exchange.found import Found, Reading
from lingxi_hooks.exchange.known import Known
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.llm import model
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.memory.note import Note
from lingxi_hooks.memory.payload import Scope
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import TRACKED, Place
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.opening import open_place
from lingxi_hooks.text import count

app = typer.Typer()

_EXPORT_BYTES = 200_000_000


def shown(entry: Found, scope: str | None = None) -> str:
    where = ", ".join([scope or entry.note.scope or "project", *entry.note.paths])
    return f"{scrub(entry.note.one_liner)}  [{entry.path.name} -> {where}]"


@app.command(
    "import",
    help=(
        f"Import {', '.join(rulefiles.usual_names())}, editor rules, auto memory, LingXi notes, "
        "taste files or our JSONL."
    ),
)
def import_rules(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Rule files, folders, or . for all known here."),
    ],
    scope: Annotated[
        Scope | None, typer.Option(help="Where they go; project unless the source is private.")
    ] = None,
    slim: Annotated[
        bool, typer.Option("--slim", help="Then remove them from the files that a host loads.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Send nothing, and keep each item's words whole.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    store = Store(open_place())
    tell = warn if as_json else say
    remarks: list[str] = []
    files = [file for path in paths for file in locating.files_at(store.place, path, remarks)]
    reading = sources.read(store.place, files)
    if not no_model:
        _write_up(store, reading, tell, yes=yes, may_ask=not as_json and sys.stdin.isatty())
    warn(*remarks, *reading.remarks)
    new = importing.new_ones(store, reading.found)
    passed_over = importing.passed_over(store, reading)
    for text in passed_over:
        tell(f"  passed over {text}")
    for note, entry in importing.without_their_headings(store, reading.found):
        tell(
            f"{note.id} was imported without its headings. If they change its sense, "
            f"`lingxi edit {note.id}` to say: {scrub(entry.note.one_liner)}"
        )
    if not yes:
        for entry in new:
            tell(f"+ {shown(entry, scope)}")
    agreed = bool(new) and yes
    if new and not as_json:
        agreed = confirm(f"Import {count(len(new), 'rule')}?", yes)
    stored = importing.save(store, new, scope) if agreed else []
    if as_json:
        dump([note.public() for note in stored])
    if new and not agreed:
        tell("Nothing was written. Add --yes to import these.")
        return
    if reading.found:
        _report(stored, len(reading.found) - len(stored), len(passed_over), tell)
    else:
        tell("No rules were found.")
    for planned in slimming.plan(store, reading.documents):
        if slim:
            _slim(store, planned, tell, yes=yes, may_ask=not as_json)
        elif planned.removed:
            tell(
                f"{planned.edit.path.name} still holds {planned.removed}, so its host is not sent "
                "them again. --slim removes them there."
            )


def _write_up(
    store: Store, reading: Reading, tell: Callable[[str], None], *, yes: bool, may_ask: bool
) -> None:
    """Answers that a script pipes in are for the import. None may pass for a yes to pay."""
    planned = writeup.batches(reading, Known(store))
    if not planned:
        return
    settings = config.load(store.place)
    if reason := model.why_no_backend(settings, ""):
        tell(f"No model reads the files, so each rule keeps its words whole. {reason}")
        return
    if not yes and not may_ask:
        tell("Nothing is sent, so each rule keeps its words whole. With --yes a model reads them.")
        return
    backend = model.backend_for(settings)
    paths = dict.fromkeys(str(part.document.source.path) for batch in planned for part in batch)
    names = ", ".join(store.place.relative(path) or path for path in paths)
    payer = model.who_pays(settings.model_copy(update={"backend": backend.name}))
    tell(
        f"A model will read {names}, in {count(len(planned), 'call')} to {backend.name}, "
        f"paid by {payer}. With --no-model nothing is sent."
    )
    sys.stdout.flush()
    if confirm("Send them?", yes):
        caps = settings.max_calls_per_run, settings.max_calls_per_day
        budget = Budget(store.place, "capture", *caps, insist=True)
        writeup.run(model.Model(backend, budget), reading, planned)


def _report(stored: list[Note], known: int, passed_over: int, tell: Callable[[str], None]) -> None:
    tell(
        f"Imported {count(len(stored), 'rule')}; {known} known already, {passed_over} passed over."
    )
    unsure = [note for note in stored if note.state is State.UNSURE]
    if unsure:
        tell(
            f"{len(unsure)} with a confidence of 0.70 or less are not delivered "
            "until you confirm them in `lingxi inbox`."
        )


def _slim(
    store: Store,
    planned: slimming.Slimming,
    tell: Callable[[str], None],
    *,
    yes: bool,
    may_ask: bool,
) -> None:
    name, removed = planned.edit.path.name, count(planned.removed, "rule")
    if planned.removed:
        tell(scrub(planned.edit.diff()).rstrip("\n"))
        if yes or (may_ask and confirm(f"Remove {removed} from {name}?", yes)):
            tell(f"Removed {removed} from {name}. {planned.edit.save(store.place)}")
        else:
            tell(f"{name} is unchanged. Add --yes to remove these.")
    if planned.kept:
        tell(
            f"{name} keeps {count(planned.kept, 'rule')}: only a list item goes, and only if "
            "nothing leans on it and a note will bring all its words to the same readers."
        )


@app.command()
def export(
    form: Annotated[
        Literal["jsonl", "json", "agents-md", "agents", "taste"], typer.Option("--format")
    ] = "jsonl",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file; for taste, a folder.")
    ] = None,
    scope: Annotated[Scope | None, typer.Option(help="Only this scope.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace taste files that hold other rules.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the section is stale.")
    ] = False,
) -> None:
    """Export as lossless JSONL, JSON by category, a section of AGENTS.md, or taste files.

    The first two go to standard output and hold every scope. The others go into the repository,
    and so hold only project and share.
    """
    if form.startswith("agents"):
        _export_section(output, scope or "", check=check)
        return
    if check:
        raise LingxiError("--check is for the section of AGENTS.md. Add --format agents-md.")
    store = Store(open_place())
    notes = [note.publishable() for note in store.notes.values()]
    if scope:
        notes = [note for note in notes if note.scope == scope]
    elif not form.startswith("json"):
        notes = [note for note in notes if note.scope in TRACKED]
    active = [note for note in notes if note.active]
    if form == "taste":
        folder = output or Path(store.place.in_tree(".commandcode", "taste"))
        edits = exporting.taste_edits(store, folder, active, force)
    else:
        text = exporting.jsonl(notes) if form == "jsonl" else exporting.grouped_json(active)
        if not output:
            sys.stdout.write(for_the_reader(text))
            return
        edits = [Edit.of(output, _EXPORT_BYTES)]
        edits[0].replace(text)
    _save_export(store.place, edits)


def _export_section(output: Path | None, scope: str, *, check: bool) -> None:
    place = Place() if check else open_place()  # opening it may upgrade the state
    edit = Edit.of(output or place.in_tree(agents_md.NAME))
    if check:
        scope = scope or agents_md.scope_of(edit)
    warn(*agents_md.update(place, edit, scope))
    if not check:
        _save_export(place, [edit])
    elif edit.changed:
        say(scrub(edit.diff()).rstrip("\n"))
        raise LingxiError(agents_md.staleness(edit, scope, output))
    else:
        say(f"{edit.path} is up to date.")


def _save_export(place: Place, edits: list[Edit]) -> None:
    for edit in edits:
        edit.check()
    for edit in edits:
        if undo := edit.save(place):
            say(f"{'Wrote' if edit.exists else 'Deleted'} {edit.path}. {undo}")
        else:
            say(f"{edit.path} is up to date.")
