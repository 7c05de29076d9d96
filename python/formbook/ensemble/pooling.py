"""Arithmetic on forecasts, which are rows of win, draw, loss and margin."""

import numpy as np

from formbook.arrays import Floats, frozen

EVEN = frozen(np.array([0.5, 0.0, 0.5, 0.0]))
"""The forecast from no games."""

_SUREST = 34  # In log-odds, as in the kernels.
_TINY = 1e-300


def expected_score(forecasts: Floats) -> Floats:
    """Side a's chance to win, plus half that of a draw."""
    return forecasts[..., 0] + forecasts[..., 1] / 2


def log_odds(forecasts: Floats) -> Floats:
    """Those of side a's expected score."""
    scored, conceded = (forecasts[:, side] + forecasts[:, 1] / 2 + _TINY for side in (0, 2))
    return np.asarray(np.log(scored) - np.log(conceded)).clip(-_SUREST, _SUREST)


def drawishness(forecasts: Floats) -> Floats:
    """The chance of a draw over the geometric mean of win and loss: Davidson's nu."""
    return np.asarray(forecasts[:, 1] / np.sqrt(forecasts[:, 0] * forecasts[:, 2] + _TINY))


def split_score(lead: Floats, nu: Floats, margin: Floats) -> Floats:
    """The forecasts whose expected scores have the log-odds ``lead``, by Davidson's rule."""
    odds = np.exp(-np.abs(lead).clip(max=_SUREST))
    variance, nu = odds / (1 + odds) ** 2, nu.clip(max=100)
    geometric_mean = 4 * variance / (nu + np.sqrt(nu**2 + (16 - 4 * nu**2) * variance))
    draw = nu * geometric_mean
    favourite = 1 / (1 + odds) - draw / 2
    outsider = geometric_mean**2 / favourite
    win, loss = np.where(lead < 0, outsider, favourite), np.where(lead > 0, outsider, favourite)
    return np.column_stack([win, draw, loss, margin])
