"""Commands that bring rules in, and take them out."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from lingxi_hooks.cli.output import AsJson, Yes, confirm, count, dump, for_the_reader, say, warn
from lingxi_hooks.edits import Edit
from lingxi_hooks.exchange import exporting, importing, sources
from lingxi_hooks.exchange.sources import Found
from lingxi_hooks.hosts import rulefiles
from lingxi_hooks.memory.payload import Scope
from lingxi_hooks.memory.states import State
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import TRACKED
from lingxi_hooks.secrets import scrub
from lingxi_hooks.state.opening import open_place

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
        typer.Argument(metavar="PATH...", help="Rule files, folders, or . for all known here."),
    ],
    scope: Annotated[
        Scope | None, typer.Option(help="Where they go; project unless the source is private.")
    ] = None,
    slim: Annotated[
        bool, typer.Option("--slim", help="Then remove them from the files that a host loads.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    store = Store(open_place())
    files = [file for path in paths for file in sources.files_at(store.place, path)]
    reading = sources.read(store.place, files)
    new = importing.new_ones(store, reading.found)
    tell = warn if as_json else say
    warn(*reading.remarks)
    if not yes:
        for text in reading.passed_over:
            tell(f"  passed over, as description or prose: {scrub(text)}")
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
    if not reading.found:
        tell("No rules were found. A rule is a list item; prose and code blocks are passed over.")
        return
    known, passed_over = len(reading.found) - len(stored), len(reading.passed_over)
    tell(
        f"Imported {count(len(stored), 'rule')}; {known} known already, {passed_over} passed over."
    )
    unsure = [note for note in stored if note.state is State.UNSURE]
    if unsure:
        tell(
            f"{len(unsure)} with a confidence of 0.70 or less are not delivered "
            "until you confirm them in `lingxi inbox`."
        )
    _slim_or_offer(store, reading.found, tell, slim=slim)


def _slim_or_offer(
    store: Store, found: list[Found], tell: Callable[[str], None], *, slim: bool
) -> None:
    for path, spans in importing.slimmable(store, found).items():
        if slim:
            importing.slim(path, spans)
            tell(f"Removed {count(len(spans), 'rule')} from {path.name}.")
        else:
            tell(
                f"{path.name} still holds {len(spans)}, so its host is not sent them again. "
                "--slim removes them there."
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
) -> None:
    """Export as lossless JSONL, JSON by category, a section of AGENTS.md, or taste files.

    The first two go to standard output and hold every scope. The others go into the repository,
    and so hold only project and share.
    """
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
    elif form.startswith("agents"):
        # A note may be a duplicate only of a private one, which the team does not have.
        in_force = {(n.rule_digest, *n.paths): n for n in active if n.state.guards}
        edits = [Edit.of(output or store.place.in_tree("AGENTS.md"))]
        exporting.set_section(edits[0], exporting.agents_md(list(in_force.values())))
    else:
        text = exporting.jsonl(notes) if form == "jsonl" else exporting.grouped_json(active)
        if not output:
            sys.stdout.write(for_the_reader(text))
            return
        edits = [Edit.of(output, _EXPORT_BYTES)]
        edits[0].replace(text)
    _save_export(store, edits)


def _save_export(store: Store, edits: list[Edit]) -> None:
    for edit in edits:
        edit.check()
    for edit in edits:
        if undo := edit.save(store.place):
            say(f"{'Wrote' if edit.exists else 'Deleted'} {edit.path}. {undo}")
        else:
            say(f"{edit.path} is up to date.")
