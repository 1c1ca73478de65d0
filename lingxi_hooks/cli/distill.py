"""The command that runs capture in the foreground."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from lingxi_hooks.cli.output import AsJson, Yes, confirm, count, dump, say, warn
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn import arrivals, enrich
from lingxi_hooks.learn.requests import store_requests
from lingxi_hooks.learn.run import Run
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.place import Place
from lingxi_hooks.posix import Lock

app = typer.Typer()


@app.command()
def distill(
    transcript: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            resolve_path=True,
            help="Just these, live or not.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print what would be sent, and send nothing.")
    ] = False,
    backfill: Annotated[
        bool, typer.Option("--backfill", help="Also old, skipped and failed ones.")
    ] = False,
    examples: Annotated[
        bool, typer.Option("--examples", help="Write all missing example requests.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Learn from finished conversations now."""
    place = Place()
    if dry_run:
        run = Run(place)
        return _preview(run, transcript or run.due(backfill=backfill), not transcript, as_json)
    if place.paused:
        raise LingxiError(
            "lingxi is paused, so nothing is learned. Run `lingxi resume`, or unset LINGXI_DISABLE."
        )
    place.prepare()
    with Lock(place.at("locks", "worker"), wait=120):
        run = Run(place, insist=bool(transcript))
        paths = transcript or run.due(backfill=backfill)
        if backfill and not _agreed(run, paths, yes):
            return say("Nothing was sent. Add --yes to go ahead.")
        run.report.outcomes += store_requests(run.store)
        run.enqueue(paths)
        run.distill(track(paths, "Distilling", console=Console(stderr=True)) if backfill else paths)
        if examples or not transcript:
            run.tend(batches=run.budget.per_run if examples else 1)
    return _report(run, as_json)


def _preview(run: Run, paths: list[Path], with_chores: bool, as_json: bool) -> None:
    requests = [request for conversation in run.requests(paths) for request in conversation]
    if with_chores:
        requests += [
            chore.request(run.store) for chore in (enrich, arrivals) if chore.wanting(run.store)
        ]
    warn(*run.report.remarks)
    if as_json:
        return dump([vars(request) for request in requests])
    for request in requests:
        say(
            f"=== {request.purpose}: system prompt",
            request.system,
            f"=== {request.purpose}: input",
            request.text,
            "",
        )
    if not requests:
        return say("Nothing would be sent.")
    return say(
        "Where extraction finds something, two more requests follow: its findings, then the nearest notes."
    )


def _agreed(run: Run, paths: list[Path], yes: bool) -> bool:
    sizes = [
        [len(r.system) + len(r.text) for r in requests]
        for requests in Run(run.place).requests(paths)
    ]
    fewest = sum(map(len, sizes))
    most = fewest + 2 * len(sizes)
    warn(
        f"Estimate for {count(len(sizes), 'conversation')}: {fewest} to {most} model calls; extraction reads about "
        f"{sum(map(sum, sizes)) // 4:,} tokens.",
        f"Paid by: {who_pays(run.config)}. The daily cap of {run.budget.per_day} calls holds; the rest waits.",
    )
    run.budget.per_run = max(run.budget.per_run, most)
    return not sizes or confirm("Go ahead?", yes)


def _report(run: Run, as_json: bool) -> None:
    report = run.report
    if as_json:
        dump(
            vars(report)
            | {
                "outcomes": [outcome.public() for outcome in report.outcomes],
                "calls": run.budget.calls,
            }
        )
    else:
        say(*map(str, report.outcomes), *dict.fromkeys(report.remarks))
        enriched = (
            f"; {count(report.enriched, 'note')} gained example requests" if report.enriched else ""
        )
        say(
            f"{count(report.conversations, 'conversation')}, {count(run.budget.calls, 'model call')}{enriched}."
        )
    if report.failures:
        advice = "Nothing is lost: run `lingxi distill` again, or with --backfill once `status` shows a job as failed."
        raise LingxiError("\n".join([*dict.fromkeys(report.failures), advice]))
