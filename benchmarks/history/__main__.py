"""Delivery alone: real conversations go through the hooks, with a note for each of their lessons.

python -m benchmarks.history FOLDER ... --answers DIR

A model writes the notes. A request that has no answer is written to DIR as NAME.request, to be
read with PURPOSE.system; put the answer in NAME.answer, and run this again. DIR quotes the
histories, so keep it out of the repository.
"""

import argparse
import compileall
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.answers import Answers
from benchmarks.history import relevance, report, runners
from benchmarks.history.client import Version
from benchmarks.history.notes import write_notes
from benchmarks.history.play import evenly_spread, play
from benchmarks.history.source import History
from tests.support.world import SOURCE
from tests.upgrade.installation import RELEASE, unpack_release

CHECKOUT = "checkout"


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--answers", type=Path, required=True, metavar="DIR")
    add("--detail", action="store_true", help="also a line per lesson, and totals by event")
    add("--relevance", action="store_true", help="have the notes beside prompts judged")
    add("--partial", action="store_true", help="replay although some notes await an answer")
    add("--sample", type=int, metavar="N", help="only N evenly spread conversations per history")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--no-release", action="store_true", help=f"leave out release {RELEASE}")
    add("--timed", type=int, metavar="N", help="such a sample, through the real commands")
    return parser.parse_args(arguments)


def versions_for(options: argparse.Namespace, folder: Path) -> list[Version]:
    ours = Version(CHECKOUT, SOURCE, runners.in_process)
    if options.no_release:
        return [ours]
    release = unpack_release(folder / "release")
    if not options.timed:
        return [ours, Version(RELEASE, release, runners.in_one_child, is_release=True)]
    # A copy, so that both packages lie on one file system, at one depth.
    copy = folder / CHECKOUT
    for name in ("lingxi_hooks", "skills"):
        shutil.copytree(SOURCE / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)
    return [
        Version(CHECKOUT, copy, runners.as_registered),
        Version(RELEASE, release, runners.as_registered, is_release=True),
    ]


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    answers = Answers(options.answers)
    notes = {history: write_notes(history, answers) for history in map(History, options.folders)}
    if not options.partial:
        answers.insist()
    results = []
    with TemporaryDirectory(prefix="lingxi-history-") as folder:
        versions = versions_for(options, Path(folder))
        for history, written in notes.items():
            numbers = sorted(history.transcripts)
            if count := options.timed or options.sample:
                numbers = evenly_spread(numbers, count)
            results += play(history, written, versions, numbers, is_timed=bool(options.timed))
    rows = report.grouped(results)
    if options.detail:
        for played in results:
            if played.version == CHECKOUT:
                report.by_lesson(played)
        report.by_event(rows)
    report.summary(rows)
    if options.timed:
        report.times(rows)
    if options.relevance:
        relevance.judge(rows, answers)
    answers.insist()


if __name__ == "__main__":
    main()
