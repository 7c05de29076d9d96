"""A scikit-learn-style learner on folds of a table, as an objective."""
# ruff: noqa: D102 (the methods are described in Objective)

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from formbook.errors import InputError, need, unknown
from formbook.tuning.objectives.base import Objective
from formbook.validation.folds import Fold

_LOSSES = {
    "log_loss": "neg_log_loss",
    "brier": "neg_brier_score",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
}
"""formbook's names for what scikit-learn's scorers negate."""


class LearnerObjective(Objective):
    """A copy of the learner is fitted to each fold's training rows, and scored on its test rows."""

    def __init__(
        self,
        learner: Any,
        fixed: Mapping[str, Any],
        data: Any,
        folds: Any,
        metric: Any,
        maximize: bool,
        at_once: int,
    ) -> None:
        super().__init__(metric, maximize)
        self._learner, self._judge, self.at_once = learner, metric, at_once
        self.check_names(fixed)
        self._learner = self.with_settings(fixed)
        self._x, self._y, self._splits = _split(learner, data, folds)
        self.n_folds = len(self._splits)
        self.library = "pandas" if hasattr(self._x, "iloc") else "polars"
        if isinstance(metric, str) and metric not in _LOSSES:
            if metric not in need("sklearn.metrics", "ml").get_scorer_names():
                raise unknown("metric", metric, [*_LOSSES, "accuracy", "scikit-learn's scorers"])
            self.sign = -1

    def settings(self) -> dict[str, Any]:
        return dict(self._learner.get_params())

    def check_names(self, names: Collection[str]) -> None:
        # LightGBM's set_params takes any name, and a misspelt one would change nothing.
        for name in sorted(set(names) - set(known := self.settings())):
            problem = unknown(f"{type(self._learner).__name__} setting", name, known)
            raise InputError(f"{problem}; or give it to the learner's constructor first")

    def with_settings(self, settings: Mapping[str, Any]) -> Any:
        clone = need("sklearn.base", "ml").clone
        # A value may itself be a learner, which must not be fitted in place.
        return clone(self._learner).set_params(**clone(dict(settings), safe=False))

    def identity(self) -> dict[str, object]:
        return {
            "model": self._learner,
            "data": [self._x, self._y],
            "folds": self._splits,
            "metric": self._judge,
        }

    def score_one(self, settings: dict[str, Any], fold: int) -> Any:
        rows_of = need("sklearn.utils", "ml")._safe_indexing  # Public, despite the underscore.
        train, test = ((rows_of(self._x, at), rows_of(self._y, at)) for at in self._splits[fold])
        learner = self.with_settings(settings)
        learner.fit(*train)
        if not isinstance(self._judge, str):
            return self._judge(test[1], getattr(learner, "predict_proba", learner.predict)(test[0]))
        metrics = need("sklearn.metrics", "ml")
        if self._judge == "log_loss":  # The scorer fails where the test rows lack a class.
            chances = learner.predict_proba(test[0])
            return metrics.log_loss(test[1], chances, labels=learner.classes_)
        score = metrics.get_scorer(_LOSSES.get(self._judge, self._judge))(learner, *test)
        return -score if self._judge in _LOSSES else score


def _split(learner: Any, data: Any, folds: Any) -> tuple[Any, Any, list[Any]]:
    """The features, the targets, and the training and test rows of each fold."""
    folds = list(folds) if isinstance(folds, Iterable) else folds
    if any(isinstance(fold, Fold) for fold in (folds if isinstance(folds, list) else [folds])):
        raise InputError("folds of games need a formbook model; Stack makes one from a learner")
    if not isinstance(data, tuple | list) or len(data) != 2 or folds is None:
        raise InputError(
            "a learner needs data=(X, y), and folds: their number, a splitter such as KFold(5), "
            "or pairs of training rows and test rows"
        )
    try:
        x, y = need("sklearn.utils", "ml").indexable(*data)
        splitter = need("sklearn.model_selection", "ml").check_cv(
            folds, y, classifier=hasattr(learner, "predict_proba")
        )
        rows = np.arange(len(y))
        splits = [(rows[np.array(a)], rows[np.array(b)]) for a, b in splitter.split(x, y)]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"the data cannot be split into these folds: {error}") from error
    if not splits:
        raise InputError("there are no folds; a generator of them can be used only once")
    return x, y, splits
