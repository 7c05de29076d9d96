"""Forecasts of any number of classes: their checks, and the loss on each row."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Array, Floats
from formbook.columns import as_column, refuse
from formbook.errors import InputError, some, unknown

SMALLEST_CHANCE = 1e-15


def log_loss(labels: ArrayLike, chances: ArrayLike, classes: ArrayLike | None = None) -> float:
    """The multi-class log loss, with each row scaled to add up to 1 first, as Kaggle does.

    Args:
        labels: Each row's true class.
        chances: A row for each label, and a column for each class.
        classes: The class of each column. By default, the distinct labels in sorted order, which
            is the order of scikit-learn's ``classes_``.
    """
    return float(class_losses(labels, chances, "log_loss", classes).mean())


def class_losses(
    labels: ArrayLike, chances: ArrayLike, metric: str, classes: ArrayLike | None = None
) -> Floats:
    """Each row's loss, from the chance of each class."""
    table = as_class_chances(chances)
    happened = np.eye(table.shape[1])[true_columns(labels, table, classes)]
    return np.asarray(_loss_terms(happened, table, metric).sum(axis=1))


def game_losses(results: Array, forecasts: Floats, metric: str) -> Floats:
    """Each game's loss, from side a's score and expected score. The two broadcast."""
    losses = _loss_terms(results, forecasts, metric)
    return losses if metric == "brier" else losses + _loss_terms(1 - results, 1 - forecasts, metric)


def _loss_terms(happened: Array, chances: Floats, metric: str) -> Floats:
    if metric == "log_loss":
        return np.asarray(-happened * np.log(chances.clip(min=SMALLEST_CHANCE)))
    if metric == "brier":
        return np.asarray((happened - chances) ** 2)
    raise unknown("metric", metric, ("log_loss", "brier"))


def true_columns(labels: ArrayLike, table: Floats, classes: ArrayLike | None) -> Array:
    """The column of the table that holds each row's true class."""
    labels = as_column("labels", labels)
    if len(labels) != len(table):
        raise InputError(f"there are {len(labels):,} labels and {len(table):,} rows of chances")
    try:
        known = (np.unique(labels) if classes is None else as_column("classes", classes)).tolist()
    except TypeError:
        raise InputError("labels must be all numbers or all strings, with none missing") from None
    column_of = {name: column for column, name in enumerate(known)}
    if not len(known) == len(column_of) == table.shape[1]:
        raise InputError(
            f"the chances have {table.shape[1]} columns, and the classes are {some(known, 10)}; "
            "give classes=, with the class of each column"
        )
    columns = np.array([column_of.get(label, -1) for label in labels.tolist()])
    if (strange := columns < 0).any():
        refuse("labels", labels, strange, f"is not one of the classes {some(known, 10)}")
    return columns


def as_numbers(name: str, values: object, dimensions: tuple[int, ...], shape: str) -> Floats:
    """A float copy, if it is not empty and has one of these numbers of dimensions."""
    try:
        numbers = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, {shape}") from None
    if numbers.ndim not in dimensions or numbers.size == 0:
        raise InputError(f"{name} must be {shape}, but the shape is {numbers.shape}")
    return numbers


def as_expected_scores(name: str, values: object) -> Floats:
    """Side a's expected scores, from these or from the chances of a win, a draw and a loss."""
    given = as_numbers(name, values, (1, 2), "one for each game")
    if given.ndim == 2:
        if given.shape[1] != 3:
            raise InputError(f"{name} must have the shape (n,) or (n, 3), not {given.shape}")
        return np.asarray(as_class_chances(given) @ [1, 0.5, 0]).clip(max=1)
    if (wrong := ~((given >= 0) & (given <= 1))).any():
        refuse(name, given, wrong, "is not a number from 0 to 1")
    return given


def as_class_chances(values: object) -> Floats:
    """A row for each case and a column for each class, with each row scaled to add up to 1."""
    table = as_numbers("chances", values, (2,), "a table with a column for each class")
    wrong = np.asarray(~((table >= 0) & (table <= 1)).all(axis=1) | ~table.any(axis=1))
    if wrong.any():
        refuse("chances", table, wrong, "must each be from 0 to 1, and not all 0")
    return normalised(table)


def normalised(table: Floats) -> Floats:
    """The table with each row divided by its sum."""
    return np.asarray(table / table.sum(axis=-1, keepdims=True))


def positive(name: str, value: object, below: float = np.inf) -> float:
    """Check an argument that is a number above 0."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < below:
        limit = "" if below == np.inf else f" and below {below:g}"
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}")
    return float(value)
