"""Results as data frames, in the library that the user's games came from."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from formbook.arrays import Array

Library: TypeAlias = Literal["polars", "pandas", "pyarrow"]
Table: TypeAlias = Any
"""A polars or pandas data frame, or an Arrow table."""


def to_table(
    columns: Mapping[str, Array], library: Library = "polars", *, copy: bool = True
) -> Table:
    """Wrap NumPy columns. Nothing here starts polars' threads, which can hang after a fork.

    Columns that nobody else holds need no ``copy``.
    """
    plain = {
        name: column.tolist()
        if column.dtype.hasobject
        else np.array(column, copy=copy or None, order="C")
        for name, column in columns.items()
    }
    if library == "pandas":
        import pandas as pd

        return pd.DataFrame(plain, copy=False)
    if library == "pyarrow":
        import pyarrow as pa

        return pa.table(plain)
    import polars as pl

    return pl.DataFrame([pl.Series(name, values, strict=False) for name, values in plain.items()])
