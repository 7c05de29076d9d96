"""What passes between a search and an objective: candidates one way, and outcomes the other."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Array, Floats

Kind: TypeAlias = type[float] | type[int] | tuple[Any, ...]
"""What a setting's numbers stand for: floats, with NaN for None; integers; or places in a tuple."""


@dataclass(frozen=True)
class Candidates:
    """Settings to try, as a table of numbers with a row for each candidate."""

    kinds: Mapping[str, Kind]
    numbers: Floats

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Array | list[int]) -> "Candidates":
        return replace(self, numbers=self.numbers[rows])

    def columns(self) -> dict[str, Array]:
        """The values of each setting."""
        pairs = zip(self.kinds.items(), self.numbers.T, strict=True)
        return {name: _decoded(numbers, kind) for (name, kind), numbers in pairs}

    def rows(self) -> list[dict[str, Any]]:
        """The settings of each candidate, as plain Python values."""
        columns = (column.tolist() for column in self.columns().values())
        return [dict(zip(self.kinds, row, strict=True)) for row in zip(*columns, strict=True)]


def coded(values: Sequence[Any]) -> tuple[Kind, Floats]:
    """Numbers that stand for the values. Equal values get the same one, but 1 is not 1.0."""
    if all(value is None or (type(value) is float and not math.isnan(value)) for value in values):
        return float, np.array(values, dtype=np.float64)
    if all(type(value) is int and abs(value) < 2**53 for value in values):
        return int, np.array(values, dtype=np.float64)
    keys = [(type(v), v) if isinstance(v, str | int | float) else id(v) for v in values]
    distinct = dict(zip(keys, values, strict=True))
    place = {key: at for at, key in enumerate(distinct)}
    return tuple(distinct.values()), np.array([place[key] for key in keys], dtype=np.float64)


def _decoded(numbers: Floats, kind: Kind) -> Array:
    if isinstance(kind, tuple):
        return np.fromiter(kind, object, len(kind))[numbers.astype(np.intp)]
    if (missing := np.isnan(numbers)).any():
        return np.where(missing, np.array(None), numbers)
    return numbers.astype(kind, copy=False)


@dataclass(frozen=True)
class Batch:
    """Runs of candidates. A run and a fold make a task, whose result depends on nothing else."""

    candidates: Candidates
    run_sizes: Sequence[int]
    exact: bool
    """Whether to use double precision throughout."""


@dataclass(frozen=True)
class Outcome:
    """How some candidates did."""

    scores: Floats
    """NaN marks a failure."""
    failures: Array
    """The reason for each, or None."""

    @classmethod
    def of(cls, results: Sequence[float | str]) -> "Outcome":
        """From a score, or else a reason, for each candidate."""
        return cls(
            np.array([math.nan if isinstance(result, str) else result for result in results]),
            np.array([result if isinstance(result, str) else None for result in results], object),
        )

    @classmethod
    def over(cls, folds: Sequence["Outcome"]) -> "Outcome":
        """The mean score. A candidate that fails on any fold fails, for the first such reason."""
        by_fold = np.empty((len(folds[0].scores), len(folds)))
        np.stack([fold.scores for fold in folds], axis=1, out=by_fold)
        failures = np.full(len(by_fold), None)
        for row, fold in np.argwhere(~np.isfinite(by_fold))[::-1]:
            failures[row] = folds[fold].failures[row] or f"the score is {by_fold[row, fold]}"
            by_fold[row, fold] = np.nan
        return cls(by_fold.mean(axis=1), failures)
