"""What the models that fit all games at once have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from formbook.arrays import Array, factorise
from formbook.errors import warn
from formbook.games import Games
from formbook.models.compiled import CompiledModel
from formbook.models.parameters import (
    NOT_NEGATIVE,
    POSITIVE,
    SHARE,
    Interval,
    Search,
    Value,
    has_seasons,
    parameter,
    time_span,
)

DECAYS = ("exponential", "power", "normal", "linear")
DECAY_HELP = "The shape of the fall in weight with age."


def _has_power_decay(games: Games, settings: Mapping[str, Value]) -> bool:
    return settings["decay"] == "power" and time_span(games) > 0


def draw_parameter() -> Any:
    """Declare Davidson's nu."""
    return parameter(
        None,
        "The chance of a draw over the geometric mean of win and loss. None fits it.",
        allowed=Interval(0, 100),
        refit=False,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class BatchModel(CompiledModel):
    """A model that solves for all its ratings at once."""

    scale: float = parameter(
        1.0,
        "Multiplies rating differences in forecasts. Below 1, forecasts are more cautious.",
        allowed=NOT_NEGATIVE,
        search=Search(0.3, 3, "log"),
        refit=False,
    )
    tolerance: float | None = parameter(
        None,
        "The largest error allowed in a rating. None gives 1e-5, and 1e-10 in a small fit.",
        allowed=POSITIVE,
    )

    @property
    def home_advantage_(self) -> float:
        """The home term that forecasts use, in the unit of the ratings."""
        return float(self.learned.shared["home_advantage"][0])

    def _report_fit(self) -> None:
        group = self.learned.by_competitor["group"]
        if group.any():
            sizes = np.bincount(group.astype(np.intp))
            warn(
                f"the competitors form {len(sizes):,} groups that never met, the largest with "
                f"{sizes.max():,} of {len(group):,}; ratings compare only within a group "
                "(see the group column)"
            )

    def _rating_columns(self) -> dict[str, Array]:
        group = self.learned.by_competitor["group"].astype(np.intp)
        place_by_size = np.argsort(np.argsort(-np.bincount(group), kind="stable"))
        return super()._rating_columns() | {"group": place_by_size[group] + 1}


@dataclass(kw_only=True, eq=False, repr=False)
class WeightedModel(BatchModel):
    """A batch model whose games are weighted by their age."""

    half_life: float | None = parameter(
        None,
        "The age at which a game has half its weight. None keeps all games at full weight.",
        unit="time",
        allowed=POSITIVE,
        search=Search(0.002, 20, "log", start=0.5, unit=time_span),
    )
    decay: str = parameter("exponential", DECAY_HELP, allowed=DECAYS)
    decay_power: float = parameter(
        2.0,
        "The exponent of the power shape. Smaller values give old games more weight.",
        allowed=Interval(0.05, 100),
        search=Search(0.3, 10, "log", when=_has_power_decay),
    )
    season_weight: float = parameter(
        1.0,
        "Each season back multiplies a game's weight by this.",
        allowed=SHARE,
        search=Search(0, 1, when=has_seasons),
    )


@dataclass(kw_only=True, eq=False, repr=False)
class RatingModel(WeightedModel):
    """One with a single rating for each competitor. Its kernel can bootstrap in lanes."""

    draw: float | None = draw_parameter()

    @property
    def draw_(self) -> float:
        """The draw parameter that forecasts use."""
        return float(self.learned.shared["draw"][0])

    @property
    def stranger_skill(self) -> float:
        """The skill of a competitor who has not been seen."""
        shift = self.skill_[0] - self.learned.by_competitor["skill"][0]
        return float(self.learned.shared["prior"][0] + shift)

    def replicate_settings(self) -> dict[str, float]:
        """The kernel's settings for a bootstrap of this fit, with the noise that it is to add."""
        settings = {name: self._fitted_number(name) for name in self.learned.settings}
        return settings | {"draw": 0.0, "prior_noise": 0.0, "game_noise": 0.0}

    def columns_that_matter(self, games: Games) -> list[Array]:
        """Those by which this fit can tell two games apart."""
        sides, settings = games.contents.sides, self.learned.settings
        given = games.contents.columns | {"time": games.clock}
        unused = {"time": settings["half_life"] is None, "season": settings["season_weight"] == 1}
        names = [name for name in self.reads if name in given and not unused.get(name)]
        plain = [factorise(given[n])[0] if given[n].dtype.hasobject else given[n] for n in names]
        covariates = [games.covariates[name] for name in self._coding().covariates]
        return [sides.a, sides.b, games.result, *plain, *covariates]
