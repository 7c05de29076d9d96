"""A formbook model on folds of games, as an objective."""
# ruff: noqa: D102 (the methods are described in Objective)

import threading
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from formbook.arrays import Array, Floats
from formbook.errors import unknown
from formbook.games import counted_games
from formbook.models.base import Model
from formbook.models.compiled import STOPS
from formbook.runtime import thread_count
from formbook.tuning.candidates import Batch, Candidates, Outcome
from formbook.tuning.objectives.base import Objective, attempt
from formbook.tuning.space import Axis, Bounds, search_space
from formbook.validation.evaluation import Metric, fold_forecasts, judge, scored_games
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold

_REASONS = np.array([None, *STOPS[1:]], dtype=object)
_MOST_FORECASTS = 4_000_000  # Held at once for a metric in Python. Each takes 32 bytes.


class ModelObjective(Objective):
    """Any model. Each candidate is fitted on its own."""

    def __init__(
        self, model: Model, folds: list[Fold], metric: Metric, maximize: bool, n_threads: int | None
    ) -> None:
        self._tests = scored_games(model, folds, metric)
        super().__init__(metric, maximize)
        thread_count(n_threads, work=0)  # A wrong value would otherwise fail each candidate.
        self._model, self._folds, self._judge, self._n_threads = model, folds, metric, n_threads
        self.n_folds = len(folds)
        self.library = folds[0].train.contents.origin.library

    def settings(self) -> dict[str, Any]:
        return self._model.settings()

    def check_names(self, names: Collection[str]) -> None:
        for name in sorted(set(names) - set(declared := self._model.parameters())):
            raise unknown(f"{type(self._model).__name__} setting", name, declared)

    def checked(self, name: str, value: Any) -> Any:
        return self._model.check_setting(name, value)

    def axes(self, space: Bounds, fixed: Collection[str]) -> dict[str, Axis]:
        training = [counted_games(fold.train) for fold in self._folds]
        return search_space(self._model, training, space, fixed)

    def with_settings(self, settings: Mapping[str, Any]) -> Model:
        return self._model.clone(**settings)

    def identity(self) -> dict[str, object]:
        return {"model": self._model, "games or folds": self._folds, "metric": self._judge}

    def score_one(self, settings: dict[str, Any], fold: int) -> Any:
        forecasts = fold_forecasts(self.with_settings(settings), self._folds[fold], self._n_threads)
        return judge(self._tests[fold], forecasts, self._judge)


class KernelObjective(ModelObjective):
    """A model with a kernel. Candidates are fitted in lanes, and threads share out the tasks."""

    approximate: ClassVar[bool] = True
    lanes: ClassVar[int] = 16

    def __init__(
        self,
        model: Model,
        folds: list[Fold],
        metric: Metric,
        maximize: bool,
        n_threads: int | None,
        fits: int,
    ) -> None:
        super().__init__(model, folds, metric, maximize, n_threads)
        self._fits = fits
        self._evaluator = self._prepare(folds)
        self.runs_in_batch = self._evaluator.runs_in_batch
        if not isinstance(metric, str):
            in_run = self._evaluator.longest_run * sum(map(len, self._tests))
            self.runs_in_batch = max(1, min(self.runs_in_batch, _MOST_FORECASTS // in_run))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_evaluator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """On a worker, each fold is prepared when it is first needed, once for all threads."""
        vars(self).update(state)
        self._prepared: dict[int, Evaluator] = {}
        self._preparing = threading.Lock()

    def axes(self, space: Bounds, fixed: Collection[str]) -> dict[str, Axis]:
        return search_space(self._model, self._evaluator.training, space, fixed)

    def plan(self, candidates: Candidates, *, scattered: bool = False) -> list[Array]:
        return self._evaluator.plan(self._encoded(candidates), scattered=scattered)

    def score(self, batch: Batch) -> list[Outcome]:
        return self._score_with(self._evaluator, range(self.n_folds), batch)

    def score_fold(self, batch: Batch, fold: int) -> Outcome:
        with self._preparing:
            if fold not in self._prepared:
                self._prepared[fold] = self._prepare([self._folds[fold]])
        return self._score_with(self._prepared[fold], range(fold, fold + 1), batch)[0]

    def _prepare(self, folds: list[Fold]) -> Evaluator:
        metric = self._judge if isinstance(self._judge, str) else "log_loss"
        return Evaluator(self._model, folds, metric, self._n_threads, self._fits)

    def _score_with(self, evaluator: Evaluator, folds: range, batch: Batch) -> list[Outcome]:
        runs = evaluator.batch(self._encoded(batch.candidates), batch.run_sizes, batch.exact)
        if isinstance(self._judge, str):
            scores = evaluator.score_batch(runs)
            by_fold = np.where(scores.stops, np.nan, scores.by_fold)
            return list(map(Outcome, by_fold.T, _REASONS[scores.stops].T))
        forecasts, stops = evaluator.forecast_batch(runs)
        edges = np.cumsum([0, *map(len, evaluator.tests)])
        return [
            self._judged(fold, forecasts[:, first:last], fold_stops)
            for fold, (first, last), fold_stops in zip(folds, pairwise(edges), stops.T, strict=True)
        ]

    def _judged(self, fold: int, forecasts: Floats, stops: Array) -> Outcome:
        return Outcome.of(
            [
                _REASONS[stop] or attempt(judge, self._tests[fold], rows, self._judge)
                for rows, stop in zip(forecasts, stops, strict=True)
            ]
        )

    def _encoded(self, candidates: Candidates) -> dict[str, Floats]:
        encoded = dict(zip(candidates.kinds, candidates.numbers.T, strict=True))
        for name, kind in candidates.kinds.items():
            if isinstance(kind, tuple):
                codes = np.array(list(map(self._model.parameters()[name].encode, kind)), float)
                encoded[name] = codes[encoded[name].astype(np.intp)]
        return encoded
