"""Recall quality, through the registered hook, with weights that have not seen the repository.

python -m benchmarks.recall [--histories FOLDER ...] [--second-look] [--record FOLDER] [--plot FILE]

The second look's recorded answers fit only the weights that the documented histories give.
"""

import argparse
import re
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import lingxi_hooks
from benchmarks import baselines, fit
from benchmarks.common import (
    HELD_OUT,
    REPOSITORIES,
    add_note,
    notes_of,
    prompts_of,
    scratch_world,
    table,
)
from benchmarks.quality import Prompt, quality
from benchmarks.replay import Replay
from lingxi_hooks.deliver.brief import HEADING
from lingxi_hooks.hosts.launcher import hook_script
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.conversation import ConversationRecord
from tests.support.world import World, context_of

Result = tuple[Prompt, list[str], int]
"""A prompt, the notes that it got, and their size in bytes."""

LOCAL = "lingxi, local"
SECOND_LOOK = "lingxi with the second look"
BARE = "lingxi, local, notes without examples"
_BASELINES = {
    "BM25 top 3": baselines.bm25,
    "MiniLM top 3": baselines.minilm,
    "Everything": baselines.everything,
}
_HEADER = ["Recall", "Precision", "Silence", "Bytes per prompt"]


def use_weights(world: World, fitted: fit.Fitted) -> None:
    """Point the registered hook at a copy of the package that has these weights."""
    package = Path(lingxi_hooks.__file__).parent
    shutil.copytree(package, world.folder / "copy" / package.name)
    (world.folder / "copy" / package.name / "search/weights.py").write_text(fitted.source())
    script = hook_script(world.place.home)
    script.write_text(script.read_text().replace(f"{package.parent}'", f"{world.folder}/copy'", 1))
    assert "/copy'" in script.read_text()


def through_the_hook(
    repository: str, fitted: fit.Fitted | None, replay: Replay, rankers: list[str]
) -> dict[str, list[Result]]:
    results = {}
    for name in rankers:
        with scratch_world() as world:
            for note in notes_of(repository):
                add_note(world, note | {"examples": []} if name == BARE else note)
            world.configure(backend="openai", base_url=replay.url, second_look=name == SECOND_LOOK)
            world.cli("install")
            if fitted:
                use_weights(world, fitted)
            results[name] = [
                _ask(world, prompt, late=name == SECOND_LOOK) for prompt in prompts_of(repository)
            ]
    return results


def _ask(world: World, prompt: Prompt, *, late: bool) -> Result:
    if "previous" in prompt:  # its notes leave the context, so that the follow-up must find its own
        world.fire(
            world.payload("UserPromptSubmit", session=prompt["id"], prompt=prompt["previous"])
        )
        with ConversationRecord.changing(world.place, prompt["id"]) as record:
            record.drop_context("")
    event = world.payload("UserPromptSubmit", session=prompt["id"], prompt=prompt["prompt"])
    briefs = [world.fire(event)]
    if late:
        briefs.append(world.fire(event, "claude", "second-look"))
    # While recording, answers are missing.
    with Activity.changing(world.place) as activity:
        activity.second_look_failed = False
    return _result(prompt, "\n".join(filter(None, map(context_of, briefs))))


def _result(prompt: Prompt, brief: str) -> Result:
    return prompt, re.findall(r"(?m)\((n\d+)\)$", brief), len(brief.encode())


def by_baselines(repository: str) -> dict[str, list[Result]]:
    notes, results = notes_of(repository), {}
    lines = {note["id"]: f"- {note['one_liner']} ({note['id']})" for note in notes}
    for name, make in _BASELINES.items():
        ranker = make(notes)
        results[name] = [
            _result(p, "\n".join([HEADING, *map(lines.get, ranker(p))]))
            for p in prompts_of(repository)
        ]
    return results


def row(results: list[Result]) -> list[Any]:
    measures = quality((prompt, given) for prompt, given, _ in results)
    return [*measures, sum(size for _, _, size in results) // len(results)]


def plot(results: dict[str, list[Result]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, own in results.items():
        recall, precision, _, size = row(own)
        axes.scatter(
            size, recall, s=60, color="#0b7a62" if name.startswith("lingxi") else "#888888"
        )
        side = "right" if size > 3000 or name.startswith("BM25") else "left"
        label = f"{name}\nprecision {precision:.2f}"
        axes.annotate(
            label,
            (size, recall),
            (9 if side == "left" else -9, -8),
            textcoords="offset points",
            ha=side,
            size=8,
        )
    axes.set(
        xscale="log",
        xlabel="Bytes injected per prompt",
        ylabel="Required notes delivered",
        ylim=(0.3, 1.06),
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--plot", type=Path, metavar="FILE")
    parser.add_argument("--record", type=Path, metavar="FOLDER")
    parser.add_argument("--histories", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--second-look", action="store_true")
    options = parser.parse_args()
    rankers = [LOCAL, BARE]
    if options.second_look or options.record:
        rankers.append(SECOND_LOOK)
    folds, results = fit.folds(fit.all_trials(options.histories)), defaultdict(list)
    with Replay("second-look", options.record) as replay:
        for name in REPOSITORIES:
            found = through_the_hook(name, folds[name], replay, rankers)
            for ranker, own in (found | by_baselines(name)).items():
                results[ranker] += own
        held_out = through_the_hook(HELD_OUT, None, replay, rankers)
    table(["Ranker", *_HEADER], [[name, *row(own)] for name, own in results.items()])
    table(
        [f"Held out: {HELD_OUT}", *_HEADER], [[name, *row(own)] for name, own in held_out.items()]
    )
    slices = dict.fromkeys(prompt["slice"] for prompt, _, _ in results[LOCAL])
    for name, own in results.items():
        table(
            [name, *_HEADER],
            [[part, *row([r for r in own if r[0]["slice"] == part])] for part in slices],
        )
    replay.finish()
    if replay.used:
        tokens = replay.characters[0] // 4 // len(replay.used)
        print(f"The second look read about {tokens:,} tokens per call.")
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
