"""CSV and its relatives.

polars parses a large file that has one row on each line. Python's ``csv`` takes the rest: it is
slower, but starts at once, forgives stray quotes and knows the line of each row.
"""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from formbook.errors import InputError
from formbook.reading import limits
from formbook.reading.cells import Choose, Column, Selection, Sheet, column_of
from formbook.reading.formats import frames
from formbook.reading.formats.header import ROWS_SEARCHED, find_header
from formbook.reading.formats.streams import HEAD_BYTES
from formbook.sources import polars_may_hang
from formbook.spreadsheet import unescape

_SEPARATORS = ",;\t|"
_BYTES_FOR_POLARS = 200_000
_SAMPLE_ROWS = 1_000


def load(text: bytes, choose: Choose) -> Sheet:
    """Load the chosen columns of UTF-8 text."""
    if b"\0" in text[:HEAD_BYTES]:
        raise InputError("this is binary data, or UTF-16 without its mark; save it as UTF-8")
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_LENGTH))
    (line, separator), header, selection = find_header(_possible_headers(text), choose)
    table = _Table(text, separator, line, header, selection)
    loaded = None
    if len(text) > _BYTES_FOR_POLARS and not polars_may_hang():
        loaded = table.load_with_polars()
    sheet = table.load_by_row() if loaded is None else loaded
    columns = sheet.columns
    if _any_starts_with("'", columns):
        columns = {position: _unescaped(column) for position, column in columns.items()}
    return replace(sheet, columns=columns, semicolons=separator == ";")


def _possible_headers(text: bytes) -> dict[tuple[int, str], list[str]]:
    """The first lines, split at each separator that they have."""
    lines = text[: 16 * HEAD_BYTES].split(b"\n", ROWS_SEARCHED)[:ROWS_SEARCHED]
    return {
        (number, separator): next(_split([line], separator), [])
        for number, line in enumerate((line.decode(errors="ignore") for line in lines), 1)
        for separator in [mark for mark in _SEPARATORS if mark in line] or ","
    }


def _split(lines: Sequence[str] | Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


class _Table:
    def __init__(
        self, text: bytes, separator: str, line: int, header: list[str], selection: Selection
    ) -> None:
        self._text, self._separator, self._header_line = text, separator, line
        self._header, self._selection = header, selection

    def load_by_row(self) -> Sheet:
        positions, width = self._selection.positions, len(self._header)
        lines, picked = [], []
        for line, row in self._rows():
            if len(row) != width:
                self._refuse_overflow(line, row)
                row += [""] * (width - len(row))
            lines.append(line)
            picked += [row[position] for position in positions]
        columns = {
            position: column_of(self._header[position], picked[offset :: len(positions)])
            for offset, position in enumerate(positions)
        }
        return Sheet(self._header, columns, np.array(lines, dtype=np.int64))

    def load_with_polars(self) -> Sheet | None:
        """None if the text is not plainly one row a line, within the header's width."""
        import polars as pl

        width, selection = len(self._header), self._selection
        varied, names = self._varied_measures(), frames.new_categorical()
        schema: dict[str, pl.DataType] = {str(i): pl.String() for i in range(width + 1)}
        for position in set(selection.positions) - varied:
            shared = position in selection.sides
            schema[str(position)] = names if shared else frames.new_categorical()
        scan = pl.scan_csv(
            self._text,
            separator=self._separator,
            skip_lines=self._header_line,
            has_header=False,
            schema=schema,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )
        overflow = pl.col(str(width)).str.len_bytes().gt(0).alias("overflow")
        with suppress(pl.exceptions.PolarsError):
            frame = scan.select(*map(str, selection.positions), overflow).collect()
            places = range(self._header_line + 1, self._line_count() + 1)
            if len(frame) == len(places) and not frame["overflow"].any():
                loaded = [
                    frames.parsed(frame[str(i)]) if i in varied else frame[str(i)]
                    for i in selection.positions
                ]
                named = dict(zip(selection.positions, loaded, strict=True))
                columns = frames.polars_columns(self._header, named)
                if not _any_starts_with('"', columns):  # polars misses a quote after a space.
                    return Sheet(self._header, columns, places)
        return None

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the line that it starts on."""
        text = io.TextIOWrapper(io.BytesIO(self._text), "utf-8", newline="\n")
        taken: list[str] = []

        def remembered() -> Iterator[str]:
            for line in islice(text, self._header_line, None):
                taken.append(line)
                yield line
            taken.append("")  # A row that asks for more than there is has an open quote.

        line = self._header_line + 1
        try:
            for row in _split(remembered(), self._separator):
                if len(taken) > 1:  # A stray quote must not swallow the rows after it.
                    next(csv.reader(taken, delimiter=self._separator, strict=True))
                yield line, row
                line += len(taken)
                taken.clear()
        except csv.Error:
            raise InputError(
                f"line {line}: a quotation mark is not closed, or a field is longer than "
                f"{limits.FIELD_LENGTH:,} characters"
            ) from None

    def _refuse_overflow(self, line: int, row: list[str]) -> None:
        if beyond := [cell for cell in row[len(self._header) :] if cell.strip()]:
            raise InputError(
                f"line {line}: {beyond[0]!r} is beyond the header's {len(self._header)} columns; "
                f"put quotation marks around a value that contains {self._separator!r}"
            )

    def _varied_measures(self) -> set[int]:
        """The columns of numbers or dates that repeat too little to be worth a dictionary."""
        if self._separator == ";":
            return set()
        sample = [row for _, row in islice(self._rows(), _SAMPLE_ROWS)]
        return {
            position
            for position in self._selection.measures
            if len({row[position] for row in sample if position < len(row)}) > _SAMPLE_ROWS / 2
        }

    def _line_count(self) -> int:
        text = np.frombuffer(self._text, dtype=np.uint8)
        blocks = np.array_split(text, 1 + len(text) // 2**18)  # Four times as fast as bytes.count.
        ends = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)
        return ends + (not self._text.endswith(b"\n"))


def _any_starts_with(mark: str, columns: Mapping[int, Column]) -> bool:
    texts = {id(c.values): c.values for c in columns.values() if c.codes is not None}
    return any(f"\n{mark}" in "\n" + "\n".join(values.tolist()) for values in texts.values())


def _unescaped(column: Column) -> Column:
    """Undo the guard that formbook's own CSV files put on names that look like formulas."""
    if column.codes is None:
        return column
    return replace(column, values=np.array(list(map(unescape, column.values)), dtype=object))
