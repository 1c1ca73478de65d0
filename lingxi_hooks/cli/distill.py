"""The command that runs capture in the foreground."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from lingxi_hooks.cli import reviews as review_comments
from lingxi_hooks.cli.output import AsJson, Yes, confirm, dump, say, warn
from lingxi_hooks.cli.past import cost
from lingxi_hooks.cli.preview import show_requests
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn.past import Estimate
from lingxi_hooks.learn.requests import store_requests
from lingxi_hooks.learn.run import Run
from lingxi_hooks.llm.model import who_pays
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.store import Store
from lingxi_hooks.state.opening import is_paused, open_place
from lingxi_hooks.text import count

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
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Read pull-request review comments instead, with gh.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Learn from finished conversations now."""
    place = open_place()
    if reviews and (transcript or examples):
        raise LingxiError("--reviews goes with neither --transcript nor --examples. Run it alone.")
    if reviews and dry_run:
        return review_comments.preview(place, backfill=backfill, as_json=as_json)
    if dry_run:
        run = Run(Store(place))
        return _preview(run, transcript or run.due(backfill=backfill), not transcript, as_json)
    if is_paused(place):
        raise LingxiError(
            "lingxi is paused, so nothing is learned. Run `lingxi resume`, or unset LINGXI_DISABLE."
        )
    place.prepare()
    if reviews:
        return review_comments.learn(place, backfill=backfill, as_json=as_json)
    with locked(place.lock("worker"), wait=120):
        run = Run(Store(place), insist=bool(transcript))
        paths = transcript or run.due(backfill=backfill)
        if backfill and not _agreed(run, paths, yes):
            return say("Nothing was sent. Add --yes to go ahead.")
        run.report.outcomes += store_requests(run.store)
        run.enqueue(paths)
        run.distill(track(paths, "Distilling", console=Console(stderr=True)) if backfill else paths)
        if examples or not transcript:
            run.improve_notes(batches=run.budget.per_run if examples else 1)
    return _report(run, as_json)


def _preview(run: Run, paths: list[Path], with_notes: bool, as_json: bool) -> None:
    requests = [request for conversation in run.requests(paths) for request in conversation]
    if with_notes:
        requests += run.requests_to_improve_notes()
    warn(*run.report.remarks)
    show_requests(requests, as_json)


def _agreed(run: Run, paths: list[Path], yes: bool) -> bool:
    estimate = Estimate.of(run.store, paths)
    warn(
        cost(estimate),
        *(f"Some conversations wait: {why}" for why in estimate.left_out),
        f"Paid by: {who_pays(run.config)}. "
        f"The daily cap of {run.budget.per_day} calls holds; the rest waits.",
    )
    run.budget.per_run = max(run.budget.per_run, estimate.most_calls)
    return not estimate.paths or confirm("Go ahead?", yes)


def _report(run: Run, as_json: bool) -> None:
    report = run.report
    if as_json:
        outcomes = [outcome.public() for outcome in report.outcomes]
        dump(vars(report) | {"outcomes": outcomes, "calls": run.budget.calls})
    else:
        say(*map(str, report.outcomes), *dict.fromkeys(report.remarks))
        told = count(report.conversations, "conversation")
        told += ", " + count(run.budget.calls, "model call")
        if report.enriched:
            told += f"; {count(report.enriched, 'note')} gained example requests"
        say(f"{told}.")
    if report.failures:
        advice = (
            "Nothing is lost: run `lingxi distill` again, "
            "or with --backfill once `status` shows a job as failed."
        )
        raise LingxiError("\n".join([*dict.fromkeys(report.failures), advice]))
