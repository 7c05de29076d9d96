"""A result as the bytes of a table, CSV, JSON or Parquet."""

import io
import json
import re
from collections.abc import Callable
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from formbook import _core
from formbook.arrays import scan_threads
from formbook.cli.layout import lay_out
from formbook.errors import InputError
from formbook.spreadsheet import escape
from formbook.tables import Table, to_table

if TYPE_CHECKING:
    import polars as pl


class Format(StrEnum):
    """The ways to write a result."""

    TABLE = auto()
    CSV = auto()
    JSON = auto()
    PARQUET = auto()


_TIMES = ("time", "last_played", "from", "to")
_SUFFIXES = {
    ".txt": Format.TABLE,
    ".csv": Format.CSV,
    ".json": Format.JSON,
    ".parquet": Format.PARQUET,
}


def format_of(path: str, asked: Format | None = None) -> Format:
    """The format that was asked for, or else the suffix's. A name without one gets CSV."""
    suffix = Path(path).suffix.lower()
    implied = _SUFFIXES.get(suffix)
    if asked and implied not in (asked, None, Format.TABLE):
        raise InputError(f"--format {asked} does not suit the name {path}")
    if suffix and not asked and not implied:
        raise InputError(f"cannot tell the format of {path}; end it with {', '.join(_SUFFIXES)}")
    return asked or implied or Format.CSV


def as_frame(table: Table) -> "pl.DataFrame":
    """A result in polars, with NaN as missing, and times as plain as they can be."""
    import polars as pl

    if not isinstance(table, pl.DataFrame):  # A loaded model may have been fitted on pandas.
        import narwhals as nw

        columns = nw.from_native(table, eager_only=True).to_dict()
        table = to_table({name: column.to_numpy() for name, column in columns.items()})
    frame: pl.DataFrame = table.fill_nan(None)
    return frame.with_columns(_plain_times(column) for column in frame if column.name in _TIMES)


def _plain_times(times: "pl.Series") -> "pl.Series":
    """Dates without a time of day, and whole numbers without a fraction, if all can be."""
    import polars as pl

    plain = times.cast(pl.Date if times.dtype.is_temporal() else pl.Int64, strict=False)
    return plain if plain.cast(times.dtype).equals(times) else times


def encode(frame: "pl.DataFrame", format: Format) -> bytes:
    """The contents of a file."""
    match format:
        case Format.TABLE:
            return ("\n".join(lay_out(frame.to_dict(as_series=False))) + "\n").encode()
        case Format.CSV:
            return _written_by(_with_inert_text(frame).write_csv)
        case Format.JSON:
            # JSON lets some control characters through as they are, and a terminal would obey them.
            return (re.sub("[^ -~]+", _printable_json, frame.write_json()) + "\n").encode()
        case Format.PARQUET:
            return _written_by(frame.write_parquet)


def _written_by(write: Callable[[io.BytesIO], object]) -> bytes:
    write(contents := io.BytesIO())
    return contents.getvalue()


def _with_inert_text(frame: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    texts = [column for column in frame if column.dtype == pl.String]
    distinct = _core.Lexicon()  # Much faster than polars' ``unique``.
    for column in texts:
        distinct.encode(column, scan_threads(column))
    if unsafe := {name: cell for name in distinct.texts() if (cell := escape(name)) != name}:
        frame = frame.with_columns(column.replace(unsafe) for column in texts)
    return frame.rename(escape)


def _printable_json(text: re.Match[str]) -> str:
    return text[0] if text[0].isprintable() else json.dumps(text[0])[1:-1]
