"""What a search needs from the thing that it tunes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError
from formbook.tables import Library
from formbook.tuning.candidates import Batch, Candidates, Outcome
from formbook.tuning.space import Axis, Bounds, given_axis
from formbook.validation.evaluation import name_of
from formbook.validation.metrics import direction


class Objective(ABC):
    """Something with settings, and a score for them on each fold.

    The defaults suit Python code that scores one candidate at a time.
    """

    approximate: ClassVar[bool] = False
    """Whether a batch that is ``exact`` gets more precise scores."""
    lanes: ClassVar[int] = 4
    """How many candidates a search should offer at once, where it has the choice."""

    n_folds: int = 1
    runs_in_batch: int = 1
    at_once: int = 1
    """How many tasks Python threads run side by side."""
    library: Library = "polars"

    def __init__(self, metric: object, maximize: bool) -> None:
        self.metric = name_of(metric)
        self.sign = direction(metric) if isinstance(metric, str) else -1 if maximize else 1
        """It turns a score into a loss."""
        if maximize and isinstance(metric, str):
            raise InputError(f"maximize is for your own function or metric, not for {metric}")

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The values that a candidate has unless it says otherwise."""

    @abstractmethod
    def check_names(self, names: Collection[str]) -> None:
        """Raise ``InputError`` unless a candidate can consist of these settings."""

    @abstractmethod
    def with_settings(self, settings: Mapping[str, Any]) -> Any:
        """A copy of what is being tuned."""

    @abstractmethod
    def identity(self) -> dict[str, object]:
        """Everything besides the candidate that a score depends on, by name."""

    @abstractmethod
    def score_one(self, settings: dict[str, Any], fold: int) -> Any:
        """One candidate's score on one fold."""

    def checked(self, name: str, value: Any) -> Any:
        """A value for a setting, in its plainest form."""
        return value.item() if isinstance(value, np.generic) else value

    def axes(self, space: Bounds, fixed: Collection[str]) -> dict[str, Axis]:
        """The box to search."""
        if not space:
            raise InputError("say what to search with space=, such as {'depth': (2, 9, 'int')}")
        self.check_names({*space, *fixed})
        start = self.settings()
        return {name: given_axis(name, space[name], start.get(name)) for name in space}

    def plan(self, candidates: Candidates, *, scattered: bool = False) -> list[Array]:
        """The rows of each run. ``scattered`` candidates are too far apart to help one another."""
        return list(np.arange(len(candidates))[:, None])

    def score(self, batch: Batch) -> list[Outcome]:
        """The outcome on each fold."""
        return [self.score_fold(batch, fold) for fold in range(self.n_folds)]

    def score_fold(self, batch: Batch, fold: int) -> Outcome:
        """The outcome on one fold. Several threads may call it at once."""
        return Outcome.of([attempt(self.score_one, row, fold) for row in batch.candidates.rows()])


def attempt(score: Any, *arguments: object) -> float | str:
    """Call the user's code for a score, or for the reason why there is none."""
    try:
        result = score(*arguments)
        return float(result) if _is_number(result) else f"the score is {result!r:.80}, not a number"
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _is_number(value: object) -> bool:
    return isinstance(value, Real) or getattr(value, "shape", None) == ()
