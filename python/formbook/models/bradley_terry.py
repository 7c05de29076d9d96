"""The Bradley-Terry model."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook.arrays import Floats
from formbook.errors import InputError, some
from formbook.games import Games
from formbook.models.parameters import NOT_NEGATIVE, Search, parameter
from formbook.models.regression import RegressionModel
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class BradleyTerry(RegressionModel):
    """Logistic regression of results on rating differences. Ratings are in log-odds.

    It minimises the weighted log loss of ``sigmoid(r_a - r_b + home_advantage * home)``, with a
    term for each covariate, plus ``ridge / 2`` times the sum of the squared ratings. A draw is half
    a win.
    """

    name: ClassVar[str] = "bradley-terry"

    ridge: float = parameter(
        0.1,
        "How hard ratings are drawn to their prior mean. Above 0, the unbeaten stay finite.",
        allowed=NOT_NEGATIVE,
        search=Search(0.02, 30, "log"),
    )
    pull: float = parameter(
        0.0,
        "How hard each rating is drawn to those of its opponents.",
        allowed=NOT_NEGATIVE,
        search=Search(0, 2),
    )
    activity: float = parameter(
        0.0,
        "The prior mean is this times log(1 + the weight of a competitor's games).",
        unit="log-odds",
        search=Search(-0.5, 1.5),
    )
    home_advantage: float | None = parameter(
        None, "What playing at home, or with White, is worth. None fits it.", unit="log-odds"
    )

    def check_solvable(self, games: Games) -> None:
        """With no ridge, everyone must have taken points, through some chain, from everyone."""
        if self.ridge == 0 and self.pull == 0 and (unbeaten := _never_caught(games)):
            raise InputError(
                f"with ridge=0 there are no finite ratings, because {some(unbeaten)} never "
                "dropped a point against the rest; set ridge above 0"
            )

    def replicate_settings(self) -> dict[str, float]:
        """Each replicate draws its prior means from the prior."""
        return super().replicate_settings() | {"prior_noise": self._fitted_number("ridge")}

    def _residuals(self, fitted: Floats) -> tuple[Floats, Floats]:
        lead = np.tanh(fitted / 2) / 2
        return self.learned.games.result - 0.5 - lead, 0.25 - lead**2


def _never_caught(games: Games) -> list[object]:
    """The competitors of any set that took points from others and gave none back."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sides = games.contents.sides
    a_scored, b_scored = games.result > 0, games.result < 1
    taker = np.concatenate([sides.a[a_scored], sides.b[b_scored]])
    giver = np.concatenate([sides.b[a_scored], sides.a[b_scored]])
    took = coo_array((np.ones(len(taker)), (taker, giver)), shape=(len(sides.labels),) * 2)
    circle = connected_components(took, connection="strong")[1]
    between = circle[taker] != circle[giver]
    on_top = np.setdiff1d(circle[taker[between]], circle[giver[between]])
    return list(sides.labels.values[np.isin(circle, on_top)].tolist())
