"""A sweep and a tuning on six folds of the chess games. Peers get a process for each core."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from joblib import Parallel, delayed

import formbook as fb
from bench.harness import OURS, Row, compare, loosest
from bench.peers import design_matrix, hand_scipy, plain_numpy
from bench.problems import Problem, chess
from formbook.arrays import Floats
from formbook.runtime import thread_count
from formbook.tuning.space import search_space
from formbook.validation.evaluator import Evaluator

HALF_LIVES, RIDGES = np.geomspace(6, 200, 12), np.geomspace(0.3, 10, 8)
WITHIN = 1e-4


def _our_folds(games: Problem, home: int | None = None) -> list[fb.Fold]:
    ours = fb.Games(games.a, games.b, games.result, time=games.time, home=home)
    return fb.rolling_folds(ours, 6, 5)


def _lane_ratings(games: Problem) -> Floats:
    """The ratings behind a sweep's scores, read as everyone's lead over a stranger."""
    probes = fb.Games(np.arange(games.size), np.full(games.size, games.size), 1)
    folds = [fb.Fold(fold.train, probes) for fold in _our_folds(games)]
    half_life, ridge = (axis.ravel() for axis in np.meshgrid(HALF_LIVES, RIDGES, indexing="ij"))
    evaluator = Evaluator(fb.BradleyTerry(), folds, "log_loss", None, len(ridge))
    leads = evaluator.forecast({"half_life": half_life, "ridge": ridge})[:, :, 3]
    return leads.reshape(len(ridge), len(folds), -1).swapaxes(0, 1)


def sweep() -> Iterator[Row]:
    games, parallel = chess(), Parallel(thread_count())

    def peer(
        sweep_fold: Callable[..., tuple[Floats, Floats]], tolerance: float
    ) -> list[tuple[Floats, Floats]]:
        folds = games.folds(6, 5)
        return parallel(delayed(sweep_fold)(*fold, HALF_LIVES, RIDGES, tolerance) for fold in folds)

    ratings, scores = map(np.array, zip(*peer(hand_scipy.sweep_fold, 1e-8), strict=True))

    def error_of(answer: object) -> float:
        if isinstance(answer, list):
            return float(np.abs([fold[0] for fold in answer] - ratings).max())
        score_error = np.abs(answer["score"].to_numpy() - scores.mean(axis=0)).max()
        return float(max(score_error, np.abs(_lane_ratings(games) - ratings).max()))

    grid = {"half_life": HALF_LIVES, "ridge": RIDGES}
    contenders = {
        OURS: lambda: fb.sweep(fb.BradleyTerry(), grid, _our_folds(games)),
        "scikit-learn (newton-cg)": loosest(
            partial(peer, design_matrix.sweep_fold), error_of, WITHIN, 3e-9
        ),
        "hand-tuned SciPy": loosest(partial(peer, hand_scipy.sweep_fold), error_of, WITHIN, 3e-3),
    }
    yield from compare(
        "Sweep: Bradley-Terry, 96 settings x 6 folds, chess", contenders, error_of, WITHIN
    )


def tune() -> Iterator[Row]:
    games = chess()

    def ours() -> float:
        return fb.tune(fb.Ferreira(), _our_folds(games, home=1), "period_rmse").score

    best = ours()
    axes = search_space(fb.Ferreira(), [fold.train for fold in _our_folds(games, home=1)], {}, ())
    with Parallel(thread_count()) as parallel:
        contenders = {
            OURS: ours,
            "NumPy iteration and hill climb": lambda: plain_numpy.climb(
                parallel, games.folds(6, 5), axes, best + WITHIN
            ),
        }
        yield from compare(
            "Tune: Ferreira, 7 settings x 6 folds, chess",
            contenders,
            lambda score: score - best,
            WITHIN,
        )
