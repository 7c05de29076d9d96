"""What every format is read into, before any value has a meaning."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NoReturn, TypeAlias

import numpy as np

from formbook.arrays import Array, Codes, Flags, factorise, take, used_codes
from formbook.errors import CellError, InputError, some


class SourceCellError(CellError):
    """A wrong value, with the source's own header and spelling."""


@dataclass(frozen=True)
class Column:
    """Numbers or dates, one a row; or else trimmed texts, with each row's index into them.

    Results repeat a few texts many times, so each text is interpreted once and NumPy does the rest.
    """

    name: str
    values: Array
    codes: Array | None = None

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def __getitem__(self, rows: slice | Array) -> "Column":
        if self.codes is None:
            return Column(self.name, self.values[rows])
        [codes], texts = _renumbered([self.codes[rows]], self.values)
        return Column(self.name, texts, codes)

    @property
    def holds_numbers(self) -> bool:
        """Whether the source stored numbers, and not their spellings."""
        return self.values.dtype.kind in "biuf"

    def as_text(self) -> "Column":
        """The same column as texts. A missing value is the empty text."""
        if self.codes is not None:
            return self
        codes, distinct = factorise(self.values)
        return Column(self.name, texts_of(distinct.tolist()), codes)

    def by_row(self, by_value: Sequence[object] | Array) -> Array:
        """Spread something that is known of each value over the rows."""
        spread = np.asarray(by_value)
        return spread if self.codes is None else take(spread, self.codes)

    def equals(self, text: str) -> Flags:
        """Which rows hold this text."""
        if self.codes is None:
            return np.isnan(self.values) if text == "" else np.zeros(len(self), dtype=bool)
        matches = self.values == text
        return self.by_row(matches) if matches.any() else np.zeros(len(self), dtype=bool)

    def cell(self, row: int) -> object:
        """One row's value, as the source had it."""
        return self.values.item(row if self.codes is None else self.codes[row])

    def convert(self, meaning: Callable[[str], object], dtype: Any, problem: str) -> Array:
        """Each row's meaning. A text that raises ``ValueError`` or ``KeyError`` is refused."""
        text = self.as_text()
        meanings, wrong = [], np.zeros(len(text.values), dtype=bool)
        for code, value in enumerate(text.values.tolist()):
            try:
                meanings.append(meaning(value))
            except (KeyError, OverflowError, ValueError):
                wrong[code] = True
        if wrong.any():
            self.refuse(text.by_row(wrong), problem)
        return text.by_row(np.array(meanings, dtype=dtype))

    def refuse(self, wrong: Flags, problem: str) -> NoReturn:
        """Raise for the first wrong row."""
        row = int(wrong.argmax())
        raise SourceCellError(row, self.name, self.cell(row), problem)


def pooled(columns: Sequence[Column]) -> tuple[list[Codes], Array]:
    """Each column as codes into one array of texts, which is in order of appearance."""
    texts = [column.as_text() for column in columns]
    pools = {id(column.values): column.values for column in texts}
    start = dict(zip(pools, accumulate(map(len, pools.values()), initial=0), strict=False))
    codes = [
        np.asarray(column.codes) + np.int32(shift)
        if (shift := start[id(column.values)])
        else np.asarray(column.codes)
        for column in texts
    ]
    return _renumbered(codes, np.concatenate(list(pools.values())))


def _renumbered(columns: Sequence[Array], texts: Array) -> tuple[list[Codes], Array]:
    """New codes, and only the texts that are used, in order of appearance."""
    used = used_codes(columns, len(texts))
    if np.array_equal(used, np.arange(len(used))):
        return [codes.astype(np.int32, copy=False) for codes in columns], texts[: len(used)]
    code = np.empty(len(texts), np.int32)
    code[used] = np.arange(len(used))
    return [take(code, codes) for codes in columns], texts[used]


def texts_of(values: Iterable[object]) -> Array:
    """Any values as trimmed texts."""
    return np.array([v.strip() if type(v) is str else _spell(v) for v in values], dtype=object)


def _spell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def column_of(name: str, items: Sequence[object]) -> Column:
    """A column from Python values, one a row."""
    kinds = set(map(type, items))
    if float in kinds and kinds <= {float, type(None)}:
        return Column(name, np.array(items, dtype=np.float64))
    if kinds & {list, dict, bool}:  # Containers have no hash, and True has that of 1.
        items = texts_of(items).tolist()
    codes, distinct = factorise(np.fromiter(items, object, len(items)))
    return Column(name, texts_of(distinct.tolist()), codes)


@dataclass(frozen=True)
class Selection:
    """The positions of the columns that a format has to load."""

    positions: Sequence[int]
    sides: Sequence[int] = ()
    """Those that hold the competitors, which may share their texts."""
    measures: Sequence[int] = ()
    """Those whose spelling does not matter, and that may be loaded as numbers or dates."""


class HeaderError(InputError):
    """This row is not the header of a table of results."""


Choose: TypeAlias = Callable[[Sequence[str]], Selection]
"""Picks the columns to load from a header, or raises ``HeaderError``."""


@dataclass(frozen=True)
class Sheet:
    """The chosen columns of one file, worksheet or frame."""

    header: Sequence[str]
    columns: Mapping[int, Column]
    places: Array | range
    """Where each row is in the source, counted in ``unit``."""
    unit: str = "line"
    source: str = ""
    """The file's name. A frame has none."""
    semicolons: bool = False
    """Semicolons between fields are a sign of commas in numbers."""

    def __len__(self) -> int:
        return len(self.places)

    def where(self, rows: Iterable[int]) -> str:
        """Some rows' places, for a message."""
        places = [int(self.places[row]) for row in rows]
        where = f"{self.unit}{'s' * (len(places) > 1)} {some(places, 10)}"
        return f"{self.source}, {where}" if self.source else where

    def without_filler(self) -> "Sheet":
        """Leave out empty rows, and the repeats of the header that joined files have."""
        first, *others = self.columns.values()
        empty, repeat = first.equals(""), first.equals(first.name)
        if not (empty.any() or repeat.any()):
            return self
        for column in others:
            empty, repeat = empty & column.equals(""), repeat & column.equals(column.name)
        could_be_a_game = all(len(column.name) == 1 for column in self.columns.values())
        rows = np.flatnonzero(~(empty if could_be_a_game else empty | repeat))
        if len(rows) == len(self):
            return self
        columns = {position: column[rows] for position, column in self.columns.items()}
        return replace(self, columns=columns, places=np.asarray(self.places)[rows])
