"""CSV and its relatives.

polars parses a large file for as long as it has one plain row on each line. Python's ``csv`` takes
the rest: it is slower, but starts at once, forgives stray quotes and knows the line of each row.
"""

import csv
import io
import re
from collections import defaultdict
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
from formbook.reading.formats.texts import TextColumns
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
        varied, blocks = self._varied(first), chain([first], read_ahead(others))
        texts = TextColumns(self.header, self.selection.sides)
        measures: dict[int, list[pl.Series]] = defaultdict(list)
        line, rest = first_line, None
        for block in blocks:
            if (part := self._parse_block(block)) is None:
                rest = self.load_by_row(chain([block], blocks), line)
                break
            line += len(part)
            for position, strings in zip(self.selection.positions, part, strict=False):
                if position in varied:
                    measures[position].append(strings)
                else:
                    texts.extend(position, strings)
        if rest is not None and line == first_line:
            return rest
        parsed = {position: frames.parsed(pieces) for position, pieces in measures.items()}
        columns = texts.columns() | frames.polars_columns(self.header, parsed)
        sheet = Sheet(self.header, columns, range(first_line, line))
        return sheet if rest is None else _stacked(sheet, rest)

    def _varied(self, block: bytes) -> set[int]:
        """The columns of numbers and dates that repeat too little to be worth coding."""
        lines = (line.decode() for line in islice(io.BytesIO(block), _SAMPLE_ROWS))
        sample = list(_split(lines, self.separator))
        return {
            position
            for position in (self.selection.measures if self.separator != ";" else ())
            if len({row[position] for row in sample if position < len(row)}) > len(sample) / 2
        }

    def _parse_block(self, block: bytes) -> "pl.DataFrame | None":
        """None unless the block is plainly one row a line, within the header's width."""
        import polars as pl

        if b'"' in block and not self._has_plain_quotes(block):
            return None
        scan = pl.scan_csv(
            block,
            separator=self.separator,
            has_header=False,
            schema={str(position): pl.String for position in range(len(self.header) + 1)},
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
        columns[position] = Column(column.name, texts, np.concatenate(codes))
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
