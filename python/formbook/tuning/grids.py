"""Scoring a given list of settings."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError
from formbook.models.base import Model, as_model
from formbook.models.parameters import Value
from formbook.tables import Table
from formbook.tuning.trials import Progress, Trials
from formbook.validation.evaluator import Evaluator
from formbook.validation.folds import Fold, as_folds

Grid: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]
_MOST_CANDIDATES = 20_000_000


def sweep(
    model: Model,
    grid: Grid,
    folds: Fold | Iterable[Fold],
    metric: str = "log_loss",
    *,
    n_threads: int | None = None,
    progress: Progress | None = None,
) -> Table:
    """Score many settings of a model on the same folds.

    Args:
        model: Supplies the settings that the grid leaves out. It is not changed.
        grid: A list of values for each setting, to try every combination; or a list of
            dictionaries, to try just those.
        folds: They may come from different data sets.
        metric: See ``score``.
        n_threads: The result does not depend on it.
        progress: Called with the number of candidates that are done, and their total.

    Returns:
        A table in the grid's order, with the last setting changing fastest: the settings, and
        ``score``, the mean over the folds. That is within 1e-5 of what ``evaluate`` gives.
    """
    axes, picks = _expand(model, grid)
    count = picks.shape[1]
    trials = Trials(Evaluator(model, as_folds(folds), metric, n_threads, count), count, progress)
    encoded, shown = {}, {}
    for (name, values), pick in zip(axes.items(), picks, strict=True):
        encode = model.parameters()[name].encode
        encoded[name] = np.array([encode(value) for value in values], dtype=np.float64)[pick]
        all_numbers = all(isinstance(value, float) for value in values)
        shown[name] = np.array(values, dtype=np.float64 if all_numbers else object)[pick]
    return trials.table(shown, trials.run(encoded))


def _expand(model: Model, grid: Grid) -> tuple[dict[str, list[Value]], Array]:
    """Each setting's checked values, and a row for each setting of the value each candidate has."""
    model = as_model(model)
    if isinstance(grid, Mapping):
        given = {name: _listed(values) for name, values in grid.items()}
    else:
        names = dict.fromkeys(name for row in grid for name in row)
        defaults = model.get_params()
        given = {name: [row.get(name, defaults.get(name)) for row in grid] for name in names}
    if not given or not all(given.values()):
        raise InputError("the grid is empty; give at least one value for each setting in it")
    axes = {name: [model.check_setting(name, v) for v in values] for name, values in given.items()}
    if not isinstance(grid, Mapping):
        return axes, np.broadcast_to(np.arange(len(grid)), (len(axes), len(grid)))
    shape = [len(values) for values in axes.values()]
    if math.prod(shape) > _MOST_CANDIDATES:
        raise InputError(
            f"the grid has {math.prod(shape):,} combinations, and the limit is "
            f"{_MOST_CANDIDATES:,}; tune searches a large space with far fewer"
        )
    return axes, np.indices(shape).reshape(len(shape), -1)


def _listed(values: object) -> list[object]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
