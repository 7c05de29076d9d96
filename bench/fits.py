"""One fit of Bradley-Terry or Massey, with a ridge of 1 and no home term."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import formbook as fb
from bench.harness import OURS, Row, compare, loosest, race
from bench.peers import dense, design_matrix, hand_scipy
from bench.problems import Problem, league
from formbook.arrays import Floats

RIDGE = 1.0
WITHIN = 1e-5


def _distance_from(reference: Floats, games: Problem) -> Callable[[Floats | fb.Model], float]:
    def distance(answer: Floats | fb.Model) -> float:
        ratings = games.in_full(answer) if isinstance(answer, fb.Model) else answer
        return float(np.abs(ratings - reference).max())

    return distance


def bradley_terry(games: Problem) -> Iterator[Row]:
    error_of = _distance_from(hand_scipy.bradley_terry(games, RIDGE, 1e-8), games)
    first_tolerance = {"newton-cg": 1e-3 / len(games.a), "liblinear": 1 / len(games.a)}
    sklearn = {
        f"scikit-learn ({solver})": loosest(
            partial(design_matrix.bradley_terry, games, RIDGE, solver),
            error_of,
            WITHIN,
            first_tolerance[solver],
        )
        # newton-cg has overtaken liblinear by 2M games, and trying both on more takes very long.
        for solver in design_matrix.SOLVERS[: 1 if len(games.a) > 2e6 else None]
    }
    timings = race(sklearn)
    fastest = min(sklearn, key=lambda name: timings[name].seconds)
    contenders = {
        OURS: lambda: fb.BradleyTerry(ridge=RIDGE).fit(fb.Games(games.a, games.b, games.result)),
        fastest: sklearn[fastest],
        "hand-tuned SciPy": loosest(
            partial(hand_scipy.bradley_terry, games, RIDGE), error_of, WITHIN, 1e-3
        ),
    }
    yield from compare(f"Bradley-Terry fit, {games.name}", contenders, error_of, WITHIN)


def few_competitors() -> Iterator[Row]:
    games = league(129, 1_700_000)
    error_of = _distance_from(dense.choix_bradley_terry(games, 1e-12), games)
    evalica = partial(dense.evalica_bradley_terry, games, dense.evalica_winners(games))
    contenders = {
        OURS: lambda: fb.BradleyTerry(ridge=0).fit(fb.Games(games.a, games.b, games.result)),
        "choix, dense": loosest(partial(dense.choix_bradley_terry, games), error_of, WITHIN, 1e-2),
        "evalica": loosest(evalica, error_of, WITHIN, 1e-3),
    }
    yield from compare(f"Bradley-Terry fit, {games.name}", contenders, error_of, WITHIN)


def massey(games: Problem) -> Iterator[Row]:
    error_of = _distance_from(hand_scipy.massey(games, RIDGE, 1e-13), games)
    contenders = {
        OURS: lambda: fb.Massey(ridge=RIDGE).fit(fb.Games(games.a, games.b, margin=games.margin)),
        "SciPy lsqr": loosest(
            partial(design_matrix.massey, games, RIDGE),
            error_of,
            WITHIN,
            3e-10 if len(games.a) > 2e6 else 1e-8,
        ),
        "hand-tuned SciPy": loosest(
            partial(hand_scipy.massey, games, RIDGE), error_of, WITHIN, 1e-6
        ),
    }
    yield from compare(f"Massey fit, {games.name}", contenders, error_of, WITHIN)
