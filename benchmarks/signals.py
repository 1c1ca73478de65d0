"""What each of the ranker's signals is worth: fit without it, and see what gets worse.

python -m benchmarks.signals [--histories FOLDER ...]

The measure is the fit's own loss, on the repository that it has not seen. Recall and precision
move too little with one signal to tell it from noise.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

from benchmarks import fit
from benchmarks.common import REPOSITORIES, table
from lingxi_hooks.search import weights


def losses(trials: list[fit.Trial], without: Sequence[str] = ()) -> np.ndarray:
    """By prompt, over stores of every size."""
    by_prompt: dict[str, float] = defaultdict(float)
    for repository in REPOSITORIES:
        models = fit.weights_for([one for one in trials if one.repository != repository], without)
        for trial in trials:
            if trial.repository == repository:
                by_prompt[trial.prompt["prompt"]] += _loss(trial, models)
    return np.array(list(by_prompt.values()))


def _loss(trial: fit.Trial, models: fit.Weights) -> float:
    loss = 0.0
    for match in trial.taught:
        score = match.score_by(models)
        is_wanted = match.rule.id in trial.prompt["must"] + trial.prompt["may"]
        likelihood = score if is_wanted else 1 - score
        loss -= fit.counts(trial.prompt, match) * math.log(max(likelihood, 1e-9))
    return loss


def report(trials: list[fit.Trial]) -> None:
    usual, lines = losses(trials), []
    names = {name for model in weights.WEIGHTS.values() for name in model} - {"bias"}
    for name in sorted(names):
        rise = (losses(trials, [name]) - usual) / usual.mean()
        low, high = bootstrap([rise], np.mean, confidence_level=0.9, rng=0).confidence_interval
        lines.append([name, f"{rise.mean():+.1%}", f"{low:+.1%} to {high:+.1%}"])
    table(["Without", "Loss", "90% interval, over prompts"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--histories", type=Path, nargs="+", default=[], metavar="FOLDER")
    report(fit.all_trials(parser.parse_args().histories))


if __name__ == "__main__":
    main()
