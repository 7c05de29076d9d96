"""``tune``: a search for the best settings."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from formbook.errors import ConvergenceError, InputError, some, unknown, whole_number
from formbook.models.base import Model
from formbook.tables import Table
from formbook.tuning.candidates import Candidates
from formbook.tuning.objectives import Objective, objective_of
from formbook.tuning.scoring import JournalPath
from formbook.tuning.searches import METHODS, Brief, Search
from formbook.tuning.space import Axis, Bounds, as_bounds, candidates_at
from formbook.tuning.trials import Progress, Trials, open_trials
from formbook.validation.evaluation import Metric
from formbook.workers import threads_for_task

_Model = TypeVar("_Model")

_TRIALS_FOR_EACH_SETTING = 100


@dataclass(frozen=True)
class Tuning(Generic[_Model]):
    """The outcome of ``tune``."""

    model: _Model
    """Unfitted, with the best settings. A function has them as its defaults."""
    params: dict[str, Any]
    """The best value of each setting that was searched."""
    score: float
    """The mean over the folds. It chose the settings, so it flatters them a little."""
    metric: str
    trials: Table = field(repr=False)
    """Every candidate in the order tried, with its score."""

    def __repr__(self) -> str:
        best = self.model if isinstance(self.model, Model) else self.params
        return (
            f"<Tuning: {self.metric} {self.score:.5g} after {len(self.trials):,} trials; {best!r}>"
        )


def tune(
    model: _Model,
    folds: Any = None,
    metric: Metric | None = None,
    *,
    space: Bounds | None = None,
    fixed: Mapping[str, Any] | Iterable[str] = (),
    method: str = "climb",
    budget: int | None = None,
    restarts: int | None = None,
    seed: int = 0,
    data: tuple[Any, Any] | None = None,
    maximize: bool = False,
    n_threads: int | None = None,
    journal: JournalPath = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Tuning[_Model]:
    """Find the settings with the best mean score over the folds.

    Args:
        model: A formbook model, a scikit-learn-style learner, or a function that takes the
            settings by keyword and returns a score. Its settings are the start. It is not changed.
        folds: For a model, one ``Fold`` or several, which may come from different data sets. For a
            learner, a number of folds, a splitter, or pairs of training rows and test rows.
        metric: A name, as in ``score``; ``"log_loss"`` by default. Or your own function, of the
            test games (a learner's test targets) and their forecast chances.
        space: For each setting, ``(low, high)``, ``(low, high, scale)`` or a set of choices. The
            scale is ``"linear"``, ``"log"``, ``"logit"``, ``"int"`` or ``"log_int"``. These
            replace or add to a model's default ranges.
        fixed: Settings to leave out of the search: their names, or a value for each.
        method: ``"climb"``, ``"nelder_mead"`` or ``"optuna"``.
        budget: The most candidates to try. By default, 100 for each setting in each climb.
        restarts: Further climbs, from the best of random points; 1 by default. Not for Optuna.
        seed: Chooses those points, and Optuna's.
        data: A learner's features and targets.
        maximize: Whether higher is better, for your own function or metric.
        n_threads: The result does not depend on it. A learner or a function is run this many times
            at once, and one at a time by default.
        journal: A file that keeps each finished batch. The same call then resumes from it.
        client: A ``dask.distributed.Client``, whose workers do the fitting.
        progress: Called with the number of candidates that are done, and the budget.

    Raises:
        Interrupted: On Ctrl-C. It is a ``KeyboardInterrupt`` that holds the best so far.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "optuna" and restarts:
        raise InputError("optuna has no restarts; give it a larger budget instead")
    restarts = whole_number("restarts", 1 if restarts is None else restarts, 0)
    seed = whole_number("seed", seed, 0) % 2**64
    if not isinstance(fixed, Iterable):
        raise InputError(f"fixed must be some names, or a dictionary of values, not {fixed!r}")
    space, held = as_bounds(space), [fixed] if isinstance(fixed, str) else list(fixed)
    if both := set(held) & set(space):
        raise InputError(f"{some(sorted(both))} cannot be both fixed and searched")
    objective = objective_of(
        model,
        folds,
        metric,
        data=data,
        fixed=fixed if isinstance(fixed, Mapping) else {},
        maximize=maximize,
        n_threads=threads_for_task(client, n_threads),
        fits=_TRIALS_FOR_EACH_SETTING * max(restarts, 1),
    )
    axes = objective.axes(space, held)
    if budget is None:
        budget = _default_budget(axes.values(), method, restarts)
    budget = whole_number("budget", budget, 1)

    kinds = {name: axis.kind for name, axis in axes.items()}
    with open_trials(
        objective, kinds, budget, client=client, journal=journal, progress=progress
    ) as trials:
        if given := _start_outside(axes, objective, space):
            trials.run(given)
        if left := budget - len(trials):
            brief = Brief(list(axes.values()), left, restarts, seed, objective.lanes)
            _follow(METHODS[method](brief), axes, trials, budget)
        return _conclude(trials)


def _default_budget(axes: Collection[Axis], method: str, restarts: int) -> int:
    if method == "optuna":
        return _TRIALS_FOR_EACH_SETTING * len(axes)
    in_climb = _TRIALS_FOR_EACH_SETTING * sum(not axis.n_choices for axis in axes)
    return max(in_climb * (restarts + 1), 1) * math.prod(axis.n_choices or 1 for axis in axes)


def _start_outside(
    axes: Mapping[str, Axis], objective: Objective, space: Bounds
) -> Candidates | None:
    """The model's own settings, where no axis reaches them (such as None), to be tried as well."""
    settings = objective.settings()
    given = [axis.start if name in space else settings[name] for name, axis in axes.items()]
    if given == [axis.start for axis in axes.values()]:
        return None
    return Candidates({name: axis.kind for name, axis in axes.items()}, np.array([given], float))


def _follow(search: Search, axes: Mapping[str, Axis], trials: Trials, budget: int) -> None:
    """Score what the search asks for, until it ends or the budget does."""
    with closing(search), suppress(StopIteration):
        points = next(search)
        while room := budget - len(trials):
            rows = trials.run(candidates_at(axes, points[:room]), scattered=True)
            if len(rows) < len(points):
                return
            losses = trials.objective.sign * trials.scores[rows]
            points = search.send(np.where(np.isnan(losses), np.inf, losses))


def _conclude(trials: Trials) -> Tuning[Any]:
    """Score the best again in double precision, with the start, so that it is never the worse."""
    objective, best = trials.objective, trials.best()
    if best is not None and objective.approximate:
        finalists = np.unique([0, best])
        trials.refine(finalists)
        best = trials.best(finalists)
    if best is None:
        reason = next(filter(None, trials.failures))
        raise ConvergenceError(f"no candidate could be scored. The first failed with: {reason}")
    trials.warn_of_failures()
    params = trials.candidates[[best]].rows()[0]
    score = float(trials.scores[best])
    return Tuning(objective.with_settings(params), params, score, objective.metric, trials.table())
