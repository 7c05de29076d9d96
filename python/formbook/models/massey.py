"""Massey's least-squares ratings."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook.columns import refuse
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.batch import BatchModel
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, Search, parameter, typical_margin
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Massey(BatchModel):
    """Least squares of margins on rating differences. Ratings are in points.

    It minimises the weighted squared error of ``r_a - r_b + home_advantage * home``, plus
    ``ridge`` times the sum of the squared ratings. The expected score is the sigmoid of ``slope``
    times that forecast margin.
    """

    name: ClassVar[str] = "massey"
    reads: ClassVar[tuple[str, ...]] = (*BatchModel.reads, "margin")
    forecasts_margins: ClassVar[bool] = True

    ridge: float = parameter(
        0.0,
        "How hard ratings are drawn to 0, counted in games.",
        allowed=NOT_NEGATIVE,
        search=Search(0.01, 30, "log"),
    )
    margin_cap: float | None = parameter(
        None,
        "Softens each margin to cap * tanh(margin / cap). None leaves margins as they are.",
        unit="points",
        allowed=POSITIVE,
        search=Search(0.3, 20, "log", start=4, unit=typical_margin),
    )
    home_advantage: float | None = parameter(
        None, "What playing at home is worth. None fits it.", unit="points"
    )
    slope: float | None = parameter(
        None,
        "Turns a forecast margin into log-odds. None fits it, leaving each game out in turn.",
        unit="log-odds a point",
        allowed=NOT_NEGATIVE,
    )

    @property
    def slope_(self) -> float:
        """The log-odds that forecasts give for each point of margin, with ``scale`` included."""
        return float(self.learned.shared["slope"][0])

    def check_games(self, games: Games) -> None:
        """Every game that has a result needs a margin."""
        if games.margin is None:
            raise InputError(
                "Massey needs margins or scores, and these games have results only; use "
                "BradleyTerry, or count each win as one point with margin=2 * result - 1"
            )
        if (missing := np.isnan(games.margin)).any() and (missing := missing & games.played).any():
            refuse("margin", games.margin, missing, "is missing; Massey needs every game's margin")
