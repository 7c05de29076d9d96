"""Colley's ratings."""

from dataclasses import dataclass
from typing import ClassVar

from formbook.arrays import Floats, frozen
from formbook.models.least_squares import LeastSquaresModel
from formbook.models.parameters import NOT_NEGATIVE, Search, parameter
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Colley(LeastSquaresModel):
    """A winning share, corrected for the strength of the schedule. Ratings average one half.

    With T the games played and P the pair counts, it solves ``(ridge + T - P) r = ridge / 2 +
    (wins - losses) / 2``. That is Massey's method with a win as a margin of one half.
    """

    name: ClassVar[str] = "colley"
    in_log_odds: ClassVar[bool] = False

    ridge: float = parameter(
        2.0,
        "Imaginary games, half of them won, that are added to each record.",
        unit="games",
        allowed=NOT_NEGATIVE,
        search=Search(0.1, 50, "log"),
    )

    @property
    def skill_(self) -> Floats:
        """The competitors' ratings."""
        return frozen(self.learned.by_competitor["skill"] + 0.5)

    def _outcomes(self) -> Floats:
        return self.learned.games.result - 0.5
