"""TrueSkill, for one against one."""

import math
from dataclasses import dataclass
from typing import ClassVar

from formbook.columns import refuse
from formbook.games import Games
from formbook.models.online import HOME_HELP, OnlineModel
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, Interval, Search, parameter
from formbook.registry import register

BETA_IN_LOG_ODDS = 1.702 / math.sqrt(2)  # As in the kernel.


@register
@dataclass(kw_only=True, eq=False, repr=False)
class TrueSkill(OnlineModel):
    """A normal belief about each skill, matched to the result after every game.

    The method is that of Herbrich, Minka and Graepel (2006), whose mu and sigma are the table's
    rating and deviation. ``skill_`` is in log-odds, with 0 for a newcomer.
    """

    name: ClassVar[str] = "trueskill"

    initial_rating: float = parameter(
        25.0, "A newcomer's rating. It changes no forecast.", unit="rating points", refit=False
    )
    initial_deviation: float = parameter(
        25 / 3,
        "A newcomer's deviation.",
        unit="rating points",
        allowed=POSITIVE,
        search=Search(0.3, 20, "log"),
    )
    beta: float = parameter(
        25 / 6,
        "The deviation of one performance from the skill.",
        unit="rating points",
        allowed=POSITIVE,
    )
    tau: float = parameter(
        25 / 300,
        "How far a skill is taken to wander before each game.",
        unit="rating points",
        allowed=NOT_NEGATIVE,
        search=Search(0.01, 2, "log"),
    )
    draw_probability: float = parameter(
        0.1,
        "The chance that two known equals draw, as the ratings' updates assume it.",
        allowed=Interval(0, 0.999),
        search=Search(0.001, 0.8, "logit"),
    )
    home_advantage: float | None = parameter(None, HOME_HELP, unit="rating points")

    def check_games(self, games: Games) -> None:
        """A draw cannot be learned from if it is held to be impossible."""
        if (
            self.draw_probability == 0
            and (drawn := (games.result % 1 > 0) & (games.weight > 0)).any()
        ):
            refuse(
                "result", games.result, drawn, "is not a win or a loss, but draw_probability is 0"
            )

    def _display(self) -> tuple[float, float]:
        points = self._fitted_number("beta") / BETA_IN_LOG_ODDS
        return self._fitted_number("initial_rating"), points
