"""The covariance of a regression's unknowns, and the sparse algebra behind it.

With H the Hessian and M the variance of the gradient, it is H^-1 M H^-1. It is kept as a root R
with R R' equal to that: exactly for a few thousand unknowns, and from random draws above.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import cg

from formbook.arrays import Array, Floats
from formbook.errors import ConvergenceError

MOST_EXACT = 4000
_DRAWS = 128
_JITTER = 1e-12  # Keeps confounded coefficients from breaking a factorisation; their errors soar.
_NEGLIGIBLE_CURVATURE = 0.01


def design(a: Array, b: Array, size: int, sign_of_b: float, dense: list[Array]) -> sparse.csr_array:
    """A row for each game, with a column for each competitor and then the dense ones."""
    ones, width = np.ones(len(a)), 2 + len(dense)
    values = np.column_stack([ones, sign_of_b * ones, *dense])
    places = np.column_stack([a, b, *(np.full(len(a), size + k) for k in range(len(dense)))])
    starts = np.arange(0, width * len(a) + 1, width)
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (len(a), size + len(dense)))


def weighted(rows: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """The rows whose Gram matrix is the weighted one."""
    return sparse.csr_array(sparse.diags_array(np.sqrt(weight)) @ rows)


def solve(matrix: sparse.csr_array, right: Floats, accuracy: float) -> Floats:
    """Conjugate gradients with a diagonal preconditioner."""
    jacobi = sparse.diags_array(1 / np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    x, failed = cg(matrix, right, rtol=accuracy, M=jacobi, maxiter=100 * len(right))
    if failed:
        raise ConvergenceError("these games are too weakly linked for that; a ridge will help")
    return np.asarray(x, dtype=np.float64)


@dataclass(frozen=True)
class Covariance:
    """That of the ratings, which come first, and of the coefficients."""

    root: Array
    correction: Floats
    """By unknown: what the draws missed of the part of its variance that is known exactly."""
    group: Array
    centre_weight: Floats
    groups_are_tied: bool
    """Whether a ridge gives meaning to a gap between groups that never met."""

    @classmethod
    def of(
        cls,
        hessian_rows: sparse.csr_array,
        noise_rows: sparse.csr_array | None,
        unit: float,
        group: Array,
        has_ridge: bool,
    ) -> "Covariance":
        """H and M are the rows' Gram matrices. M is H by default. ``unit`` multiplies errors."""
        hessian = sparse.csr_array(hessian_rows.T @ hessian_rows)
        curvature = hessian.diagonal()
        stiffening = np.where(curvature > 0, _JITTER * curvature, 1)
        if not has_ridge:
            # Holding one member of each group changes no gap within it, and makes H regular.
            order = np.lexsort((-curvature[: len(group)], group))
            held = order[np.unique(group[order], return_index=True)[1]]
            stiffening[held] = curvature[held]
        hessian = sparse.csr_array(hessian + sparse.diags_array(stiffening))
        if len(curvature) <= MOST_EXACT:
            root, correction = _exact_root(hessian, noise_rows), np.zeros(len(curvature))
        else:
            root, correction = _drawn_root(
                hessian, hessian_rows if noise_rows is None else noise_rows
            )
        root *= unit
        correction = np.where(curvature > 0, correction * unit**2, np.inf)
        # Someone whose games have all faded away would blur the mean that others are judged by.
        centre_weight = np.minimum(curvature[: len(group)] / _NEGLIGIBLE_CURVATURE, 1)
        return cls(root, correction, group, centre_weight, has_ridge)

    def against(self, reference: int | None) -> Floats:
        """The error of each lead over the reference or, without one, over the group's mean."""
        count = len(self.group)
        root, correction = self.root[:count], self.correction[:count]
        if reference is None:
            share = self.centre_weight / np.bincount(self.group, self.centre_weight)[self.group]
            averaging = sparse.csr_array((share.astype(root.dtype), (self.group, np.arange(count))))
            means = np.asarray(averaging @ root)
            return _lengths(root - means[self.group], correction)
        errors = _lengths(root - root[reference], correction + correction[reference])
        errors[reference] = 0
        return np.where(
            self.groups_are_tied | (self.group == self.group[reference]), errors, np.inf
        )

    def of_coefficients(self) -> Floats:
        """The standard error of each."""
        return _lengths(self.root[len(self.group) :], self.correction[len(self.group) :])


def _lengths(rows: Array, correction: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows) + correction, 0)))


def _exact_root(hessian: sparse.csr_array, noise_rows: sparse.csr_array | None) -> Array:
    upper = linalg.cholesky(hessian.toarray(), overwrite_a=True)
    if noise_rows is None:
        return linalg.solve_triangular(upper, np.eye(len(upper)), overwrite_b=True)
    noise = (noise_rows.T @ noise_rows).toarray()
    noise[np.diag_indices_from(noise)] += _JITTER * (noise.diagonal() + hessian.diagonal())
    return linalg.cho_solve((upper, False), linalg.cholesky(noise, lower=True, overwrite_a=True))


def _drawn_root(hessian: sparse.csr_array, noise_rows: sparse.csr_array) -> tuple[Array, Floats]:
    """Each column is the answer to one random gradient.

    Most of an unknown's error is its own gradient over its own curvature. The variance of that
    part is known, so it serves as a control variate.
    """
    rng, curvature = np.random.default_rng(0), hessian.diagonal()
    root = np.empty((len(curvature), _DRAWS), dtype=np.float32)
    missed = np.asarray(noise_rows.power(2).sum(axis=0))
    for draw in range(_DRAWS):
        gradient = noise_rows.T @ rng.choice([-1.0, 1.0], noise_rows.shape[0]) / np.sqrt(_DRAWS)
        root[:, draw] = solve(hessian, gradient, 1e-3)
        missed -= gradient**2
    return root, missed / curvature**2
