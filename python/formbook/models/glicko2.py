"""Glickman's Glicko-2."""

from dataclasses import dataclass
from typing import ClassVar

from formbook.arrays import Array
from formbook.models.leaderboard import ELO_POINTS
from formbook.models.online import HOME_HELP, OnlineModel
from formbook.models.parameters import POSITIVE, Interval, Search, parameter
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Glicko2(OnlineModel):
    """A rating with a deviation, which games narrow and idle time widens.

    The games at one time form one rating period. ``skill_`` is in log-odds, with 0 for a newcomer.
    The steps are those of Mark Glickman's "Example of the Glicko-2 system".
    """

    name: ClassVar[str] = "glicko2"

    initial_rating: float = parameter(
        1500.0, "A newcomer's rating. It changes no forecast.", unit="rating points", refit=False
    )
    initial_deviation: float = parameter(
        350.0,
        "A newcomer's deviation.",
        unit="rating points",
        allowed=POSITIVE,
        search=Search(20, 700, "log"),
    )
    volatility: float = parameter(
        0.06,
        "How far a newcomer's skill is taken to wander in one period.",
        unit="log-odds",
        allowed=POSITIVE,
        search=Search(0.003, 0.5, "log"),
    )
    tau: float = parameter(
        0.5,
        "How freely volatilities change. 0 keeps them as they began, which is Glicko-1.",
        allowed=Interval(0, 5),
        search=Search(0, 1.5),
    )
    period: float | None = parameter(
        None,
        "The length of a period. None takes the mean gap so far between a competitor's games.",
        unit="time",
        allowed=POSITIVE,
    )
    home_advantage: float | None = parameter(None, HOME_HELP, unit="rating points")

    def _rating_columns(self) -> dict[str, Array]:
        return super()._rating_columns() | {"volatility": self.learned.by_competitor["volatility"]}

    def _display(self) -> tuple[float, float]:
        return self._fitted_number("initial_rating"), ELO_POINTS
