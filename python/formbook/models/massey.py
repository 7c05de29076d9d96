"""Massey's least-squares ratings."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from formbook.arrays import Array, Floats
from formbook.columns import refuse
from formbook.errors import InputError
from formbook.games import Games, from_contents
from formbook.models.least_squares import LeastSquaresModel, slope_parameter
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, Search, parameter, typical_margin
from formbook.registry import register
from formbook.sources import GamesLike, as_games


def _for_each_point(games: Games) -> float:
    """A search unit: one over the typical margin."""
    return 1 / (typical_margin(games) or np.inf)


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Massey(LeastSquaresModel):
    """Least squares of margins on rating differences. Ratings are in points.

    It minimises the weighted squared error of ``r_a - r_b + home_advantage * home`` and any
    covariates' terms, plus ``ridge`` times the sum of the squared ratings. The expected score is
    the sigmoid of ``slope`` times that forecast margin.

    Given both scores, a rating splits into offence and defence: a's points against b are
    ``offence_a - defence_b``.
    """

    name: ClassVar[str] = "massey"
    reads: ClassVar[tuple[str, ...]] = (*LeastSquaresModel.reads, "margin")
    forecasts_margins: ClassVar[bool] = True
    in_log_odds: ClassVar[bool] = False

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
    slope: float | None = slope_parameter(
        Search(0.2, 12, "log", start=2.5, unit=_for_each_point, replaces="scale")
    )

    @property
    def offence_(self) -> Floats:
        """The points that each competitor would score against a defence of 0."""
        return (self.skill_ + self._shares_of_total()[:-1]) / 2

    @property
    def defence_(self) -> Floats:
        """The points that each takes off an opponent's offence. The two add up to its rating."""
        return self.skill_ - self.offence_

    def predict_scores(self, fixtures: GamesLike) -> Floats:
        """The expected points of a and of b, with a row for each game."""
        share, fixtures = self._shares_of_total(), as_games(fixtures, self.origin)
        sides = fixtures.contents.sides.recoded(self.learned.labels)
        total = share.take(sides.a, mode="clip") + share.take(sides.b, mode="clip")
        margin = self.predict_margin(fixtures)
        return np.column_stack([total + margin, total - margin]) / 2

    def check_games(self, games: Games) -> None:
        """Every game that has a result needs a margin."""
        if games.margin is None:
            raise InputError(
                "Massey needs margins or scores, and these games have results only; use "
                "BradleyTerry, or Colley for least squares on wins"
            )
        if (missing := np.isnan(games.margin)).any() and (missing := missing & games.played).any():
            refuse("margin", games.margin, missing, "is missing; Massey needs every game's margin")

    def _outcomes(self) -> Floats:
        margin, cap = np.asarray(self.learned.games.margin), self._fitted_number("margin_cap")
        return margin if np.isnan(cap) else cap * np.tanh(margin / cap)

    def _rating_columns(self) -> dict[str, Array]:
        split = {"offence": self.offence_, "defence": self.defence_} if self._has_scores() else {}
        return super()._rating_columns() | split

    def _has_scores(self) -> bool:
        scores = self.learned.games.score_a
        return scores is not None and not np.isnan(scores).all()

    def _shares_of_total(self) -> Floats:
        """What each competitor adds to the two sides' total, and last what a stranger adds."""
        if not self._has_scores():
            raise InputError("offence and defence need both scores, and these games have margins")
        return self.learned.remember("shares of total", self._fit_totals)

    def _fit_totals(self) -> Floats:
        """Least squares on both scores falls apart into one on margins and this one on totals."""
        games = self.learned.games
        total = np.asarray(games.score_a) + np.asarray(games.score_b)
        columns = games.contents.columns | {"margin": total}
        as_margins = from_contents(replace(games.contents, columns=columns))
        shares = self._details(as_margins, totals=1)["shares"]
        if len(shares) == 0:
            raise self.failure(1)
        return np.append(shares, shares.mean())
