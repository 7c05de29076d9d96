"""How sure a fit is of its ratings, and of the gaps between them."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, Protocol, TypeAlias

import numpy as np

from formbook.arrays import Floats

Errors: TypeAlias = Literal["model", "sandwich"]


class Uncertainty(Protocol):
    """Standard errors, in the unit of the skills."""

    def against(self, reference: int | None) -> Floats:
        """Of each competitor's lead over the reference or, without one, over the field."""


@dataclass(frozen=True)
class Independent:
    """The uncertainty of a model that keeps a deviation for each competitor."""

    deviation: Floats

    def against(self, reference: int | None) -> Floats:
        """Of each competitor's lead over the reference or, without one, of its own skill."""
        if reference is None:
            return self.deviation
        others = np.arange(len(self.deviation)) != reference
        return np.where(others, np.hypot(self.deviation, self.deviation[reference]), 0.0)


@dataclass(frozen=True)
class Difference:
    """How far one competitor's rating is above another's."""

    estimate: float
    std_error: float

    def __repr__(self) -> str:
        return (
            f"Difference(estimate={self.estimate:.4g}, std_error={self.std_error:.4g}, "
            f"chance_better={self.chance_better:.3f})"
        )

    @property
    def chance_better(self) -> float:
        """The chance that the first is truly the better. It is not the chance of winning a game."""
        if self.std_error == 0:
            return float(np.sign(self.estimate) + 1) / 2
        return NormalDist().cdf(self.estimate / self.std_error)
