"""The tables."""

import json
from collections import Counter, defaultdict

from benchmarks.common import table
from benchmarks.history import measures
from benchmarks.history.client import Output
from benchmarks.history.play import Played

Rows = dict[tuple[str, str], list[Played]]
"""By history, or `total`, and version."""


def grouped(results: list[Played]) -> Rows:
    rows = {(played.history.name, played.version): [played] for played in results}
    for played in results:
        rows.setdefault(("total", played.version), []).append(played)
    return rows


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.0%})" if whole else "0"


def summary(rows: Rows) -> None:
    header = ["History", "Version", "Repeated corrections", "Note existed", "Given", "In time"]
    header += ["Mean bytes", "Most bytes", "Interruptions per 100 turns", "Faults"]
    table(header, [[*key, *_measured(results)] for key, results in rows.items()])
    for (history, version), results in rows.items():
        if history != "total":
            faults = Counter(fault for t in results[0].traces.values() for fault in t.faults)
            for fault, count in faults.items():
                print(f"{history}, {version}, {count} times: {fault}\n")


def _measured(results: list[Played]) -> list[object]:
    tally: Counter[str] = Counter()
    sizes = []
    for played in results:
        for lesson in played.history.lessons:
            tally += measures.corrections(played, lesson)
        for number, trace in played.traces.items():
            sizes.append(sum(measures.size(output.text) for output in trace.outputs))
            tally["turns"] += len(played.scripts[number].turn_times)
            tally["interruptions"] += _interruptions(trace.outputs)
            tally["faults"] += len(trace.faults)
    return [
        tally["repeats"],
        tally["existed"],
        share(tally["given"], tally["existed"]),
        share(tally["in time"], tally["existed"]),
        f"{sum(sizes) // len(sizes):,}",
        f"{max(sizes):,}",
        f"{100 * tally['interruptions'] / max(tally['turns'], 1):.1f}",
        tally["faults"],
    ]


def _interruptions(outputs: list[Output]) -> int:
    return len([output for output in outputs if output.interrupts])


def times(rows: Rows) -> None:
    seconds: dict[str, list[float]] = defaultdict(list)
    for (history, _), results in rows.items():
        seconds[history].append(sum(t.seconds for p in results for t in p.traces.values()))
    lines = [[history, ours / theirs] for history, (ours, theirs) in seconds.items()]
    table(["History", "The hooks' time over the release's"], lines)


def by_lesson(played: Played) -> None:
    print(f"{played.history.name}, {played.version}; the last three without the summary:\n")
    counted = ["repeats", "existed", "given", "in time", "deliveries", "interruptions", "bytes"]
    lines = []
    for lesson in played.history.lessons:
        tally, keys = measures.corrections(played, lesson), "no note"
        if note := measures.note_of(played, lesson):
            tally += measures.costs(played, note)
            names = ("triggers", "paths", "check", "timing", "always")
            shown = {name: note.front[name] for name in names if name in note.front}
            keys = json.dumps(shown, ensure_ascii=False)
        lines.append([lesson.id, *(tally[name] for name in counted), keys])
    table(["Lesson", *map(str.capitalize, counted), "Note"], lines)


def by_event(rows: Rows) -> None:
    lines = []
    for key, results in rows.items():
        events: dict[str, list[Output]] = defaultdict(list)
        for played in results:
            for output in measures.outputs(played):
                events[output.event.name].append(output)
        for name, outputs in sorted(events.items()):
            size = sum(measures.size(output.text) for output in outputs)
            lines.append([*key, name, len(outputs), _interruptions(outputs), f"{size:,}"])
    table(["History", "Version", "Event", "Outputs", "Interruptions", "Bytes"], lines)
