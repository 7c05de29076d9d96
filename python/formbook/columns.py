"""Turns what the user passes for each column of ``Games`` into a checked copy."""

import datetime as dt
from collections.abc import Callable
from numbers import Real
from typing import NoReturn

import numpy as np

from formbook import _core
from formbook.arrays import Array, Flags, Floats, factorise, scan_threads
from formbook.errors import CellError, InputError
from formbook.labels import as_label
from formbook.runtime import engine

LARGEST = 1e100
"""Sums of squares of numbers up to this size stay finite."""

DATES = np.dtype("datetime64[us]")
_DAY = np.timedelta64(1, "D")


def as_column(name: str, values: object, size: int | None = None) -> Array:
    """One value for each game, not yet copied. Given a size, a single value stands for all."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.array(values.tolist(), dtype=object)
    if isinstance(values, list | tuple) and len(set(map(type, values))) > 1:
        column = np.fromiter(values, object, len(values))  # NumPy would turn NaN into "nan".
    elif getattr(getattr(values, "dtype", None), "tz", None):
        column = np.asarray(values, dtype=DATES)
    else:
        column = np.asarray(values)
    if column.ndim == 0 and size is not None:
        return np.broadcast_to(column, size)
    if column.ndim != 1:
        raise InputError(f"{name} must be one column of values, but its shape is {column.shape}")
    if size is not None and len(column) != size:
        raise InputError(f"{name} has {len(column):,} values, but there are {size:,} games")
    return column


def refuse(name: str, column: Array, wrong: Flags, problem: str) -> NoReturn:
    """Raise for the first wrong value."""
    row = int(wrong.argmax())
    raise CellError(row, name, column[row : row + 1].tolist()[0], problem)


def numbers(
    name: str,
    column: Array,
    low: float = -LARGEST,
    high: float = LARGEST,
    *,
    complete: bool = False,
) -> tuple[Floats, int]:
    """A float copy within bounds, and how many values are missing."""
    if column.dtype.kind not in "biuf":
        column = _convert_each(name, column, _number, np.float64, "is not a number")
    floats = column.astype(np.float64, copy=False)
    copy, lowest, highest, missing = _core.copy_numbers(engine(), floats, scan_threads(column))
    if lowest < -LARGEST or highest > LARGEST:
        refuse(name, column, np.abs(copy) > LARGEST, "is too large; give a finite number")
    if lowest < low or highest > high:
        problem = f"is below {low:g}" if high == LARGEST else f"is outside {low:g} to {high:g}"
        refuse(name, column, (copy < low) | (copy > high), problem)
    if missing and complete:
        refuse(name, column, np.isnan(copy), "is missing; every game needs a value here")
    return copy, missing


def results_of(margins: Floats) -> tuple[Floats, int]:
    """The result that each margin implies, and how many are missing."""
    return _core.results_of_margins(engine(), margins, scan_threads(margins))


def venues(column: Array) -> Array:
    """Home as +1, -1 or 0."""
    if column.dtype.kind not in "biu":
        column = numbers("home", column)[0]
    wrong = (column != 0) & (column != 1) & (column != -1)
    if wrong.any():
        refuse("home", column, wrong, "is not 1 (a is at home), -1 (b is) or 0 (neutral)")
    return column.astype(np.int8)


def times(column: Array) -> Array:
    """A copy as numbers, or as dates in UTC."""
    first = column.item(0) if len(column) > 0 else 0
    if column.dtype.kind != "M" and isinstance(first, Real):
        return numbers("time", column, complete=True)[0]
    if column.dtype.kind != "M":
        column = _convert_each("time", column, _date, DATES, "is not a number or an ISO date")
    if (missing := np.isnat(column)).any():
        refuse("time", column, missing, "is missing; every game needs a time")
    return column.astype(DATES)


def as_clock(time: Array) -> Floats:
    """Times as numbers. Dates become days since 1970."""
    return time.view("timedelta64[us]") / _DAY if time.dtype.kind == "M" else time


def as_duration(name: str, value: object) -> float:
    """A positive length of time as a number. A ``timedelta`` becomes days."""
    if isinstance(value, dt.timedelta | np.timedelta64):
        value = np.timedelta64(value) / _DAY
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a positive length of time, not {value!r}")
    return float(value)


def seasons(column: Array) -> Array:
    """A copy as numbers, or as strings that sort in the seasons' order."""
    if len(column) == 0 or isinstance(column.item(0), Real):
        return numbers("season", column, complete=True)[0]
    return _convert_each("season", column, _season, object, "is not a season")


def categories(column: Array) -> Array:
    """A copy as strings, with None where there is no value."""
    return _convert_each("context", column, _category, object, "is not a category")


def _convert_each(
    name: str, column: Array, convert: Callable[[object], object], dtype: object, problem: str
) -> Array:
    """Convert the distinct values only, which is quick for the usual few."""
    try:
        codes, distinct = factorise(column)
    except TypeError:
        raise InputError(f"{name} must hold single values, not lists or other containers") from None
    converted = []
    for code, value in enumerate(distinct.tolist()):
        try:
            converted.append(convert(value))
        except (TypeError, ValueError):
            refuse(name, column, codes == code, problem)
    return np.array(converted, dtype=dtype)[codes]  # type: ignore[call-overload,no-any-return]


def _is_missing(value: object) -> bool:
    # pandas.NA answers a comparison with itself, and NaN and NaT answer False.
    return value is None or str(value == value) != "True"


def _number(value: object) -> float:
    if isinstance(value, str | bytes):
        raise TypeError
    return np.nan if _is_missing(value) else float(value)  # type: ignore[arg-type]


def _date(value: object) -> np.datetime64:
    if _is_missing(value):
        return np.datetime64("NaT", "us")
    if isinstance(value, str):
        value = dt.datetime.fromisoformat(value)
    if isinstance(value, dt.datetime) and value.tzinfo:
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    if not isinstance(value, dt.date | np.datetime64):
        raise TypeError
    return np.datetime64(value).astype(DATES)


def _category(value: object) -> str | None:
    if _is_missing(value) or value == "":
        return None
    return str(value if (label := as_label(value)) is None else label)


def _season(value: object) -> str:
    if (label := _category(value)) is None:
        raise ValueError
    return label
