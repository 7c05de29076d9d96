"""``sweep``: scores for a list of settings that is known in advance."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Floats
from formbook.errors import InputError, unknown, whole_number
from formbook.tables import Table
from formbook.tuning.candidates import Candidates, coded
from formbook.tuning.objectives import Objective, objective_of
from formbook.tuning.scoring import JournalPath
from formbook.tuning.space import as_bounds, candidates_at
from formbook.tuning.trials import Progress, open_trials
from formbook.validation.evaluation import Metric
from formbook.workers import threads_for_task

Grid: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]
_MOST_CANDIDATES = 20_000_000


def sweep(
    model: Any,
    grid: Grid | None,
    folds: Any = None,
    metric: Metric | None = None,
    *,
    samples: int | None = None,
    method: str | None = None,
    seed: int = 0,
    data: tuple[Any, Any] | None = None,
    maximize: bool = False,
    n_threads: int | None = None,
    journal: JournalPath = None,
    client: Any = None,
    progress: Progress | None = None,
) -> Table:
    """Score many settings on the same folds.

    Args:
        model: A model, a learner or a function, as in ``tune``. It supplies the settings that the
            grid leaves out, and is not changed.
        grid: A list of values for each setting, to try every combination; or a list of
            dictionaries, to try just those. With ``samples``, it holds ranges like the ``space``
            of ``tune``, or is None for a model's default ranges.
        folds: As in ``tune``.
        metric: As in ``tune``.
        samples: How many candidates to draw from the ranges.
        method: How to draw them: ``"sobol"``, the default, spreads them evenly; or ``"random"``.
        seed: Chooses the samples. More samples with the same seed begin with the same ones.
        data: A learner's features and targets.
        maximize: Whether higher is better, for your own function or metric.
        n_threads: As in ``tune``. The result does not depend on it.
        journal: A file that keeps each finished batch. The same call then resumes from it.
        client: A ``dask.distributed.Client``, whose workers do the fitting.
        progress: Called with the number of distinct candidates that are done, and their total.

    Returns:
        A table in the grid's order, with the last setting changing fastest: the settings, and
        ``score``, the mean over the folds. That is within 1e-5 of what ``evaluate`` gives. If a
        candidate fails, its score is NaN and a ``failure`` column has the reason.

    Raises:
        Interrupted: On Ctrl-C. It is a ``KeyboardInterrupt`` that holds the best so far.
    """
    if method is not None and method not in _SAMPLERS:
        raise unknown("method", method, _SAMPLERS)
    if samples is None and method is not None:
        raise InputError(f"say how many {method} samples to draw, with samples=")
    listed = _listed(grid) if samples is None else []
    count = _size(listed) if samples is None else whole_number("samples", samples, 1)
    if count > _MOST_CANDIDATES:
        raise InputError(
            f"the sweep has {count:,} candidates, and the limit is {_MOST_CANDIDATES:,}; tune "
            "searches a large space with far fewer"
        )
    objective = objective_of(
        model,
        folds,
        metric,
        data=data,
        fixed={},
        maximize=maximize,
        n_threads=threads_for_task(client, n_threads),
        fits=count,
    )
    if samples is not None:
        candidates = _sampled(objective, grid, count, method, whole_number("seed", seed, 0))
    elif isinstance(listed, dict):
        candidates = _combinations(objective, listed)
    else:
        candidates = _rows(objective, listed)
    with open_trials(
        objective, candidates.kinds, count, client=client, journal=journal, progress=progress
    ) as trials:
        rows = trials.run(candidates)
    trials.warn_of_failures()
    return trials.table(rows)


def _listed(grid: object) -> dict[str, list[Any]] | list[Mapping[str, Any]]:
    if isinstance(grid, Mapping):
        return {name: _values(given) for name, given in grid.items()}
    rows: list[Any] = list(grid) if isinstance(grid, Iterable) else [grid]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("the grid must be a dictionary of lists, or a list of dictionaries")
    return rows


def _values(given: object) -> list[Any]:
    if isinstance(given, Set):
        return sorted(given, key=repr)
    is_one = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)  # type: ignore[call-overload]


def _size(grid: dict[str, list[Any]] | list[Mapping[str, Any]]) -> int:
    size = math.prod(map(len, grid.values())) if isinstance(grid, dict) else len(grid)
    if not size or not any(grid):
        raise InputError("the grid is empty; give at least one value for each setting in it")
    return size


def _combinations(objective: Objective, grid: Mapping[str, list[Any]]) -> Candidates:
    kinds, axes = _coded(objective, grid)
    mesh = np.meshgrid(*axes, indexing="ij", copy=False)
    return Candidates(kinds, np.stack(mesh, axis=-1).reshape(-1, len(axes)))


def _rows(objective: Objective, rows: list[Mapping[str, Any]]) -> Candidates:
    usual, names = objective.settings(), dict.fromkeys(name for row in rows for name in row)
    for given in {frozenset(row) for row in rows}:
        objective.check_names(given)
    kinds, columns = _coded(
        objective, {name: [row.get(name, usual.get(name)) for row in rows] for name in names}
    )
    return Candidates(kinds, np.column_stack(columns))


def _coded(objective: Objective, given: Mapping[str, list[Any]]) -> tuple[Any, list[Floats]]:
    objective.check_names(given)
    pairs = {name: coded([objective.checked(name, v) for v in given[name]]) for name in given}
    return {name: pair[0] for name, pair in pairs.items()}, [pair[1] for pair in pairs.values()]


def _sampled(
    objective: Objective, ranges: object, count: int, method: str | None, seed: int
) -> Candidates:
    space = as_bounds(ranges)
    axes = objective.axes(space, ())
    axes = {name: axes[name] for name in space or axes}
    return candidates_at(axes, _SAMPLERS[method or "sobol"](count, len(axes), seed))


def _sobol(count: int, size: int, seed: int) -> Floats:
    from scipy.stats import qmc

    # SciPy warns unless it is asked for a power of two.
    return qmc.Sobol(size, seed=seed).random_base2((count - 1).bit_length())[:count]


def _random(count: int, size: int, seed: int) -> Floats:
    return np.random.default_rng(seed).random((count, size))


_SAMPLERS: dict[str, Callable[[int, int, int], Floats]] = {"sobol": _sobol, "random": _random}
