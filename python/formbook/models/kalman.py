"""formbook's own forecaster."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from formbook.arrays import Array, Floats
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.online import HOME_HELP, OnlineModel, compact, known_margin, pace
from formbook.models.parameters import (
    NOT_NEGATIVE,
    POSITIVE,
    SHARE,
    Interval,
    Search,
    Value,
    has_home,
    has_seasons,
    parameter,
)
from formbook.registry import register
from formbook.sources import GamesLike


def _has_contexts(games: Games, _settings: Mapping[str, Value]) -> bool:
    return games.context is not None


def _has_margins(games: Games, _settings: Mapping[str, Value]) -> bool:
    return known_margin(games) > 0


def _deviation(default: float, of_what: str, search: Search, most: float = 10) -> Any:
    help = f"The standard deviation of {of_what}."
    return parameter(default, help, unit="log-odds", allowed=Interval(0, most), search=search)


def _half_life(part: str, paces: float, least: float, most: float) -> Any:
    return parameter(
        None,
        f"The time in which {part} fades by half. None is {paces:g} of a competitor's usual gaps.",
        unit="time",
        allowed=POSITIVE,
        search=Search(least, most, "log", start=paces, unit=pace),
    )


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Kalman(OnlineModel):
    """A Kalman filter over each competitor's skill, form, streak and skill in each context.

    It learns from margins where games have them, and from bare results where not. As the games go
    by it also learns the effects of home, rest, experience and any covariates, and calibrates its
    own chances of a win and a draw. Ratings are in log-odds.
    """

    name: ClassVar[str] = "kalman"
    reads: ClassVar[tuple[str, ...]] = (*OnlineModel.reads, "margin", "context", "covariates")
    forecasts_margins: ClassVar[bool] = True

    skill_deviation: float = _deviation(0.9, "lasting skill", Search(0.1, 3, "log"))
    skill_half_life: float | None = _half_life("skill", 500, 30, 20_000)
    form_deviation: float = _deviation(0.5, "form", Search(0.05, 1.5, "log"))
    form_half_life: float | None = _half_life("form", 200, 5, 5000)
    streak_deviation: float = _deviation(0.15, "a streak", Search(0, 0.6))
    streak_half_life: float | None = _half_life("a streak", 2, 0.2, 40)
    context_deviation: float = _deviation(
        0.35, "skill in one context", Search(0, 0.8, when=_has_contexts)
    )
    home_deviation: float = _deviation(
        0.09, "a competitor's own home advantage", Search(0, 0.25, when=has_home), most=1
    )
    game_deviation: float = _deviation(0.025, "the change in form after a game", Search(0, 0.2))
    season_regression: float = parameter(
        0.35,
        "The share of form that each new season replaces.",
        allowed=SHARE,
        search=Search(0, 1, when=has_seasons),
    )
    newcomer: float = parameter(
        0.0,
        "The skill that a newcomer is taken to have. All skills drift towards 0.",
        unit="log-odds",
        search=Search(-6, 2),
    )
    growth: float = parameter(
        0.0,
        "What a first game adds to skill. The 21st adds half as much.",
        unit="log-odds",
        search=Search(-0.025, 0.1),
    )
    maturing: float = parameter(
        0.0,
        "What a veteran's skill gains in each usual gap between games, beside a newcomer's.",
        unit="log-odds",
        search=Search(-0.03, 0.06),
    )
    spillover: float = parameter(
        1.25,
        "How much of a change in skill is shared out among a competitor's last 8 opponents.",
        allowed=Interval(0, 4),
        search=Search(0, 4),
    )
    opponent_pull: float = parameter(
        0.05,
        "How hard a game draws a novice towards the opponent's strength, whatever its result.",
        allowed=NOT_NEGATIVE,
        search=Search(0, 0.4),
    )
    margin_cap: float | None = parameter(
        None,
        "Softens each margin to cap * tanh(margin / cap). None is 3 times the usual margin.",
        unit="points",
        allowed=POSITIVE,
        search=Search(0.5, 30, "log", start=3, unit=known_margin),
    )
    win_bonus: float = parameter(
        0.3,
        "What the surprise in a result adds to a margin.",
        unit="log-odds",
        allowed=NOT_NEGATIVE,
        search=Search(0, 4, when=_has_margins),
    )
    home_advantage: float | None = parameter(None, HOME_HELP, unit="log-odds")

    def predict_margin(self, fixtures: GamesLike) -> Floats:
        """Side a's expected points minus side b's. Some training games must have had margins."""
        if not self.learned.shared["margin_size"][1]:
            raise InputError("these training games have no margins or scores to forecast one from")
        return super().predict_margin(fixtures)

    def training_games(self, games: Games) -> Games:
        """The state names past opponents by their codes, so no code may be dropped after a fit."""
        return compact(super().training_games(games))

    def _records_of(self, rows: Array) -> dict[str, Floats]:
        """Past opponents matter only to learning, and their codes may not be among these."""
        records = super()._records_of(rows)
        return records | {"opponents": np.zeros_like(records["opponents"])}

    def _display(self) -> tuple[float, float]:
        return 0.0, 1.0
