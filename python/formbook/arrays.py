"""Names for the array types, and small operations that NumPy lacks."""

from collections.abc import Sequence, Sized
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from formbook import _core
from formbook.runtime import thread_count

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]

_WORTH_A_KERNEL = 2000

_Array = TypeVar("_Array", bound=Array)


def frozen(array: _Array) -> _Array:
    """Make the array read-only, and return it."""
    array.setflags(write=False)
    return array


def factorise(values: Array) -> tuple[Codes, Array]:
    """Number the distinct values in order of appearance, in linear time.

    Returns:
        Each value's number, and the distinct values.
    """
    if len(values) == 0:
        return np.empty(0, np.int32), np.empty(0, object)
    codes, first = factorise_rows(values)
    if not values.dtype.hasobject:
        return codes, values[first]
    # A column often repeats the very same objects, and only the others need Python to compare them.
    items = values[first].tolist()
    number = {item: code for code, item in enumerate(dict.fromkeys(items))}
    if len(number) < len(items):
        codes = take(np.fromiter(map(number.__getitem__, items), np.int32, len(items)), codes)
    return codes, np.fromiter(number, object, len(number))


def factorise_rows(rows: Array) -> tuple[Codes, Array]:
    """The same for rows, by their bytes. Returns each row's number, and each number's first."""
    return _core.factorise(np.ascontiguousarray(rows), scan_threads(rows))


def take(values: Array, codes: Array) -> Array:
    """``values[codes]`` for codes that are not negative, several times faster."""
    is_plain = values.ndim == 1 and values.itemsize in (1, 4, 8) and not values.dtype.hasobject
    if not is_plain or codes.dtype.char not in "iHB" or len(codes) < _WORTH_A_KERNEL:
        return values[codes]
    bits = np.ascontiguousarray(values).view(f"u{values.itemsize}")
    return _core.take(bits, np.ascontiguousarray(codes), scan_threads(codes)).view(values.dtype)


def used_codes(columns: Sequence[Array], count: int) -> Codes:
    """The codes below ``count`` that the columns have, in order of appearance."""
    return _core.used_codes(columns, count)


def end_to_end(parts: Sequence[Array]) -> Array:
    """The parts as one array. A single part is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def is_arrow_text(column: Any) -> bool:
    """Whether this is a polars or pandas series whose strings a ``Lexicon`` can read in place."""
    if not hasattr(column, "__arrow_c_stream__") or not hasattr(column, "dtype"):
        return False
    dtype = column.dtype
    return str(dtype) == "String" or (
        getattr(dtype, "storage", "") == "pyarrow" and dtype.type is str
    )


def scan_threads(column: Sized) -> int:
    """The threads for one pass over a column, which is about a tenth of a fit's work."""
    return thread_count(work=len(column) / 10)


def is_sorted(values: Array) -> bool:
    """Whether the values never fall."""
    return bool((values[1:] >= values[:-1]).all())
