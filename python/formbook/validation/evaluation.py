"""The backtest of one model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Floats
from formbook.games import Games
from formbook.models.base import Model
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold, as_folds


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
    evaluator = Evaluator(model, as_folds(folds), metric, n_threads, fits=4)
    for training in evaluator.training:
        evaluator.model.check_solvable(training)
    scores = evaluator.score({}, exact=True)
    if stop := int(scores.stops.max()):
        raise evaluator.model.failure(stop)
    return Evaluation(
        metric=metric,
        score=float(scores.mean[0]),
        scores=scores.by_fold[0],
        games=[len(test) for test in evaluator.tests],
        unseen=list(map(_count_unseen, evaluator.training, evaluator.tests)),
    )


def _count_unseen(train: Games, test: Games) -> int:
    trained = train.contents.sides
    tested = test.contents.sides.recoded(trained.labels)
    seen = np.zeros(len(tested.labels), dtype=bool)
    seen[trained.a] = seen[trained.b] = True
    return int((~(seen[tested.a] & seen[tested.b])).sum())
