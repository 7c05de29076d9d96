"""Ferreira's method as it would first be written: a NumPy iteration inside a hill climb."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from bench.problems import Problem
from formbook.tuning.space import Axis


def period_rmse(train: Problem, test: Problem, settings: Mapping[str, float]) -> float:
    """Fit to the training games, with side a as White, and score the test games."""
    k_score, k_opp, m_opp, power = (
        settings[name] for name in ("k_score", "k_opp", "m_opp", "decay_power")
    )
    age = (train.time[-1] - train.time) / settings["half_life"]
    weight = np.tile((1 + age * (2 ** (1 / power) - 1)) ** -power, 2)
    player, opponent = np.concatenate([train.a, train.b]), np.concatenate([train.b, train.a])
    total = np.bincount(player, weight, train.size)
    points = np.bincount(
        player, weight * np.concatenate([train.result, 1 - train.result]), train.size
    )
    mean_score = logit((points + k_score / 2) / (total + k_score))
    rating, change = np.zeros(train.size), 1.0
    while change > 1e-5:
        opposition = np.bincount(player, weight * expit(rating)[opponent], train.size)
        new = mean_score + logit((opposition + k_opp * m_opp) / (total + k_opp))
        rating, change = new, np.abs(new - rating).max()
    lead = settings["scale"] * (rating[test.a] - rating[test.b]) + settings["home_advantage"]
    surprise = test.result - expit(lead)
    group = np.concatenate([test.a, test.b]) * 1000 + np.tile(test.time, 2)
    sums = np.bincount(
        np.unique(group, return_inverse=True)[1], np.concatenate([surprise, -surprise])
    )
    return float(np.sqrt(np.mean(sums**2)))


def climb(
    parallel, folds: Sequence[tuple[Problem, Problem]], axes: Mapping[str, Axis], goal: float
) -> float:
    """Step along each axis, and halve the steps when none helps, until the score is ``goal``."""

    def score(point):
        settings = {
            name: float(axis.values_at(x))
            for (name, axis), x in zip(axes.items(), point, strict=True)
        }
        return np.mean(parallel((period_rmse, (*fold, settings), {}) for fold in folds))

    point = np.array([axis.start_position for axis in axes.values()])
    best, step = score(point), 0.1
    while best > goal and step > 1e-3:
        before = best
        for move in np.concatenate([np.eye(len(point)), -np.eye(len(point))]) * step:
            while best > goal and (tried := score((point + move).clip(0, 1))) < best:
                best, point = tried, (point + move).clip(0, 1)
        step /= 2 if best == before else 1
    return float(best)
