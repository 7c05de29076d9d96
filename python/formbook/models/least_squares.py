"""What Massey's and Colley's methods have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from formbook.arrays import Floats
from formbook.models.parameters import NOT_NEGATIVE, Search, parameter
from formbook.models.regression import RegressionModel


def slope_parameter(search: Search | None = None) -> Any:
    """Declare the slope of the link."""
    return parameter(
        None,
        "Turns a forecast margin into log-odds. None fits it, leaving each game out in turn.",
        unit="log-odds a point",
        allowed=NOT_NEGATIVE,
        search=search,
        refit=False,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class LeastSquaresModel(RegressionModel):
    """Least squares on rating differences, with a logistic link to the expected score."""

    home_advantage: float | None = parameter(
        None, "What playing at home is worth. None fits it.", unit="points"
    )
    slope: float | None = slope_parameter()

    @property
    def slope_(self) -> float:
        """The log-odds that forecasts give for each point of margin, with ``scale`` included."""
        return float(self.learned.shared["slope"][0])

    def replicate_settings(self) -> dict[str, float]:
        """Ratings absorb about one game's error each, so a replicate puts that much back."""
        variance = self._dispersion()
        noise = {"prior_noise": variance * self._fitted_number("ridge"), "game_noise": variance}
        return super().replicate_settings() | noise | {"slope": 1.0}

    @abstractmethod
    def _outcomes(self) -> Floats:
        """By training game: what was fitted."""

    def _residuals(self, fitted: Floats) -> tuple[Floats, Floats]:
        return self._outcomes() - fitted, np.ones(len(fitted))

    def _dispersion(self) -> float:
        """The weighted squared error, over the weight that the unknowns have not used up."""
        learned, fading, ridge = (
            self.learned,
            self._details()["fading"],
            self._fitted_number("ridge"),
        )
        weight, sides = (
            learned.games.weight * fading,
            learned.games.contents.sides.recoded(learned.labels),
        )
        both = np.append(sides.a, sides.b)
        own = np.bincount(both, np.tile(weight * fading, 2)) / (
            np.bincount(both, np.tile(weight, 2)) + ridge
        )
        shared = len(self._fitted_columns()) - (learned.by_competitor["group"].max() + 1) * (
            ridge == 0
        )
        freedom = weight.sum() - own.sum() - shared * np.average(fading, weights=weight)
        if freedom < 0.5:  # The ratings explain everything, so only the outcomes' size is left.
            return float(np.average(self._outcomes() ** 2, weights=weight))
        return float(weight @ self._residuals(self._fitted_differences())[0] ** 2 / freedom)
