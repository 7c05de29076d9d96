"""Blends of several models' chances, for any number of classes."""

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Floats
from formbook.contests.chances import (
    SMALLEST_CHANCE,
    as_class_chances,
    as_numbers,
    normalised,
    true_columns,
)
from formbook.errors import InputError


def blend_by_ratio(chances: ArrayLike, ratio: ArrayLike) -> Floats:
    """Mix the models' chances in a ratio such as ``[3, 1]``. Rows add up to 1.

    Args:
        chances: For each model, a table with a column for each class.
        ratio: A share for each model.
    """
    tables = _as_tables(chances)
    return _blend(tables, _as_weights("ratio", ratio, (len(tables),))[:, None])


def blend_by_class(chances: ArrayLike, weights: ArrayLike) -> Floats:
    """Mix the models' chances with a ratio for each class. Rows add up to 1.

    Args:
        chances: For each model, a table with a column for each class.
        weights: A row for each model and a column for each class. See ``class_weights``.
    """
    tables = _as_tables(chances)
    return _blend(tables, _as_weights("weights", weights, (len(tables), tables.shape[2])))


def best_ratio(labels: ArrayLike, chances: ArrayLike, classes: ArrayLike | None = None) -> Floats:
    """The ratio whose blend has the least log loss. Its shares add up to 1.

    Args:
        labels: Each row's true class.
        chances: For each model, its chances for rows that it was not fitted to.
        classes: The class of each column, as in ``log_loss``.
    """
    from scipy.optimize import minimize

    tables = _as_tables(chances)
    columns = true_columns(labels, tables[0], classes)
    of_truth = tables[:, np.arange(len(columns)), columns].clip(min=SMALLEST_CHANCE)

    def loss_and_slope(logits: Floats) -> tuple[float, Floats]:
        shares = _softmax(logits)
        blended = shares @ of_truth
        return -np.log(blended).mean(), shares * (1 - (of_truth / blended).mean(axis=1))

    start = np.zeros(len(tables))
    return _softmax(minimize(loss_and_slope, start, jac=True, method="BFGS", tol=1e-9).x)


def class_weights(confusions: ArrayLike) -> Floats:
    """How far to trust each model on each class. Each class's weights add up to 1.

    A weight is in proportion to the model's F1 score on the class, with one imaginary hit and one
    miss added, so that a class that no model found is shared equally.

    Args:
        confusions: Each model's confusion matrix, on rows that it was not fitted to.
    """
    counts = as_numbers("confusions", confusions, (3,), "a square matrix for each model")
    if counts.shape[1] != counts.shape[2] or not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError("confusions must be a square matrix of counts for each model")
    hits = counts.diagonal(axis1=1, axis2=2)
    f1 = (2 * hits + 2) / (counts.sum(axis=1) + counts.sum(axis=2) + 3)
    return normalised(f1.T).T


def _blend(tables: Floats, weights: Floats) -> Floats:
    mixed = (tables * normalised(weights.T).T[:, None, :]).sum(axis=0)
    # Weights of 0 can silence every model that gave a row any chance.
    return normalised(np.where(mixed.any(axis=1, keepdims=True), mixed, tables.mean(axis=0)))


def _softmax(logits: Floats) -> Floats:
    return normalised(np.exp(logits - logits.max()))


def _as_tables(chances: ArrayLike) -> Floats:
    tables = as_numbers("chances", chances, (3,), "a table of the same shape for each model")
    return np.array([as_class_chances(table) for table in tables])


def _as_weights(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    weights = as_numbers(name, values, (len(shape),), f"of the shape {shape}")
    if weights.shape != shape:
        raise InputError(f"{name} must be of the shape {shape}, but the shape is {weights.shape}")
    if not ((np.isfinite(weights) & (weights >= 0)).all() and weights.any(axis=0).all()):
        raise InputError(f"{name} must be finite and not negative, and give some model a share")
    return weights
