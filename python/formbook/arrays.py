"""Names for the array types, and small operations that NumPy lacks."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from formbook import _core
from formbook.runtime import thread_count

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]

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
    if values.dtype.hasobject or len(values) == 0:
        items = values.tolist()
        number = {item: code for code, item in enumerate(dict.fromkeys(items))}
        codes = np.fromiter(map(number.__getitem__, items), np.int32, len(items))
        return codes, np.fromiter(number, object, len(number))
    codes, first = factorise_rows(values)
    return codes, values[first]


def factorise_rows(rows: Array) -> tuple[Codes, Array]:
    """The same for rows without objects. Returns each row's number, and each number's first."""
    numbers, first = _core.factorise(
        np.ascontiguousarray(rows).view(np.uint8).reshape(len(rows), -1)
    )
    return numbers.view(np.int32), first


def scan_threads(column: Array) -> int:
    """The threads for one pass over a column, which is about a tenth of a fit's work."""
    return thread_count(work=len(column) / 10)


def is_sorted(values: Array) -> bool:
    """Whether the values never fall."""
    return bool((values[1:] >= values[:-1]).all())
