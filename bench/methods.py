"""Compares the search methods by score against time: ``python -m bench.methods``.

Scores are on the tuning folds, which is what a search tries to lower. Each is a median over seeds.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import formbook as fb
from bench import protocols
from bench.harness import machine, print_table

PROBLEMS = {"chess": fb.Ferreira, "ncaa": fb.Massey, "nba": fb.Kalman}
SHARES_OF_THE_TIME = (1 / 16, 1 / 4, 1)

Curve = list[tuple[float, int, float]]
"""Seconds, candidates tried, and the best score by then."""


@dataclass(frozen=True)
class Problem:
    """A model to tune, and the seconds that a method may take."""

    model: fb.Model
    folds: list[fb.Fold]
    metric: str
    seconds: float


def searched(method: str, problem: Problem, seed: int) -> Curve:
    """``tune`` with its defaults, cut off when the time is up."""
    start, moments = time.perf_counter(), []

    def note(done: int, _most: int) -> None:
        moments.append((time.perf_counter() - start, done))
        if moments[-1][0] > problem.seconds:
            raise KeyboardInterrupt

    call = problem.model, problem.folds, problem.metric
    try:
        trials = fb.tune(*call, method=method, seed=seed, progress=note).trials
    except fb.Interrupted as stopped:
        trials = stopped.trials
    best = np.fmin.accumulate(trials["score"].to_numpy())
    return [(seconds, done, best[done - 1]) for seconds, done in moments]


def sampled(method: str, problem: Problem, seed: int) -> Curve:
    """Ever larger sweeps, each timed on its own."""
    sweep = partial(fb.sweep, problem.model, None, problem.folds, problem.metric, method=method)
    curve: Curve = []
    samples = 32
    while not curve or 2 * curve[-1][0] < problem.seconds:
        start = time.perf_counter()
        best = np.nanmin(sweep(samples=samples, seed=seed)["score"].to_numpy())
        curve.append((time.perf_counter() - start, samples, best))
        samples *= 2
    return curve


METHODS: dict[str, Callable[[str, Problem, int], Curve]] = {
    "climb": searched,
    "nelder_mead": searched,
    "optuna": searched,
    "sobol": sampled,
    "random": sampled,
}


def _by(curve: Curve, seconds: float) -> tuple[float, int, float]:
    return max((point for point in curve if point[0] <= seconds), default=(0, 0, np.inf))


def rows(seconds: float, seeds: int) -> Iterator[Sequence[str]]:
    for name, model in PROBLEMS.items():
        protocol = protocols.PROTOCOLS[name]()
        folds = protocol.online_tuning if model.online else protocol.batch_tuning
        problem = Problem(model(), folds, protocol.metric, seconds)
        untuned = fb.evaluate(model(), folds, protocol.metric).score
        label = f"{name}, `{model.__name__}`, from {untuned:.5f}"
        for method, trace in METHODS.items():
            curves = [trace(method, problem, seed) for seed in range(seeds)]
            marks = [
                np.median([_by(curve, share * seconds) for curve in curves], axis=0)
                for share in SHARES_OF_THE_TIME
            ]
            scores = [f"{score:.5f}" if np.isfinite(score) else "-" for *_, score in marks]
            yield [label, f"`{method}`", *scores, f"{marks[-1][1]:,.0f} in {marks[-1][0]:.1f} s"]
            label = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for each search")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fb.FormbookWarning)
    for library in ("optuna", "scipy.optimize", "scipy.stats"):  # Imports are not part of it.
        __import__(library)
    print(machine(), end="\n\n")
    marks = [f"by {share * arguments.seconds:g} s" for share in SHARES_OF_THE_TIME]
    print_table(
        ["problem", "method", *marks, "candidates"], rows(arguments.seconds, arguments.seeds)
    )


if __name__ == "__main__":
    main()
