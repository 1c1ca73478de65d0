"""Fit the ranker's weights, and report them by leave-one-repository-out in stores of every size.

python -m benchmarks.fit [--write] [--histories FOLDER ...]

A history is a folder of conversations, as `transcripts/*.jsonl`. What was typed in them has nothing
to do with the fictional notes, so it shows the ranker what to stay silent on.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.common import (
    REPOSITORIES,
    add_note,
    fill,
    notes_of,
    prompts_of,
    scratch_world,
    table,
)
from benchmarks.quality import Prompt, Quality, quality
from lingxi_hooks.hosts import transcripts
from lingxi_hooks.memory.store import Store
from lingxi_hooks.search import rank, turn, weights
from lingxi_hooks.search.query import Query
from lingxi_hooks.search.terms import Analyzer

Note = dict[str, Any]
Weights = dict[str, dict[str, float]]
FORMS: dict[str, Callable[[Note], Note]] = {
    "bare": lambda note: note | {"examples": []},
    "few": lambda note: note | {"examples": note["examples"][:5]},
    "sentence": lambda note: note | {"examples": [], "title": "", "when_to_load": []},
    "terse": lambda note: (
        note | {"examples": [], "title": "", "when_to_load": [], "one_liner": note["title"]}
    ),
}
# Per store: its size, the share of its notes that are whole, the form of the others, and how many
# are drawn.
STORES = {
    "50 notes": (50, 1.0, "bare", 1),
    "50 notes, no examples": (50, 0.0, "bare", 1),
    "50 notes, half with examples": (50, 0.5, "bare", 1),
    "1 note": (1, 1.0, "bare", 25),
    "1 note, no examples": (1, 0.0, "bare", 25),
    "10 notes": (10, 1.0, "bare", 5),
    "10 notes, no examples": (10, 0.0, "bare", 5),
    "1,000 notes": (1000, 1.0, "bare", 1),
    "10 notes, five examples each": (10, 0.0, "few", 5),
    "10 notes of one sentence": (10, 0.0, "sentence", 5),
    "10 notes of a few words": (10, 0.0, "terse", 5),
    "2 notes of a few words": (2, 0.0, "terse", 25),
}
# Per model: the store on which its threshold is set, and the aims that it should miss least.
AIMS = {
    "with_examples": ("50 notes", Quality(0.65, 0.92, 0)),
    "without_examples": ("50 notes, no examples", Quality(0.35, 0.80, 0)),
}
_ACCEPTABLE_COUNTS = 0.2
"""An acceptable note is no mistake, but no target either."""
_REAL = "real"
_REAL_COUNTS = 0.1
"""Real prompts are many and all negative. At full weight they would only lower every score."""
_REAL_PER_SIZE = 300


@dataclass
class Trial:
    repository: str
    store: str
    prompt: Prompt
    matches: list[rank.Match]
    """Those of every reading of the prompt."""
    taught: list[rank.Match]
    """Those of the reading that holds all that the labels were based on."""


@dataclass
class Fitted:
    weights: Weights
    thresholds: dict[str, float]

    def scores(self, trial: Trial) -> list[tuple[float, rank.Match]]:
        scored = ((match.score_by(self.weights), match) for match in trial.matches)
        return sorted(scored, key=lambda pair: -pair[0])

    def given(self, scores: list[tuple[float, rank.Match]]) -> list[str]:
        good = (
            match.rule.id for score, match in scores if score >= match.threshold(self.thresholds)
        )
        return list(dict.fromkeys(good))[:3]

    def source(self) -> str:
        def literal(value: object) -> str:
            return json.dumps(value, indent=4).replace("\n    }", ",\n    }").replace("\n}", ",\n}")

        heading = '"""Written by `python -m benchmarks.fit --write`."""'
        return (
            f"{heading}\n\n"
            f"WEIGHTS = {literal(self.weights)}\n"
            f"THRESHOLDS = {literal(self.thresholds)}\n"
        )


def real_prompts(histories: Sequence[Path]) -> list[Prompt]:
    prompts = []
    for history in histories:
        if not (paths := sorted(history.glob("transcripts/*.jsonl"))):
            raise SystemExit(f"{history} has no transcripts/*.jsonl.")
        for path in paths:
            said = [one.text for one in transcripts.read(path).turns if not one.question]
            texts = list(filter(turn.request, said))
            prompts += [
                {"prompt": text, "previous": previous, "slice": _REAL, "must": [], "may": []}
                for previous, text in zip(["", *texts], texts, strict=False)
            ]
    return prompts


def trials_of(repository: str, real: Sequence[Prompt]) -> Iterator[Trial]:
    chance, sampler, analyzer = random.Random(0), random.Random(0), Analyzer()
    for store, (size, share, form, draws) in STORES.items():
        notes = notes_of(repository)
        shuffled = chance.sample(notes, len(notes))
        for draw in range(draws):
            notes = shuffled[draw * size : (draw + 1) * size]
            with scratch_world() as world:
                for note in notes:
                    add_note(world, note if chance.random() < share else FORMS[form](note))
                if size > len(shuffled):
                    others = [other for other in REPOSITORIES if other != repository]
                    fill(world, size - len(notes), others)
                index, held = Store(world.place).index, {note["id"] for note in notes}
                drawn = sampler.sample(real, min(_REAL_PER_SIZE // draws, len(real)))
                for prompt in prompts_of(repository) + drawn:
                    text = turn.request(prompt["prompt"])
                    readings = turn.readings(text, prompt.get("previous", "")) if text else []
                    queries = [
                        Query(index, analyzer, reading, "/repository") for reading in readings
                    ]
                    labels = {
                        key: [name for name in prompt[key] if name in held]
                        for key in ("must", "may")
                    }
                    found = [rank.candidates(index, query, ()) for query in queries]
                    fullest = found[readings.index(max(readings, key=len))] if found else []
                    matches = [match for own in found for match in own]
                    yield Trial(repository, store, prompt | labels, matches, fullest)


def weights_for(trials: list[Trial], without: Sequence[str] = ()) -> Weights:
    models = {}
    for model in AIMS:
        pairs = [(trial, match) for trial in trials for match in trial.taught]
        pairs = [(trial.prompt, match) for trial, match in pairs if match.model == model]
        names = [name for name in pairs[0][1].signals if name not in ("example", *without)]
        signals = np.array([[match.signals[name] for name in names] for _, match in pairs])
        labels = [match.rule.id in prompt["must"] + prompt["may"] for prompt, match in pairs]
        shares = [counts(prompt, match) for prompt, match in pairs]
        mean, spread = signals.mean(0), signals.std(0) + 1e-6
        regression = LogisticRegression(C=0.3, max_iter=1000)
        result = regression.fit((signals - mean) / spread, labels, shares)
        slopes = result.coef_[0] / spread
        values = [result.intercept_[0] - slopes @ mean, *slopes]
        models[model] = {
            name: round(float(x), 3) for name, x in zip(["bias", *names], values, strict=True)
        }
    return models


def fit(trials: list[Trial]) -> Fitted:
    fitted = Fitted(weights_for(trials), {})
    for model, (store, aims) in AIMS.items():
        scored = [(trial.prompt, fitted.scores(trial)) for trial in _in(store, trials)]
        margins = {}
        for percent in range(10, 70):
            trying = Fitted(fitted.weights, dict.fromkeys(AIMS, percent / 100))
            reached = quality((prompt, trying.given(scores)) for prompt, scores in scored)
            margins[percent / 100] = min(
                value - aim for value, aim in zip(reached, aims, strict=True)
            )
        fitted.thresholds[model] = max(margins, key=margins.__getitem__)
    return fitted


def counts(prompt: Prompt, match: rank.Match) -> float:
    if prompt["slice"] == _REAL:
        return _REAL_COUNTS
    return _ACCEPTABLE_COUNTS if match.rule.id in prompt["may"] else 1


def _in(store: str, trials: list[Trial], *, real: bool = False) -> list[Trial]:
    return [one for one in trials if one.store == store and (one.prompt["slice"] == _REAL) == real]


def folds(trials: list[Trial]) -> dict[str, Fitted]:
    """Per repository: weights and thresholds that have seen none of its prompts."""
    return {
        name: fit([trial for trial in trials if trial.repository != name]) for name in REPOSITORIES
    }


def all_trials(histories: Sequence[Path] = ()) -> list[Trial]:
    real = real_prompts(histories)
    return [trial for repository in REPOSITORIES for trial in trials_of(repository, real)]


def cross_validated(trials: list[Trial], fitted: dict[str, Fitted]) -> Quality:
    pairs = ((trial, fitted[trial.repository]) for trial in trials)
    return quality((trial.prompt, fold.given(fold.scores(trial))) for trial, fold in pairs)


def report(trials: list[Trial]) -> None:
    fitted, lines = folds(trials), []
    for store in STORES:
        on_real = cross_validated(_in(store, trials, real=True), fitted)
        lines.append([store, *cross_validated(_in(store, trials), fitted), on_real.silence])
    table(["Store", "Recall", "Precision", "Silence", "Silence on real prompts"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--histories", type=Path, nargs="+", default=[], metavar="FOLDER")
    options = parser.parse_args()
    trials = all_trials(options.histories)
    report(trials)
    if options.write:
        Path(weights.__file__).write_text(fit(trials).source(), "utf-8")


if __name__ == "__main__":
    main()
