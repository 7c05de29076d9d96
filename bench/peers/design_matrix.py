"""Peers that take a games x competitors matrix: scikit-learn, and SciPy's ``lsqr``."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from sklearn.linear_model import LogisticRegression

from bench.peers.hand_scipy import scored
from bench.problems import Problem
from formbook.arrays import Array, Floats

SOLVERS = ("newton-cg", "liblinear")
"""lbfgs is left out: at the accuracy that is needed, it is several times slower."""


def _design(a: Array, b: Array, size: int) -> sparse.csr_matrix:
    columns = np.column_stack([a, b]).ravel().astype(np.int32)
    starts = np.arange(0, len(columns) + 1, 2, dtype=np.int32)
    return sparse.csr_matrix((np.tile([1.0, -1.0], len(a)), columns, starts), (len(a), size))


def _classes(games: Problem) -> tuple[sparse.csr_matrix, Array, Array, Floats]:
    """A draw becomes two rows of half the weight. Returns the matrix, labels, games and shares."""
    won, lost = np.flatnonzero(games.result > 0), np.flatnonzero(games.result < 1)
    rows = np.concatenate([won, lost])
    share = np.concatenate([games.result[won], 1 - games.result[lost]])
    labels = np.arange(len(rows)) < len(won)
    return _design(games.a[rows], games.b[rows], games.size), labels, rows, share


def _learner(solver: str, tolerance: float) -> LogisticRegression:
    return LogisticRegression(
        solver=solver, tol=tolerance, fit_intercept=False, max_iter=10_000, warm_start=True
    )


def bradley_terry(games: Problem, ridge: float, solver: str, tolerance: float) -> Floats:
    design, labels, _, share = _classes(games)
    return _learner(solver, tolerance).set_params(C=1 / ridge).fit(design, labels, share).coef_[0]


def sweep_fold(
    train: Problem, test: Problem, half_lives: Floats, ridges: Floats, tolerance: float
) -> tuple[Floats, Floats]:
    """Every setting's ratings and log loss. Each fit starts from the one before."""
    design, labels, rows, share = _classes(train)
    learner, ratings = (
        _learner("newton-cg", tolerance),
        np.empty((len(half_lives), len(ridges), train.size)),
    )
    for row, half_life in enumerate(half_lives):
        weight = share * 0.5 ** ((train.time[-1] - train.time[rows]) / half_life)
        for column in range(len(ridges))[:: -1 if row % 2 else 1]:
            learner.set_params(C=1 / ridges[column]).fit(design, labels, weight)
            ratings[row, column] = learner.coef_[0]
    return scored(ratings.reshape(-1, train.size), test)


def massey(games: Problem, ridge: float, tolerance: float) -> Floats:
    design = _design(games.a, games.b, games.size)
    return lsqr(
        design, games.margin, damp=ridge**0.5, atol=tolerance, btol=tolerance, iter_lim=10**6
    )[0]
