"""End to end: real conversations go through the hooks and the worker, in order, from no notes.

python -m benchmarks.learning FOLDER ... --answers DIR

A request that has no answer is written to DIR as NAME.request, to be read with PURPOSE.system; its
answer goes into NAME.answer. Most requests depend on earlier answers, so record with --ahead first,
and then with --wait. DIR quotes the histories, so keep it out of the repository.
"""

import argparse
from contextlib import suppress
from pathlib import Path

from benchmarks.answers import Answers, UnansweredError
from benchmarks.history.source import History
from benchmarks.learning import judging, report
from benchmarks.learning.life import live, write_out_extractions


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--answers", type=Path, required=True, metavar="DIR")
    add("--ahead", action="store_true", help="only write out the extraction requests, all at once")
    add("--wait", action="store_true", help="wait for each of the product's answers to appear")
    add("--detail", action="store_true", help="also a line per lesson, and the notes")
    options = parser.parse_args(arguments)
    answers, judges = Answers(options.answers, wait=options.wait), Answers(options.answers)
    results = []
    for history in map(History, options.folders):
        if options.ahead:
            write_out_extractions(history, answers)
            continue
        with suppress(UnansweredError):
            life = live(history, answers)
            results.append((life, judging.judge(life, judges)))
    answers.insist()
    judges.insist()
    if results:
        report.show(results, in_detail=options.detail)


if __name__ == "__main__":
    main()
