"""Goals as Poisson counts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook.arrays import Array, Floats
from formbook.columns import refuse
from formbook.errors import InputError, whole_number
from formbook.games import Games
from formbook.models.batch import WeightedModel
from formbook.models.parameters import NOT_NEGATIVE, Interval, Search, parameter
from formbook.registry import register
from formbook.sources import GamesLike, as_games

MOST_GOALS = 250


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Poisson(WeightedModel):
    """Each side's goals are a Poisson count, with Dixon and Coles's correction for low scores.

    Side a scores at the rate ``exp(level + attack_a - defence_b)``, times ``exp(home_advantage)``
    at home. A rating is attack plus defence: the log of the ratio of goals for and against.
    """

    name: ClassVar[str] = "poisson"
    reads: ClassVar[tuple[str, ...]] = (*WeightedModel.reads, "score_a", "score_b")
    forecasts_margins: ClassVar[bool] = True
    in_log_odds: ClassVar[bool] = False

    ridge: float = parameter(
        0.1,
        "How hard attacks and defences are drawn to the average, counted in goals.",
        allowed=NOT_NEGATIVE,
        search=Search(0.02, 300, "log"),
    )
    home_advantage: float | None = parameter(
        None, "What playing at home adds to the log of a side's rate. None fits it."
    )
    rho: float | None = parameter(
        None,
        "Below 0, 0-0 and 1-1 are likelier, and 1-0 and 0-1 rarer. None fits it.",
        allowed=Interval(-0.5, 0.5),
    )

    @property
    def attack_(self) -> Floats:
        """What each competitor adds to the log of its own rate. The mean is 0."""
        return self.learned.by_competitor["attack"]

    @property
    def defence_(self) -> Floats:
        """What each takes off the log of its opponent's rate. The mean is 0."""
        return self.learned.by_competitor["defence"]

    @property
    def level_(self) -> float:
        """The log of an average side's rate, away or on neutral ground."""
        return float(self.learned.shared["level"][0])

    @property
    def rho_(self) -> float:
        """The correction that forecasts use."""
        return float(self.learned.shared["rho"][0])

    def predict_scores(self, fixtures: GamesLike) -> Floats:
        """The expected goals of a and of b, with a row for each game."""
        scoring = self._scoring(fixtures)
        return np.column_stack([scoring["rate_a"], scoring["rate_b"]])

    def predict_scorelines(self, fixtures: GamesLike, max_goals: int | None = None) -> Floats:
        """The chance of each scoreline, at ``[game, a's goals, b's goals]``.

        Args:
            fixtures: The games.
            max_goals: The most for one side. By default, enough that the rest is under 1e-9.
        """
        from scipy.stats import poisson

        scoring = self._scoring(fixtures)
        rates = np.array([scoring["rate_a"], scoring["rate_b"]])
        if max_goals is None:
            max_goals = int(poisson.isf(5e-10, rates.max(initial=1)))
        goals = np.arange(whole_number("max_goals", max_goals, 1) + 1)
        a, b = np.asarray(poisson.pmf(goals, rates[..., None]))
        chances = a[:, :, None] * b[:, None, :]
        moved = scoring["rho"] * chances[:, 1, 1]
        chances[:, :2, :2] += moved[:, None, None] * [[-1, 1], [1, -1]]
        return np.asarray(chances)

    def predict_totals(self, fixtures: GamesLike, max_goals: int | None = None) -> Floats:
        """The chance of each total, at ``[game, goals]``, added up from ``predict_scorelines``."""
        flipped = self.predict_scorelines(fixtures, max_goals)[:, ::-1]
        totals = range(1 - flipped.shape[1], flipped.shape[1])
        return np.column_stack([np.trace(flipped, total, 1, 2) for total in totals])

    def check_games(self, games: Games) -> None:
        """Every game that has a result needs both sides' goals."""
        for name, goals in (("score_a", games.score_a), ("score_b", games.score_b)):
            if goals is None:
                raise InputError("Poisson needs both sides' goals, as score_a and score_b")
            countable = (goals >= 0) & (goals <= MOST_GOALS) & (goals == np.floor(goals))
            if (wrong := games.played & ~countable).any():
                refuse(name, goals, wrong, f"is not a count of goals from 0 to {MOST_GOALS}")

    def _scoring(self, fixtures: GamesLike) -> dict[str, Floats]:
        games = as_games(fixtures, self.origin)
        self._report_strangers(games.contents.sides.recoded(self.learned.labels).labels)
        return self._details(games, scoring=True)

    def _rating_columns(self) -> dict[str, Array]:
        return super()._rating_columns() | {"attack": self.attack_, "defence": self.defence_}
