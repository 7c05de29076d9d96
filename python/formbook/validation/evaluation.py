"""The backtest of one model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from formbook.arrays import Floats
from formbook.games import Games, counted_games, played_games
from formbook.models.base import Model, as_model
from formbook.models.compiled import CompiledModel
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold, as_folds
from formbook.validation.metrics import check_metric, scorable_games, score_table

Metric: TypeAlias = str | Callable[[Games, Floats], float]
"""A name; or a function of some games and their chances of a win, a draw and a loss."""


@dataclass(frozen=True)
class Evaluation:
    """How well a model forecast each fold."""

    metric: str
    score: float
    """The mean over the folds."""
    scores: Floats
    games: list[int]
    """How many games each fold scored."""
    unseen: list[int]
    """How many of those had a side that was not in the training games."""


def evaluate(
    model: Model,
    folds: Fold | Iterable[Fold],
    metric: Metric = "log_loss",
    *,
    n_threads: int | None = None,
) -> Evaluation:
    """Fit the model's settings to each fold's training games, and score its test games.

    The folds may come from different data sets. The model itself is not changed. The metric is a
    name, as in ``score``, or your own function of the test games and their ``predict_proba``.
    """
    model, folds = as_model(model), as_folds(folds)
    tests = scored_games(model, folds, metric)
    if isinstance(model, CompiledModel) and isinstance(metric, str):
        scores = _kernel_scores(model, folds, metric, n_threads)
    else:
        forecasts = (fold_forecasts(model, fold, n_threads) for fold in folds)
        scores = np.array([judge(*pair, metric) for pair in zip(tests, forecasts, strict=True)])
    return Evaluation(
        metric=name_of(metric),
        score=float(scores.mean()),
        scores=scores,
        games=[len(test) for test in tests],
        unseen=[
            _count_unseen(counted_games(f.train), t) for f, t in zip(folds, tests, strict=True)
        ],
    )


def fold_forecasts(model: Model, fold: Fold, n_threads: int | None = None) -> Floats:
    """Rows of win, draw, loss and margin for the fold's test games that have a result."""
    if fold.walk:
        return model.walk(*fold.joined(), fold.every, n_threads)
    return model.backtest(fold.train, played_games(fold.test), n_threads)


def scored_games(model: Model, folds: list[Fold], metric: Metric) -> list[Games]:
    """Each fold's test games with a result, once it is clear that the metric can judge them."""
    name = "log_loss" if callable(metric) else metric  # Which asks nothing but results.
    check_metric(model, name)
    return [scorable_games(fold.test, name) for fold in folds]


def judge(test: Games, forecasts: Floats, metric: Metric) -> float:
    """The score of rows of win, draw, loss and margin."""
    if isinstance(metric, str):
        return score_table(test, forecasts, metric)
    chances = forecasts[:, :3]
    # Lanes add up to 1 only in single precision, and other libraries' metrics check that.
    return metric(test, chances / (chances[:, :1] + chances[:, 1:2] + chances[:, 2:]))


def name_of(metric: object) -> str:
    """What to call a metric, or another function of the user's, in a result or a message."""
    named = getattr(metric, "func", metric)
    return named if isinstance(named, str) else getattr(named, "__name__", type(named).__name__)


def _kernel_scores(
    model: CompiledModel, folds: list[Fold], metric: str, n_threads: int | None
) -> Floats:
    evaluator = Evaluator(model, folds, metric, n_threads, fits=4)
    scores = evaluator.score({}, exact=True)
    if stop := int(scores.stops.max()):
        for training in evaluator.training:
            model.check_solvable(training)
        raise model.failure(stop)
    return np.asarray(scores.by_fold[0])


def _count_unseen(train: Games, test: Games) -> int:
    trained = train.contents.sides
    tested = test.contents.sides.recoded(trained.labels)
    seen = np.zeros(len(tested.labels), dtype=bool)
    seen[trained.a] = seen[trained.b] = True
    return int((~(seen[tested.a] & seen[tested.b])).sum())
