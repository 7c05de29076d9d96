"""CSV and its relatives.

polars parses a large file for as long as it has one plain row on each line. Python's ``csv`` takes
the rest: it is slower, but starts at once, forgives stray quotes and knows the line of each row.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from formbook.errors import InputError
from formbook.reading import limits
from formbook.reading.cells import Choose, Column, Selection, Sheet, column_of, pooled
from formbook.reading.formats import frames
from formbook.reading.formats.header import ROWS_SEARCHED, find_header
from formbook.reading.formats.streams import HEAD_BYTES, read_ahead
from formbook.sources import polars_may_hang
from formbook.spreadsheet import unescape

if TYPE_CHECKING:
    import polars as pl

_SEPARATORS = ",;\t|"
_BYTES_FOR_POLARS = HEAD_BYTES // 2
_SAMPLE_ROWS = 1_000


def load(first: bytes, others: Iterator[bytes], choose: Choose) -> Sheet:
    """Load the chosen columns from blocks of UTF-8 lines."""
    if b"\0" in first:
        raise InputError("this is binary data, or UTF-16 without its mark; save it as UTF-8")
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_LENGTH))
    (line, separator), header, selection = find_header(_possible_headers(first), choose)
    parser = _Parser(separator, header, selection)
    body = b"".join(first.split(b"\n", line)[line:])
    if len(body) > _BYTES_FOR_POLARS and not polars_may_hang():
        sheet = parser.load_by_block(body, others, line + 1)
    else:
        sheet = parser.load_by_row(chain([body], others), line + 1)
    return replace(_unescaped(sheet), semicolons=separator == ";")


def _possible_headers(text: bytes) -> dict[tuple[int, str], list[str]]:
    """The first lines, split at each separator that they have."""
    lines = [
        line[:HEAD_BYTES].decode(errors="ignore")
        for line in islice(io.BytesIO(text), ROWS_SEARCHED)
    ]
    return {
        (number, separator): next(_split([line], separator), [])
        for number, line in enumerate(lines, 1)
        for separator in [mark for mark in _SEPARATORS if mark in line] or ","
    }


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


@dataclass(frozen=True)
class _Parser:
    separator: str
    header: list[str]
    selection: Selection

    def load_by_row(self, blocks: Iterable[bytes], first_line: int) -> Sheet:
        positions, width = self.selection.positions, len(self.header)
        lines, picked = [], []
        for line, row in self._rows(blocks, first_line):
            if len(row) != width:
                self._refuse_overflow(line, row)
                row += [""] * (width - len(row))
            lines.append(line)
            picked += [row[position] for position in positions]
        columns = {
            position: column_of(self.header[position], picked[offset :: len(positions)])
            for offset, position in enumerate(positions)
        }
        return Sheet(self.header, columns, np.array(lines, dtype=np.int64))

    def load_by_block(self, first: bytes, others: Iterator[bytes], first_line: int) -> Sheet:
        schema, blocks = self._schema(first), chain([first], read_ahead(others))
        parts: list[pl.DataFrame] = []
        for block in blocks:
            if (part := self._parse_block(block, schema)) is None:
                line = first_line + sum(map(len, parts))
                rest = self.load_by_row(chain([block], blocks), line)
                return _stacked(self._sheet(parts, first_line), rest) if parts else rest
            parts.append(part)
        return self._sheet(parts, first_line)

    def _schema(self, block: bytes) -> dict[str, "pl.DataType"]:
        """A dictionary for each chosen column, but for numbers and dates that repeat too little."""
        import polars as pl

        lines = (line.decode() for line in islice(io.BytesIO(block), _SAMPLE_ROWS))
        sample = list(_split(lines, self.separator))
        varied = {
            position
            for position in (self.selection.measures if self.separator != ";" else ())
            if len({row[position] for row in sample if position < len(row)}) > len(sample) / 2
        }
        schema: dict[str, pl.DataType] = {str(i): pl.String() for i in range(len(self.header) + 1)}
        schema |= {str(i): frames.new_categorical() for i in set(self.selection.positions) - varied}
        return schema | dict.fromkeys(map(str, self.selection.sides), frames.new_categorical())

    def _parse_block(self, block: bytes, schema: dict[str, "pl.DataType"]) -> "pl.DataFrame | None":
        """None unless the block is plainly one row a line, within the header's width."""
        import polars as pl

        if b'"' in block and not self._has_plain_quotes(block):
            return None
        scan = pl.scan_csv(
            block,
            separator=self.separator,
            has_header=False,
            schema=schema,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )
        overflow = pl.col(str(len(self.header))).str.len_bytes().gt(0).alias("overflow")
        try:
            part = scan.select(*map(str, self.selection.positions), overflow).collect()
        except pl.exceptions.PolarsError:
            return None
        lines = _count(block, "\n") + (not block.endswith(b"\n"))
        return part if len(part) == lines and not part["overflow"].any() else None

    def _has_plain_quotes(self, block: bytes) -> bool:
        """Whether the quotes are in pairs, and none opens after a space, which polars misses."""
        spaced = re.compile(rb' "(?<![^ \n%s] ")' % re.escape(self.separator.encode()))
        return _count(block, '"') % 2 == 0 and not spaced.search(block)

    def _sheet(self, parts: list["pl.DataFrame"], first_line: int) -> Sheet:
        import polars as pl

        frame = pl.concat(parts)
        chosen = {i: frames.parsed(frame[str(i)]) for i in self.selection.positions}
        places = range(first_line, first_line + len(frame))
        return Sheet(self.header, frames.polars_columns(self.header, chosen), places)

    def _rows(self, blocks: Iterable[bytes], line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line that it starts on."""
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for text in map(bytes.decode, chain.from_iterable(map(io.BytesIO, blocks))):
                taken.append(text)
                yield text
            taken.append("")  # A row that asks for more than there is has an open quote.

        try:
            for row in _split(lines(), self.separator):
                if len(taken) > 1:  # A stray quote must not swallow the rows after it.
                    next(
                        csv.reader(
                            taken, delimiter=self.separator, skipinitialspace=True, strict=True
                        )
                    )
                yield line, row
                line += len(taken)
                taken.clear()
        except csv.Error:
            raise InputError(
                f"line {line}: a quotation mark is not closed, or a field is longer than "
                f"{limits.FIELD_LENGTH:,} characters"
            ) from None

    def _refuse_overflow(self, line: int, row: list[str]) -> None:
        if beyond := [cell for cell in row[len(self.header) :] if cell.strip()]:
            raise InputError(
                f"line {line}: {beyond[0]!r} is beyond the header's {len(self.header)} columns; "
                f"put quotation marks around a value that contains {self.separator!r}"
            )


def _count(block: bytes, character: str) -> int:
    """As ``bytes.count``, in a quarter of the time."""
    pieces = np.array_split(np.frombuffer(block, dtype=np.uint8), 1 + len(block) // 2**18)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _stacked(top: Sheet, bottom: Sheet) -> Sheet:
    columns = {}
    for position, column in top.columns.items():
        codes, texts = pooled([column, bottom.columns[position]])
        columns[position] = Column(column.name, texts, codes)
    return replace(top, columns=columns, places=np.concatenate([top.places, bottom.places]))


def _unescaped(sheet: Sheet) -> Sheet:
    """Undo the guard that formbook's own CSV files put on names that look like formulas."""
    pools = {id(c.values): c.values for c in sheet.columns.values() if c.codes is not None}
    plain = {
        pool: np.array(list(map(unescape, texts)), dtype=object)
        for pool, texts in pools.items()
        if "\n'" in "\n" + "\n".join(texts.tolist())
    }
    columns = {
        i: replace(c, values=plain.get(id(c.values), c.values)) for i, c in sheet.columns.items()
    }
    return replace(sheet, columns=columns)
