"""The covariance of a regression's unknowns, and the sparse algebra behind it.

With H the Hessian and M the variance of the gradient, it is H^-1 M H^-1. It is kept as a root R
with R R' equal to that: exactly for a few thousand unknowns, and from random draws above.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from formbook import _core
from formbook.arrays import Array, Codes, Floats
from formbook.errors import ConvergenceError
from formbook.runtime import engine, thread_count

MOST_EXACT = 4000
_DRAWS = 128
_ITEMS_IN_CACHE = 2**15
_JITTER = 1e-12  # Keeps confounded coefficients from breaking a factorisation; their errors soar.
_NEGLIGIBLE_CURVATURE = 0.01
_TOO_WEAK = "these games are too weakly linked for that; a ridge will help"


def design(a: Array, b: Array, size: int, dense: list[Array]) -> sparse.csr_array:
    """A row for each game, with a column for each competitor and then the dense ones."""
    width = 2 + len(dense)
    values, places = np.empty((len(a), width)), np.empty((len(a), width), dtype=np.int32)
    values[:, :2], places[:, 0], places[:, 1] = (1, -1), a, b
    for k, column in enumerate(dense):
        values[:, 2 + k], places[:, 2 + k] = column, size + k
    index = np.int32 if values.size < 2**31 else np.int64
    starts = np.arange(0, values.size + 1, width, dtype=index)
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (len(a), size + len(dense)))


def weighted(rows: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """The rows whose Gram matrix is the weighted one."""
    values = np.sqrt(weight).repeat(np.diff(rows.indptr))
    values *= rows.data
    # SciPy may sort the indices in place, so they cannot be shared.
    return sparse.csr_array((values, rows.indices.copy(), rows.indptr), rows.shape)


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
        curvature = column_squares(hessian_rows)
        stiffening = np.where(curvature > 0, _JITTER * curvature, 1)
        if not has_ridge:
            # Holding one member of each group changes no gap within it, and makes H regular.
            order = np.lexsort((-curvature[: len(group)], group))
            held = order[np.unique(group[order], return_index=True)[1]]
            stiffening[held] = curvature[held]
        if len(curvature) <= MOST_EXACT:
            root = _exact_root(hessian_rows, stiffening, noise_rows)
            correction = np.zeros(len(curvature))
        else:
            root, correction = _drawn_root(hessian_rows, stiffening, noise_rows, has_ridge)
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
            return _lengths(root, correction, means, self.group)
        errors = _lengths(root, correction + correction[reference], root, np.full(count, reference))
        errors[reference] = 0
        return np.where(
            self.groups_are_tied | (self.group == self.group[reference]), errors, np.inf
        )

    def of_coefficients(self) -> Floats:
        """The standard error of each."""
        root, correction = self.root[len(self.group) :], self.correction[len(self.group) :]
        return _lengths(root, correction, np.zeros_like(root), np.arange(len(root)))


def _lengths(rows: Array, correction: Floats, origins: Array, origin_of: Array) -> Floats:
    """How far each row is from its origin. A few rows at a time stay in cache."""
    squares, step = correction.copy(), max(_ITEMS_IN_CACHE // rows.shape[1], 1)
    for first in range(0, len(rows), step):
        part = slice(first, first + step)
        gaps = rows[part] - origins[origin_of[part]]
        squares[part] += np.einsum("ij,ij->i", gaps, gaps)
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def column_squares(rows: sparse.csr_array) -> Floats:
    """The diagonal of the rows' Gram matrix."""
    squares = sparse.csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
    return np.asarray(np.ones(rows.shape[0]) @ squares)


def _exact_root(
    hessian_rows: sparse.csr_array, stiffening: Floats, noise_rows: sparse.csr_array | None
) -> Array:
    hessian = (hessian_rows.T @ hessian_rows).toarray(order="F")
    hessian[np.diag_indices_from(hessian)] += stiffening
    curvature = hessian.diagonal().copy()
    lower = linalg.cholesky(hessian, lower=True, overwrite_a=True)
    if noise_rows is None:
        return np.asarray(linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)[0].T)
    noise = (noise_rows.T @ noise_rows).toarray(order="F")
    noise[np.diag_indices_from(noise)] += _JITTER * (noise.diagonal() + curvature)
    return linalg.cho_solve((lower, True), linalg.cholesky(noise, lower=True, overwrite_a=True))


def _drawn_root(
    hessian_rows: sparse.csr_array,
    stiffening: Floats,
    noise_rows: sparse.csr_array | None,
    has_ridge: bool,
) -> tuple[Array, Floats]:
    """Each column is the answer to one random gradient.

    Most of an unknown's error is its own gradient over its own curvature. The variance of that
    part is known, so it serves as a control variate.
    """
    hessian = _for_kernel(hessian_rows)
    noise = hessian if noise_rows is None else _for_kernel(noise_rows)
    # Without a ridge, one game may be all that ties two large leagues. It shows in a residual
    # only as about 1 / sqrt(games x unknowns) of the whole.
    reduction = 1e-3 if has_ridge else 0.01 / np.sqrt(np.prod(hessian_rows.shape, dtype=float))
    threads = thread_count(work=_DRAWS * hessian_rows.shape[0])
    root, missed, converged = _core.solve_at_random(
        engine(), hessian, stiffening, noise, _DRAWS, reduction, threads
    )
    if not converged:
        raise ConvergenceError(_TOO_WEAK)
    root *= _DRAWS**-0.5
    return root, missed


def _for_kernel(rows: sparse.csr_array) -> tuple[Array, Codes, Floats]:
    return np.asarray(rows.indptr, np.int64), np.asarray(rows.indices, np.int32), rows.data
