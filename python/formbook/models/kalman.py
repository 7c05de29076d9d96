"""formbook's own forecaster."""

from dataclasses import dataclass
from typing import ClassVar

from formbook.models.online import HOME_HELP, OnlineModel, known_margin, pace
from formbook.models.parameters import NOT_NEGATIVE, POSITIVE, SHARE, Search, has_seasons, parameter
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Kalman(OnlineModel):
    """A Kalman filter over each competitor's skill, form and skill in each context."""

    name: ClassVar[str] = "kalman"
    reads: ClassVar[tuple[str, ...]] = (*OnlineModel.reads, "margin", "context", "covariates")
    forecasts_margins: ClassVar[bool] = True

    skill_deviation: float = parameter(
        0.7,
        "The spread of lasting skill.",
        unit="log-odds",
        allowed=NOT_NEGATIVE,
        search=Search(0.1, 3, "log"),
    )
    form_deviation: float = parameter(
        0.35,
        "The spread of form.",
        unit="log-odds",
        allowed=NOT_NEGATIVE,
        search=Search(0.03, 1.5, "log"),
    )
    streak_deviation: float = parameter(
        0.15,
        "The spread of streaks.",
        unit="log-odds",
        allowed=NOT_NEGATIVE,
        search=Search(0.02, 1, "log"),
    )
    context_deviation: float = parameter(
        0.2,
        "The spread of skill in a context.",
        unit="log-odds",
        allowed=NOT_NEGATIVE,
        search=Search(0.02, 1, "log", when=lambda games, _: games.context is not None),
    )
    skill_half_life: float | None = parameter(
        None,
        "How long skill lasts.",
        unit="time",
        allowed=POSITIVE,
        search=Search(20, 10000, "log", start=200, unit=pace),
    )
    form_half_life: float | None = parameter(
        None,
        "How long form lasts.",
        unit="time",
        allowed=POSITIVE,
        search=Search(3, 500, "log", start=25, unit=pace),
    )
    streak_half_life: float | None = parameter(
        None,
        "How long a streak lasts.",
        unit="time",
        allowed=POSITIVE,
        search=Search(0.3, 30, "log", start=3, unit=pace),
    )
    season_regression: float = parameter(
        0.2,
        "The share of form that a new season takes.",
        allowed=SHARE,
        search=Search(0, 1, when=has_seasons),
    )
    margin_cap: float | None = parameter(
        None,
        "Softens each surprise in the margin.",
        unit="points",
        allowed=POSITIVE,
        search=Search(0.5, 20, "log", start=2.7, unit=known_margin),
    )
    home_advantage: float | None = parameter(None, HOME_HELP, unit="log-odds")

    def _display(self) -> tuple[float, float]:
        return 0.0, 1.0
