"""Tuning by hill climbing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from formbook import _core
from formbook.arrays import Floats
from formbook.errors import whole_number
from formbook.models.base import Model, as_model
from formbook.models.parameters import Value
from formbook.tables import Table
from formbook.tuning.space import Axis, Bounds, search_space
from formbook.tuning.trials import Progress, Trials
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold, as_folds
from formbook.validation.metrics import direction

_Model = TypeVar("_Model", bound=Model)

_TRIALS_FOR_EACH_SETTING = 100


@dataclass(frozen=True)
class Tuning(Generic[_Model]):
    """The outcome of ``tune``."""

    model: _Model
    """Unfitted, with the best settings."""
    params: dict[str, Value]
    """The best value of each setting that was searched."""
    score: float
    """The mean over the folds. It chose the settings, so it flatters them a little."""
    metric: str
    trials: Table = field(repr=False)
    """Every candidate in the order tried, with its score."""


def tune(
    model: _Model,
    folds: Fold | Iterable[Fold],
    metric: str = "log_loss",
    *,
    space: Bounds | None = None,
    fixed: Mapping[str, Any] | Iterable[str] = (),
    budget: int | None = None,
    restarts: int = 1,
    seed: int = 0,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> Tuning[_Model]:
    """Find the settings with the best mean score over the folds.

    Args:
        model: Its settings are the start. It is not changed.
        folds: They may come from different data sets.
        metric: See ``score``.
        space: Bounds that replace or add to the default ones: ``(low, high)`` for a setting, or
            ``(low, high, scale)`` with the scale ``"linear"``, ``"log"`` or ``"logit"``.
        fixed: Settings to leave out of the search: their names, or a value for each.
        budget: The most candidates to try. By default, 100 for each setting in each climb.
        restarts: Further climbs, from the best of some random points.
        seed: Chooses those points.
        n_threads: The result does not depend on it.
        progress: Called with the number of candidates that are done, and the budget.
    """
    model = as_model(model)
    space, fixed = space or {}, [fixed] if isinstance(fixed, str) else fixed
    start = model.clone(**fixed) if isinstance(fixed, Mapping) else model
    restarts, seed = whole_number("restarts", restarts, 0), whole_number("seed", seed, 0)
    evaluator = Evaluator(start, as_folds(folds), metric, n_threads, _TRIALS_FOR_EACH_SETTING)
    axes = search_space(start, evaluator.training, space, fixed)
    if budget is None:
        budget = _TRIALS_FOR_EACH_SETTING * len(axes) * (restarts + 1)
    budget = whole_number("budget", budget, 1)

    trials = Trials(evaluator, budget, progress)
    if given := _start_outside(axes, start, space):
        trials.run(given)
        budget -= 1
    if budget > 0:
        origin = [axis.start_position for axis in axes.values()]
        climber = _core.Climber(origin, restarts, budget, seed % 2**64)
        while points := climber.ask():
            positions = zip(axes.items(), np.array(points).T, strict=True)
            scores = trials.run({name: axis.values_at(at) for (name, axis), at in positions})
            climber.tell((direction(metric) * scores).tolist())
    return _conclude(start, trials, evaluator, metric)


def _start_outside(axes: Mapping[str, Axis], model: Model, space: Bounds) -> dict[str, Floats]:
    """The model's own settings, where no axis reaches them (such as None), to be tried as well."""
    settings, declared = model.settings(), model.parameters()
    given = {name: axis.start if name in space else settings[name] for name, axis in axes.items()}
    if all(given[name] == axis.start for name, axis in axes.items()):
        return {}
    return {name: np.array([declared[name].encode(value)]) for name, value in given.items()}


def _conclude(model: _Model, trials: Trials, evaluator: Evaluator, metric: str) -> Tuning[_Model]:
    """Score the best again in double precision, with the start, so that it is never the worse."""
    candidates, scores = trials.candidates, trials.scores
    if np.isnan(scores).all():
        raise evaluator.model.failure(int(trials.stops.max()))
    finalists = np.unique([0, np.nanargmin(direction(metric) * scores)])
    for row in finalists:
        one = {name: values[[row]] for name, values in candidates.items()}
        scores[row] = evaluator.score(one, exact=True).mean[0]
    best = finalists[np.nanargmin(direction(metric) * scores[finalists])]
    params: dict[str, Value] = {
        name: None if np.isnan(values[best]) else float(values[best])
        for name, values in candidates.items()
    }
    return Tuning(
        model.clone(**params), params, float(scores[best]), metric, trials.table(candidates, scores)
    )
