"""pandas, polars and Arrow tables, and Parquet files.

A pandas frame is read with pandas and NumPy alone. It needs no pyarrow, and never starts polars'
threads, which hang in a forked child.
"""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from formbook.arrays import is_arrow_text
from formbook.columns import DATES
from formbook.errors import InputError
from formbook.reading.cells import Choose, Column, Sheet, column_of, texts_of
from formbook.reading.formats.texts import TextColumns
from formbook.sources import polars_may_hang
from formbook.tables import Library

if TYPE_CHECKING:
    import polars as pl

_ROWS_FOR_THREADS = 5_000
_DAY = np.timedelta64(1, "D")
_ISO_DATE = r"^\d{4}-\d\d-\d\d"


def library_of(source: object) -> Library:
    """The library whose tables the owner of this source would like back."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    packages = {kind.__module__.partition(".")[0] for kind in type(first).__mro__}
    return "pandas" if "pandas" in packages else "pyarrow" if "pyarrow" in packages else "polars"


def load(frame: Any, choose: Choose) -> Sheet:
    """Load the chosen columns of a frame."""
    if library_of(frame) == "pandas" and hasattr(frame, "columns"):
        return _load_pandas(frame, choose)
    import polars as pl

    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "dtype"):  # That is one column.
        raise InputError(
            f"games cannot be read from {type(frame).__name__!r}; give a path, an open file or a "
            "data frame, or pass arrays to formbook.Games"
        )
    frame = frame if isinstance(frame, pl.DataFrame) else pl.DataFrame(frame)
    header, selection = frame.columns, choose(frame.columns)
    chosen = {position: frame.to_series(position) for position in selection.positions}
    return Sheet(header, polars_columns(header, chosen, selection.sides), range(len(frame)), "row")


def load_parquet(data: bytes, choose: Choose) -> Sheet:
    """Load the chosen columns of a Parquet file."""
    import polars as pl

    try:
        header = list(pl.read_parquet_schema(io.BytesIO(data)))
        selection = choose(header)
        positions = selection.positions
        frame = pl.read_parquet(io.BytesIO(data), columns=[header[i] for i in positions])
    except pl.exceptions.PolarsError as error:
        raise InputError(f"the file is damaged or cut short ({error})") from None
    columns = polars_columns(header, {i: frame[header[i]] for i in positions}, selection.sides)
    return Sheet(header, columns, range(len(frame)), "row")


def _load_pandas(frame: Any, choose: Choose) -> Sheet:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [str(name) for name in frame.columns.tolist()]
    selection = choose(header)
    columns, texts = {}, TextColumns(header, selection.sides)
    for position in selection.positions:
        series = frame.iloc[:, position]
        if is_arrow_text(series):
            texts.extend(position, series)
        else:
            columns[position] = _pandas_column(header[position], series)
    return Sheet(header, columns | texts.columns(), range(len(frame)), "row")


def _pandas_column(name: str, series: Any) -> Column:
    kind = series.dtype.kind
    if kind == "M":
        return Column(name, series.to_numpy(DATES, na_value=np.datetime64("NaT", "us")))
    if kind == "m":
        return Column(name, series.to_numpy("timedelta64[us]") / _DAY)
    if kind == "f":
        return Column(name, series.to_numpy(np.float64, na_value=np.nan))
    if kind in "biu" and not series.hasnans:
        return Column(name, series.to_numpy())
    try:
        codes, distinct = series.array.factorize()
    except (TypeError, NotImplementedError):  # The cells are lists or the like.
        return column_of(name, list(map(str, series)))
    texts = texts_of([*distinct.tolist(), None])
    return Column(name, texts, np.where(codes < 0, len(distinct), codes).astype(np.int32))


def parsed(pieces: Sequence["pl.Series"]) -> "pl.Series":
    """Texts as numbers or dates if they all plainly are, or else as they were."""
    import polars as pl

    texts = pl.concat(pieces)
    with suppress(pl.exceptions.PolarsError):
        if texts.head(100).str.contains(_ISO_DATE).all():
            return texts.str.to_datetime(time_unit="us", time_zone="UTC")
        return texts.cast(pl.Float64)
    return texts


def polars_columns(
    header: Sequence[str], chosen: Mapping[int, "pl.Series"], sides: Sequence[int] = ()
) -> dict[int, Column]:
    """Columns from series."""
    import polars as pl

    columns, texts = {}, TextColumns(header, sides)
    for position, series in chosen.items():
        name, dtype = header[position], series.dtype
        whole = (dtype.is_integer() or dtype == pl.Boolean) and not series.has_nulls()
        if whole or dtype.is_float() or dtype in (pl.Date, pl.Datetime):
            columns[position] = Column(name, series.to_numpy())
        elif dtype == pl.Duration:
            columns[position] = Column(name, series.to_numpy() / _DAY)
        elif dtype == pl.String:
            texts.extend(position, series)
        elif _worth_threads(series):
            texts.extend(position, series.cast(pl.String))
        else:
            columns[position] = column_of(name, series.to_list())
    return columns | texts.columns()


def _worth_threads(series: "pl.Series") -> bool:
    plain = not (series.dtype.is_nested() or series.dtype.is_object() or series.dtype.is_temporal())
    return plain and len(series) > _ROWS_FOR_THREADS and not polars_may_hang()
