"""What an expert would write with SciPy: merged pairs, and preconditioned conjugate gradients."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg
from scipy.special import expit

from bench.problems import Problem
from formbook.arrays import Floats


class Schedule:
    """Games merged into pairs. The sparse structure is built once, and only its values change."""

    def __init__(self, games: Problem) -> None:
        self.size = games.size
        self.low, self.high = np.minimum(games.a, games.b), np.maximum(games.a, games.b)
        self.games = games

    def merged(self, weight: Floats) -> sparse.csr_array:
        """The weight of each pair, in the upper triangle."""
        sides = (self.low.astype(np.int32), self.high.astype(np.int32))
        return sparse.csr_array((weight, sides), shape=(self.size, self.size))

    def net(self, lead: Floats) -> Floats:
        """Each competitor's sum of a quantity that changes sign with the side."""
        games = self.games
        return np.bincount(games.a, lead, self.size) - np.bincount(games.b, lead, self.size)


def _solve(upper: sparse.csr_array, ridge: float, right: Floats, rtol: float) -> Floats:
    lower, ones = upper.T, np.ones(len(right))
    diagonal = upper @ ones + lower @ ones + ridge
    hessian = linalg.LinearOperator(
        upper.shape, lambda x: diagonal * x - upper @ x - lower @ x, dtype=float
    )
    jacobi = linalg.LinearOperator(upper.shape, lambda x: x / diagonal, dtype=float)
    return linalg.cg(hessian, right, rtol=rtol, M=jacobi, maxiter=100_000)[0]


def newton(
    upper: sparse.csr_array, net_score: Floats, ridge: float, start: Floats, tolerance: float
) -> Floats:
    """Bradley-Terry on merged pairs. It stops after a step shorter than ``tolerance``."""
    counts, ones = np.diff(upper.indptr), np.ones(len(start))
    work, x = upper.copy(), start.copy()
    for _ in range(100):
        strength = np.exp(x)
        own = np.repeat(strength, counts)
        p = own / (own + strength.take(upper.indices))
        work.data = upper.data * (p - 0.5)
        descent = net_score - work @ ones + work.T @ ones - ridge * x
        work.data = upper.data * p * (1 - p)
        step = _solve(work, ridge, descent, 0.1)
        longest = np.abs(step).max()
        x += step / max(1, longest / 3)
        if longest < tolerance:
            break
    return x


def bradley_terry(games: Problem, ridge: float, tolerance: float) -> Floats:
    schedule = Schedule(games)
    upper = schedule.merged(np.ones(len(games.a)))
    return newton(upper, schedule.net(games.result - 0.5), ridge, np.zeros(games.size), tolerance)


def massey(games: Problem, ridge: float, tolerance: float) -> Floats:
    schedule = Schedule(games)
    upper = schedule.merged(np.ones(len(games.a)))
    return _solve(upper, ridge, schedule.net(games.margin), tolerance)


def sweep_fold(
    train: Problem, test: Problem, half_lives: Floats, ridges: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Every setting's ratings and log loss. Each fit starts from its neighbour's answer."""
    schedule, ratings = Schedule(train), np.zeros((len(half_lives), len(ridges), train.size))
    for row, half_life in enumerate(half_lives):
        weight = 0.5 ** ((train.time[-1] - train.time) / half_life)
        upper, net_score = schedule.merged(weight), schedule.net(weight * (train.result - 0.5))
        for column, ridge in enumerate(ridges):
            start = ratings[row - 1, column] if row else ratings[0, column - 1]
            ratings[row, column] = newton(upper, net_score, ridge, start, tolerance)
    return scored(ratings.reshape(-1, train.size), test)


def scored(ratings: Floats, test: Problem) -> tuple[Floats, Floats]:
    """Each row of ratings, and its log loss."""
    p = expit(ratings[:, test.a] - ratings[:, test.b])
    return ratings, -(test.result * np.log(p) + (1 - test.result) * np.log1p(-p)).mean(axis=1)


def replicates(games: Problem, count: int, seed: int) -> Floats:
    """Bradley-Terry ratings for multinomial draws of the distinct games, each from a warm start."""
    kinds = (games.a * games.size + games.b) * 3 + (2 * games.result).astype(int)
    _, first, copies = np.unique(kinds, return_index=True, return_counts=True)
    schedule, lead = Schedule(games[first]), games.result[first] - 0.5

    def fit(weight: Floats, start: Floats) -> Floats:
        ratings = newton(schedule.merged(weight), schedule.net(weight * lead), 0, start, 1e-3)
        return ratings - ratings.mean()

    full = fit(copies.astype(float), np.zeros(games.size))
    draws = np.random.default_rng(seed).multinomial(len(kinds), copies / len(kinds), count)
    return np.array([fit(weight, full) for weight in draws.astype(float)])
