"""The backtest of one model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Floats
from formbook.games import Games, counted_games, played_games
from formbook.models.base import Model, as_model
from formbook.models.compiled import CompiledModel
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold, as_folds
from formbook.validation.metrics import check_metric, scorable_games, score_table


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
    metric: str = "log_loss",
    *,
    n_threads: int | None = None,
) -> Evaluation:
    """Fit the model's settings to each fold's training games, and score its test games.

    The folds may come from different data sets. The model itself is not changed.
    """
    model, folds = as_model(model), as_folds(folds)
    check_metric(model, metric)
    tests = [scorable_games(fold.test, metric) for fold in folds]
    if isinstance(model, CompiledModel):
        scores = _kernel_scores(model, folds, metric, n_threads)
    else:
        forecasts = (fold_forecasts(model, fold, n_threads) for fold in folds)
        scores = np.array(
            [score_table(*pair, metric) for pair in zip(tests, forecasts, strict=True)]
        )
    return Evaluation(
        metric=metric,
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
