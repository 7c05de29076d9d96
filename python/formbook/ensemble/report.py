"""What a backtest showed about a blend and its members."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from formbook.arrays import Floats
from formbook.ensemble.mixture import Mixture
from formbook.ensemble.pooling import expected_score
from formbook.ensemble.rehearsal import Rehearsal
from formbook.models.base import Model
from formbook.validation.metrics import MARGIN_METRICS, score_table


@dataclass(frozen=True)
class Report:
    """A blend's backtest on its training games. Printing it gives a short account.

    Whatever was tuned or learned was chosen on these same games, so the scores flatter it a
    little. ``compare`` gives scores that do not.
    """

    metric: str
    games: int
    how: str
    members: list[str]
    weights: Floats
    scores: Floats
    """Of each member alone."""
    score: float
    """Of the blend."""
    correlation: Floats
    """Between the members' errors."""
    expected_gain: float
    """The share of squared error that a plain mean should remove, by Tumer and Ghosh's rule."""
    seen_gain: float
    """The share that this blend removed, from the mean of its members' squared errors."""

    @property
    def summary(self) -> str:
        """The backtest in a line."""
        return f"{self.metric} {self.score:.4f} in a backtest on {self.games:,} games, {self.how}"

    def __str__(self) -> str:
        members = zip(self.weights, self.scores, self.members, strict=True)
        return "\n".join(
            [
                self.summary,
                "weight   alone  member",
                *(f"{weight:6.2f} {score:7.4f}  {name}" for weight, score, name in members),
                f"errors correlate {_mean_correlation(self.correlation):.3f}; squared error fell "
                f"by {self.seen_gain:.2%}, where {self.expected_gain:.2%} was expected of a mean",
            ]
        )

    def __repr__(self) -> str:
        return str(self)


def report_on(
    members: Sequence[Model], forecasts: Floats, mixture: Mixture, rehearsal: Rehearsal, metric: str
) -> Report:
    """Judge the members' forecasts of a rehearsal's test games, and their mixture."""
    test, tables = rehearsal.test, np.array([*forecasts, mixture.mix(members, forecasts)])
    scores = np.array([score_table(test, table, metric) for table in tables])
    if metric in MARGIN_METRICS:
        errors = tables[:, :, 3] - test.contents.columns["margin"]
    else:
        errors = expected_score(tables) - test.result
    # Seen from both sides, errors have a mean of 0. So they are not centred.
    products = np.einsum("ig,jg->ij", errors, errors) + 1e-150
    squares = products.diagonal()
    correlation = (products / np.sqrt(np.outer(squares, squares)))[:-1, :-1]
    count = len(members)
    return Report(
        metric=metric,
        games=len(test),
        how=rehearsal.description,
        members=list(map(repr, members)),
        weights=mixture.weights,
        scores=scores[:-1],
        score=float(scores[-1]),
        correlation=correlation,
        expected_gain=1 - (1 + _mean_correlation(correlation) * (count - 1)) / count,
        seen_gain=float(1 - squares[-1] / squares[:-1].mean()),
    )


def _mean_correlation(correlation: Floats) -> float:
    pairs = correlation[np.triu_indices(len(correlation), 1)]
    return float(pairs.mean()) if len(pairs) else 1.0
