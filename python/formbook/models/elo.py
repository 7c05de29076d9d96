"""Elo's rating."""

from dataclasses import dataclass
from typing import ClassVar

from formbook.models.leaderboard import ELO_POINTS
from formbook.models.online import HOME_HELP, OnlineModel, known_margin
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, SHARE, Search, has_seasons, parameter
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Elo(OnlineModel):
    """After each game, ``k`` times the surprise passes from one rating to the other.

    A lead of 400 points is odds of ten to one. ``skill_`` is in log-odds, with 0 for a newcomer.
    """

    name: ClassVar[str] = "elo"
    reads: ClassVar[tuple[str, ...]] = (*OnlineModel.reads, "margin")
    has_deviation: ClassVar[bool] = False

    k: float = parameter(
        32.0,
        "The most that one game of ordinary weight and margin can move a rating.",
        unit="rating points",
        allowed=NOT_NEGATIVE,
        search=Search(1, 200, "log"),
    )
    initial_rating: float = parameter(
        1500.0, "A newcomer's rating. It changes no forecast.", unit="rating points", refit=False
    )
    home_advantage: float | None = parameter(None, HOME_HELP, unit="rating points")
    margin_cap: float | None = parameter(
        None,
        "Makes steps grow with tanh(margin / cap). None takes no notice of margins.",
        unit="points",
        allowed=POSITIVE,
        search=Search(0.1, 20, "log", start=2, unit=known_margin),
    )
    season_regression: float = parameter(
        0.0,
        "The share of the way back to the initial rating that each new season takes everyone.",
        allowed=SHARE,
        search=Search(0, 0.8, when=has_seasons),
    )

    def _display(self) -> tuple[float, float]:
        return self._fitted_number("initial_rating"), ELO_POINTS
