"""Whole-History Rating."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook.arrays import Array
from formbook.games import Games
from formbook.models.batch import BatchModel, draw_parameter
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, Search, parameter, time_span
from formbook.models.timeline import last_rows, snapshot_ends
from formbook.registry import register


def _games_in_unit_of_time(games: Games) -> float:
    """A search unit: how often the average competitor plays."""
    competitors = len(games.contents.sides.without_unused_labels().labels)
    return 2 * len(games) / competitors / (time_span(games) or np.inf)


@register
@dataclass(kw_only=True, eq=False, repr=False)
class WholeHistory(BatchModel):
    """Bradley-Terry with ratings that wander over time, all fitted at once (Coulom, 2008).

    ``history()`` gives each competitor's smoothed curve, in which later games inform earlier
    ratings. Forecasts use the latest ratings, and are more cautious where those are unsure.
    """

    name: ClassVar[str] = "whole-history"
    reads: ClassVar[tuple[str, ...]] = ("time", "weight", "home")

    drift: float | None = parameter(
        None,
        "How much a rating's variance grows in a unit of time. None gives 0.003 for each game.",
        unit="squared log-odds a unit of time",
        allowed=NOT_NEGATIVE,
        search=Search(1e-4, 3, "log", start=0.005, unit=_games_in_unit_of_time),
    )
    ridge: float = parameter(
        0.5,
        "How hard each competitor's first rating is drawn to 0.",
        allowed=POSITIVE,
        search=Search(0.02, 30, "log"),
    )
    home_advantage: float | None = parameter(
        None, "What playing at home, or with White, is worth. None fits it.", unit="log-odds"
    )
    draw: float | None = draw_parameter()

    @property
    def drift_(self) -> float:
        """The drift that the fit used."""
        return float(self.learned.shared["drift"][0])

    def _rating_columns(self) -> dict[str, Array]:
        deviation = self.learned.by_competitor["deviation"]
        return {"rating": self.skill_, "deviation": deviation} | super()._rating_columns()

    def _history(self, every: float | None) -> tuple[Array, dict[str, Array]]:
        curves, games = self._details(), self.learned.games
        codes, clock = curves["competitor"].astype(np.intp), curves["time"]
        rows = np.arange(len(codes))
        if every is not None:
            span = np.searchsorted(snapshot_ends(clock, every), rows, side="right")
            visit = span * len(self.learned.labels) + codes
            rows = np.sort(last_rows(visit))
        ticks, first = np.unique(games.clock, return_index=True)
        columns = {
            "time": games.time[first[np.searchsorted(ticks, clock)]],
            "rating": curves["skill"],
            "deviation": curves["deviation"],
        }
        return codes[rows], {name: column[rows] for name, column in columns.items()}
