"""How several models' forecasts become one, and how to learn that from a backtest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from formbook import _core
from formbook.arrays import Floats
from formbook.ensemble.pooling import drawishness, log_odds, split_score
from formbook.games import Games
from formbook.models.base import Model
from formbook.validation.metrics import MARGIN_METRICS, THREE_WAY_METRICS, score_table

# How far, as a standard deviation, each is thought likely to be from its prior.
_WEIGHT_DOUBT, _SCALE_DOUBT, _DRAW_DOUBT = 0.25, 0.15, 0.15
_TRIALS_FOR_EACH_NUMBER = 30


@dataclass(frozen=True)
class Mixture:
    """A weighted mean of forecasts, and its calibration."""

    weights: Floats
    scale: float = 1.0
    """Multiplies the log-odds of the mean."""
    draw_scale: float = 1.0
    """Multiplies its chance of a draw over the geometric mean of win and loss."""

    def mix(self, members: Sequence[Model], forecasts: Floats) -> Floats:
        """One table from forecasts by member, game and outcome."""
        mean = _weighted_mean(self.weights, forecasts)
        if (able := np.array([member.forecasts_margins for member in members])).any():
            shares = self.weights[able] + (self.weights[able].sum() == 0)
            mean[:, 3] = _weighted_mean(shares / shares.sum(), forecasts[able, :, 3])
        if self.scale == self.draw_scale == 1:
            return mean
        lead, nu = self.scale * log_odds(mean), self.draw_scale * drawishness(mean)
        return split_score(lead, nu, mean[:, 3])

    def only(self, kept: Sequence[bool]) -> "Mixture":
        """The same for some members. The first is one of them, and gets the others' weight."""
        weights = self.weights[np.array(kept)]
        weights[0] += self.weights[~np.array(kept)].sum()
        return replace(self, weights=weights)


@dataclass(frozen=True)
class Prior:
    """The weights that a mixture has until games say otherwise. A weight of 0 stays 0."""

    weights: Floats
    firmness: float = 1.0
    """Divides the doubt in them, and in the calibration."""


def learn_mixture(
    members: Sequence[Model], forecasts: Floats, test: Games, metric: str, prior: Prior
) -> Mixture:
    """The best mixture for the metric, held near the prior."""
    metric = "log_loss" if metric == "accuracy" else metric  # Accuracy is flat between its steps.
    calibrations = (metric not in MARGIN_METRICS) + (metric in THREE_WAY_METRICS)

    def mixture_at(point: Sequence[float]) -> Mixture:
        shares, calibration = np.split(np.array(point), [len(prior.weights)])
        shares *= prior.weights > 0
        weights = shares / shares.sum() if shares.any() else prior.weights
        return Mixture(weights, *np.exp(2 * calibration - 1).tolist())

    def cost(mixture: Mixture) -> float:
        score = score_table(test, mixture.mix(members, forecasts), metric)
        strays = [
            *(mixture.weights - prior.weights) / _WEIGHT_DOUBT,
            np.log(mixture.scale) / _SCALE_DOUBT,
            np.log(mixture.draw_scale) / _DRAW_DOUBT,
        ]
        penalty = prior.firmness**2 * float(np.square(strays).sum()) / 2
        return surprise(score, len(test), metric) + penalty

    start = [*prior.weights, *[0.5] * calibrations]
    costs = {tuple(start): (at_start := cost(mixture_at(start)))}
    climber = _core.Climber(start, [0.0] * len(start), 0, _TRIALS_FOR_EACH_NUMBER * len(start), 0)
    while points := climber.ask():
        costs |= {tuple(point): cost(mixture_at(point)) for point in points}
        # The climb judges a gain by its share of the score, so it is told costs of a usual size.
        climber.tell([0.1 + (costs[tuple(point)] - at_start) / len(test) for point in points])
    return mixture_at(min(costs, key=costs.__getitem__))


def surprise(score: float, games: int, metric: str) -> float:
    """A mean score as a negative log likelihood of all the games, but for a constant."""
    if metric.startswith("log_loss"):
        return games * score
    spread = np.sqrt(score) if metric in ("brier", "rps") else score
    return float(games * np.log(max(spread, 1e-300)))


def _weighted_mean(weights: Floats, values: Floats) -> Floats:
    """Summed in order, since the bits of a matrix product can depend on its threads."""
    return np.asarray(sum(weight * part for weight, part in zip(weights, values, strict=True)))
