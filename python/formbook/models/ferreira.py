"""Ferreira's iterative rating."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook.arrays import Array
from formbook.models.batch import DECAY_HELP, DECAYS, RatingModel
from formbook.models.parameters import CHANCE, POSITIVE, Search, has_home, parameter
from formbook.registry import register


@register
@dataclass(kw_only=True, eq=False, repr=False)
class Ferreira(RatingModel):
    """Strength as the expected score against an imaginary reference player.

    A player's log-odds against the reference are those of their mean score plus those of their
    opponents' mean strength. Each mean has a prior, and all strengths are iterated together.

    The idea is Diogo Ferreira's, from Kaggle's 2010 chess contest. The equations are a
    reconstruction, and may differ from his.
    """

    name: ClassVar[str] = "ferreira"

    decay: str = parameter("power", DECAY_HELP, allowed=DECAYS)
    k_score: float = parameter(
        4.0,
        "Imaginary draws that are added to each player's mean score.",
        unit="games",
        allowed=POSITIVE,
        search=Search(0.3, 50, "log"),
    )
    k_opp: float = parameter(
        2.0,
        "Imaginary opponents that are added to each player's mean opposition.",
        unit="games",
        allowed=POSITIVE,
        search=Search(0.2, 50, "log"),
    )
    m_opp: float = parameter(
        0.5,
        "The strength of those opponents, and of a player who has not been seen.",
        allowed=CHANCE,
        search=Search(0.001, 0.9, "logit"),
    )
    home_advantage: float | None = parameter(
        None,
        "What playing at home, or with White, is worth. None fits it.",
        unit="log-odds",
        search=Search(-0.5, 1.5, start=0.2, when=has_home),
        refit=False,
    )

    def replicate_settings(self) -> dict[str, float]:
        """The imaginary draws become coin flips."""
        noise = self._fitted_number("k_score") / 4
        return super().replicate_settings() | {"prior_noise": noise, "home_advantage": 0.0}

    def _rating_columns(self) -> dict[str, Array]:
        return super()._rating_columns() | {"strength": 1 / (1 + np.exp(-self.skill_))}
