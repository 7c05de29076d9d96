"""Fits and scores many candidates on many folds, one C++ call for each batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from formbook import _core
from formbook.arrays import Array, Floats, is_sorted
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.coding import Coding
from formbook.models.compiled import CompiledModel
from formbook.runtime import engine, thread_count
from formbook.validation.folds import Fold
from formbook.validation.metrics import check_metric, kernel_metric, periods, scorable_games

Candidates: TypeAlias = Mapping[str, Floats]
"""A column of encoded values for each setting that varies. The others keep the model's."""

_BLOCK = 16  # The widest lanes.
_BLOCKS_IN_RUN = 3  # All but the first start warm. More would save little, and leave cores idle.
_FEWEST_FITS_FOR_WARM_STARTS = 4 * _BLOCK
_TASKS_FOR_EACH_THREAD = 48  # In one batch.


@dataclass(frozen=True)
class Scores:
    """Results with a row for each candidate and a column for each fold."""

    by_fold: Floats
    stops: Array
    """Indices into ``STOPS``. All but 0 mark a failure."""

    @property
    def mean(self) -> Floats:
        """Each candidate's score, or NaN if it failed on any fold."""
        return np.where(self.stops.any(axis=1), np.nan, self.by_fold.mean(axis=1))


@dataclass(frozen=True)
class PreparedFold:
    """A fold as a kernel sees it."""

    training: Games
    test: Games
    """Those with a result. In a walk they are in time order."""
    rows: Array
    """Where each of them stood among the fold's test games with a result."""
    view: _core.Fold
    work: int
    """The games that one candidate is fitted to, over all its refits."""


class Evaluator:
    """A model and its folds, prepared once for any number of candidates."""

    longest_run = 512
    """It bounds a task where very many candidates share their fits."""

    def __init__(
        self, model: Model, folds: Sequence[Fold], metric: str, n_threads: int | None, fits: int
    ) -> None:
        """``fits`` is about how many candidates will come, which decides whether threads pay."""
        if not isinstance(model, CompiledModel):
            raise InputError(f"a {type(model).__name__} has no kernel to run in lanes")
        check_metric(model, metric)
        self._metric = kernel_metric(metric)
        self.model = model
        self.folds = [_prepare(model, fold, metric) for fold in folds]
        self.training = [fold.training for fold in self.folds]
        self.tests = [fold.test for fold in self.folds]

        declared = model.parameters()
        self._defaults = {
            name: declared[name].encode(value) for name, value in model.settings().items()
        }
        # A model's own settings come first: they tend to decide how hard a fit is.
        self._names = sorted(declared, key=lambda name: declared[name].refit)[::-1]
        self._fit_columns = sum(parameter.refit for parameter in declared.values())
        self._threads = thread_count(n_threads, fits * sum(fold.work for fold in self.folds))
        views = [fold.view for fold in self.folds]
        self._kernel = _core.Evaluator(engine(), model.name, views, self._threads)
        self.runs_in_batch = runs_in_batch(self._threads, len(self.folds))

    def score(self, candidates: Candidates, *, exact: bool = False) -> Scores:
        """Score the candidates, in double precision if ``exact``."""
        batch, rows = self._one_batch(candidates, exact)
        scores = self.score_batch(batch)
        return Scores(scores.by_fold[rows], scores.stops[rows])

    def forecast(self, candidates: Candidates, *, exact: bool = False) -> Floats:
        """Win, draw, loss and margin by candidate and played test game. NaN marks a failure."""
        batch, rows = self._one_batch(candidates, exact)
        forecasts, stops = self.forecast_batch(batch)
        forecasts[stops.any(axis=1)] = np.nan
        return forecasts[rows]

    def plan(self, candidates: Candidates, *, scattered: bool = False) -> list[Array]:
        """Put like candidates side by side, and cut them into runs. A run and a fold make a task.

        Within a run, fits start warm from one another, which is no help to ``scattered`` ones. The
        plan depends on the candidates alone, so scores have the same bits at any thread count.

        Returns:
            The rows of each run.
        """
        varied = [name for name in self._names if name in candidates]
        if not varied:
            return [np.zeros(1, dtype=np.intp)]
        order = np.lexsort([candidates[name] for name in reversed(varied)])
        is_new_fit = np.zeros(len(order) - 1, dtype=bool)
        for name in set(varied).intersection(self._names[: self._fit_columns]):
            bits = np.asarray(candidates[name], np.float64)[order].view(np.int64)
            is_new_fit |= bits[1:] != bits[:-1]  # As bits, NaN equals NaN.
        later_fits = np.flatnonzero(is_new_fit) + 1
        warm = not scattered and len(later_fits) + 1 >= _FEWEST_FITS_FOR_WARM_STARTS
        fits_in_run = _BLOCK * (_BLOCKS_IN_RUN if warm else 1)
        runs = np.split(order, later_fits[fits_in_run - 1 :: fits_in_run])
        longest = self.longest_run
        return [run[at : at + longest] for run in runs for at in range(0, len(run), longest)]

    def batch(self, candidates: Candidates, run_sizes: Sequence[int], exact: bool) -> _core.Batch:
        """Candidates that stand in the order of their runs, as the kernel takes them."""
        values = np.empty((sum(run_sizes), len(self._names)))
        for column, name in enumerate(self._names):
            values[:, column] = candidates.get(name, self._defaults[name])
        run_ends = np.cumsum(run_sizes, dtype=np.int32)
        return _core.Batch(self._names, values, self._fit_columns, run_ends, exact)

    def score_batch(self, batch: _core.Batch) -> Scores:
        """Run every task of the batch."""
        return Scores(*self._kernel.score(batch, self._metric, self._threads))

    def forecast_batch(self, batch: _core.Batch) -> tuple[Floats, Array]:
        """The same for forecasts, with the games in their folds' order; and the stops."""
        forecasts, stops = self._kernel.forecast(batch, self._threads)
        starts = np.cumsum([0, *map(len, self.tests)])
        games = np.concatenate(
            [fold.rows + start for fold, start in zip(self.folds, starts, strict=False)]
        )
        return forecasts if is_sorted(games) else forecasts[:, np.argsort(games)], stops

    def _one_batch(self, candidates: Candidates, exact: bool) -> tuple[_core.Batch, Array]:
        """All the runs, and where each candidate stands in them."""
        runs = self.plan(candidates)
        order = np.concatenate(runs)
        ordered = {name: np.asarray(values)[order] for name, values in candidates.items()}
        return self.batch(ordered, list(map(len, runs)), exact), np.argsort(order)


def runs_in_batch(threads: int, folds: int) -> int:
    """Enough to keep every thread busy, and few enough to report progress and lose little."""
    return -(-_TASKS_FOR_EACH_THREAD * threads // folds)


def _prepare(model: CompiledModel, fold: Fold, metric: str) -> PreparedFold:
    test = scorable_games(fold.test, metric)
    history = training = model.training_games(fold.train)
    known, refits, rows = None, 1, np.arange(len(test))
    if fold.walk:
        walk = model.plan_walk(*fold.joined(), fold.every)
        history, test, known, rows = (
            walk.history,
            walk.test,
            walk.known,
            walk.rows - len(fold.train),
        )
        refits = 1 if model.online else len(np.unique(known))
    coding, history_view = Coding.of(history, (*model.reads, "margin"))
    view = _core.Fold(
        history_view, coding.view(test)[1], known=known, periods=periods(test, metric)
    )
    return PreparedFold(training, test, rows, view, len(history) * refits)
