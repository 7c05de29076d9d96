"""Fits and scores many candidates on many folds, one C++ call for each batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from formbook import _core
from formbook.arrays import Array, Codes, Floats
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
_MOST_BLOCKS_IN_RUN = 6
_TASKS_FOR_EACH_THREAD = 24  # In one batch: enough to balance, and few enough to report progress.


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

    def __init__(
        self, model: Model, folds: Sequence[Fold], metric: str, n_threads: int | None, fits: int
    ) -> None:
        """``fits`` is about how many candidates will come, which decides whether threads pay."""
        if not isinstance(model, CompiledModel):
            raise InputError(f"the settings of a {type(model).__name__} cannot be searched")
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

    def score(
        self,
        candidates: Candidates,
        *,
        exact: bool = False,
        on_scored: Callable[[int], None] | None = None,
    ) -> Scores:
        """Score the candidates, in double precision if ``exact``, and report how many are done."""
        shape = (_count(candidates), len(self.tests))
        scores = Scores(np.empty(shape), np.empty(shape, dtype=np.uint8))
        for rows, batch in self._batches(candidates, exact):
            scores.by_fold[rows], scores.stops[rows] = self._kernel.score(
                batch, self._metric, self._threads
            )
            if on_scored:
                on_scored(len(rows))
        return scores

    def forecast(self, candidates: Candidates, *, exact: bool = False) -> Floats:
        """Win, draw, loss and margin by candidate and played test game. NaN marks a failure."""
        forecasts = np.empty((_count(candidates), sum(map(len, self.tests)), 4))
        for rows, batch in self._batches(candidates, exact):
            forecasts[rows], stops = self._kernel.forecast(batch, self._threads)
            forecasts[rows[stops.any(axis=1)]] = np.nan
        starts = np.cumsum([0, *map(len, self.tests)])
        games = np.concatenate(
            [fold.rows + start for fold, start in zip(self.folds, starts, strict=False)]
        )
        return forecasts[:, np.argsort(games, kind="stable")]

    def _batches(self, candidates: Candidates, exact: bool) -> Iterator[tuple[Array, _core.Batch]]:
        values = np.empty((_count(candidates), len(self._names)))
        for column, name in enumerate(self._names):
            values[:, column] = candidates.get(name, self._defaults[name])
        order, run_ends = plan_runs(values, self._fit_columns)
        runs_in_batch = -(-_TASKS_FOR_EACH_THREAD * self._threads // len(self.tests))
        first = 0
        for at in range(0, len(run_ends), runs_in_batch):
            ends = run_ends[at : at + runs_in_batch]
            rows = order[first : ends[-1]]
            yield (
                rows,
                _core.Batch(self._names, values[rows], self._fit_columns, ends - first, exact),
            )
            first = int(ends[-1])


def plan_runs(values: Floats, fit_columns: int) -> tuple[Array, Codes]:
    """Put like candidates side by side, and cut them into runs. A run and a fold make a task.

    Within a run, fits start warm from one another. The plan depends on the candidates alone, which
    is why scores have the same bits at any thread count.

    Returns:
        The candidates' order, and where in that order each run ends.
    """
    order = np.lexsort(values.T[::-1])
    fits = values[order, :fit_columns].view(np.int64)  # As bits, NaN equals NaN.
    fit_ends = np.append(np.flatnonzero((fits[1:] != fits[:-1]).any(axis=1)) + 1, len(order))
    fits_in_run = _BLOCK * min(max(len(fit_ends) // (2 * _BLOCK), 1), _MOST_BLOCKS_IN_RUN)
    return order, np.union1d(fit_ends[fits_in_run - 1 :: fits_in_run], len(order)).astype(np.int32)


def _count(candidates: Candidates) -> int:
    return max(map(len, candidates.values()), default=1)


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
