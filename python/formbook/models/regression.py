"""What the models that are regressions add: covariates, coefficients and standard errors."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from formbook.arrays import Array, Floats
from formbook.models.batch import RatingModel
from formbook.models.leaderboard import bounds
from formbook.models.uncertainty import Errors
from formbook.tables import Table, to_table

if TYPE_CHECKING:
    from formbook.models.covariance import Covariance

_WEAK_PRIOR = 0.01  # On a coefficient, as in cpp/models/linear.hpp.
_FEWEST_FOR_SANDWICH = 10  # Fewer games than this cannot show their own spread.


@dataclass(kw_only=True, eq=False, repr=False)
class RegressionModel(RatingModel):
    """A regression on rating differences, home advantage and any covariates of the games."""

    reads: ClassVar[tuple[str, ...]] = (*RatingModel.reads, "covariates")

    @property
    def coefficients_(self) -> dict[str, float]:
        """What one unit of each covariate is worth, in the unit of the ratings."""
        values = self.learned.shared.get("coefficients", np.empty(0))
        return dict(zip(self._coding().covariates, values.tolist(), strict=True))

    def coefficients(self, *, interval: float = 0.95, errors: Errors = "model") -> Table:
        """A table of the home advantage and each covariate's coefficient, with their errors.

        Args:
            interval: The share of the time that ``lower`` and ``upper`` should hold the truth.
            errors: See ``ratings``.
        """
        covariance, games = self._covariance(self._checked_errors(errors)), self.learned.games
        terms = [("home_advantage", self.home_advantage_), *self.coefficients_.items()]
        spreads = [self._spread(column) for column in self._fitted_columns()]
        std_error = covariance.of_coefficients() / spreads
        if len(std_error) < len(terms):
            std_error = np.append(0.0, std_error)  # The home term was given, or has no games.
        estimate = np.array([value for _, value in terms])
        columns = {
            "term": np.array([name for name, _ in terms], dtype=object),
            "coefficient": estimate,
        }
        rows = slice(0 if games.home.any() else 1, None)
        columns |= bounds(estimate, std_error, interval)
        return to_table(
            {name: column[rows] for name, column in columns.items()}, self.origin.library
        )

    @abstractmethod
    def _residuals(self, fitted: Floats) -> tuple[Floats, Floats]:
        """By training game: its outcome less what was expected, and the loss's curvature."""

    def _dispersion(self) -> float:
        """The variance of an outcome, over the loss's curvature."""
        return 1.0

    def _uncertainty(self, errors: Errors) -> "Covariance":
        return self._covariance(errors)

    def _covariance(self, errors: Errors) -> "Covariance":
        return self.learned.remember(errors, lambda: self._work_out_covariance(errors))

    def _fitted_differences(self) -> Floats:
        games, skill = self.learned.games, self.learned.by_competitor["skill"]
        sides = games.contents.sides.recoded(self.learned.labels)
        fitted = skill[sides.a] - skill[sides.b] + self.home_advantage_ * games.home
        for name, coefficient in self.coefficients_.items():
            fitted += coefficient * games.covariates[name]
        return np.asarray(fitted)

    def _fitted_columns(self) -> list[Array]:
        games = self.learned.games
        fits_home = self.learned.settings["home_advantage"] is None and games.home.any()
        return [games.home] * bool(fits_home) + [
            games.covariates[name] for name in self.coefficients_
        ]

    def _spread(self, column: Array) -> float:
        """The unit in which the kernel gives a column its prior."""
        if column.dtype.kind != "f" or not column.any():
            return 1.0
        return float(np.sqrt(np.average(column**2, weights=self.learned.games.weight)))

    def _work_out_covariance(self, errors: Errors) -> "Covariance":
        from scipy import sparse

        from formbook.models.covariance import Covariance, column_squares, design, weighted

        learned, by_game, ridge = self.learned, self._details(), self._fitted_number("ridge")
        sides, size = learned.games.contents.sides.recoded(learned.labels), len(learned.labels)
        dense = [column / self._spread(column) for column in self._fitted_columns()]
        games = design(sides.a, sides.b, size, dense)
        residual, curvature = self._residuals(self._fitted_differences())
        weight, dispersion = learned.games.weight * by_game["fading"], self._dispersion()

        penalty = np.append(np.full(size, ridge), np.full(len(dense), _WEAK_PRIOR * (ridge > 0)))
        priors = [sparse.diags_array(np.sqrt(penalty)).tocsr()]
        if "spring" in by_game and by_game["spring"].any():
            pairs = design(sides.a, sides.b, size, [0 * column for column in dense])
            priors.append(weighted(pairs, by_game["spring"]))
        expected, noise = weighted(games, weight * curvature), None
        if errors == "sandwich":
            seen = weighted(games, weight * by_game["fading"] * residual**2 / (dispersion or 1))
            shortfall = (column_squares(expected) - column_squares(seen)).clip(min=0)
            played = np.bincount(np.append(sides.a, sides.b), np.tile(learned.games.weight, 2))
            shortfall *= np.append(played < _FEWEST_FOR_SANDWICH, np.zeros(len(dense)))
            noise = sparse.vstack([seen, *priors, sparse.diags_array(np.sqrt(shortfall))], "csr")
        group = learned.by_competitor["group"].astype(np.intp)
        hessian = sparse.vstack([expected, *priors], "csr")
        return Covariance.of(hessian, noise, dispersion**0.5, group, ridge > 0)
