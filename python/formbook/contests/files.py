"""The contest's small tables: submissions, seeds and slots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from formbook.arrays import Array
from formbook.errors import CellError, InputError
from formbook.reading.cells import Column, HeaderError, Selection, Sheet
from formbook.reading.formats import Opener
from formbook.reading.layouts import Layout
from formbook.reading.numerals import Numerals
from formbook.reading.plan import Header


@dataclass(frozen=True)
class Listing:
    """One file or frame, with its columns under the names that the contest uses today."""

    sheet: Sheet
    columns: Mapping[str, Column]

    def texts(self, name: str) -> list[str]:
        """A column's cells, none of which may be empty."""
        column = self.columns[name].as_text()
        texts: list[str] = column.by_row(column.values).tolist()
        if "" in texts:
            self.refuse(texts.index(""), name, "is empty")
        return texts

    def numbers(self, name: str) -> Array:
        """A column's numbers, with NaN for none."""
        try:
            return Numerals(None, self.sheet.semicolons).numbers(self.columns[name])
        except CellError as error:
            self.refuse(error.row, name, error.problem)

    def seasons(self) -> list[int | None]:
        """Each row's season, or None if there is no such column."""
        if "Season" not in self.columns:
            return [None] * len(self.sheet)
        seasons = self.numbers("Season")
        if (wrong := ~np.isfinite(seasons) | (seasons != seasons.round())).any():
            self.refuse(int(wrong.argmax()), "Season", "is not a year")
        return [int(season) for season in seasons]

    def refuse(self, row: int, name: str, problem: str) -> NoReturn:
        """Raise for one cell."""
        column = self.columns[name]
        cell = "the cell" if column.cell(row) == "" else repr(column.cell(row))
        raise InputError(f"{self.sheet.where([row])}, column {column.name!r}: {cell} {problem}")


def read_listings(source: Any, layout: Layout) -> list[Listing]:
    """Load the layout's columns from anything that ``read`` takes. Only Season may be absent."""

    def positions(names: Sequence[str]) -> dict[str, int]:
        header = Header(names)
        found = {name: header.matching(layout, name) for name in layout.headers}
        if absent := [name for name in found if not found[name] and name != "Season"]:
            raise HeaderError(f"{layout.name} need a column {absent[0]!r}; {header.listing()}")
        return {name: header.only(matches) for name, matches in found.items() if matches}

    sheets = Opener(lambda names: Selection(list(positions(names).values()))).sheets(source)
    listings = [
        Listing(sheet, {name: sheet.columns[at] for name, at in positions(sheet.header).items()})
        for sheet in map(Sheet.without_filler, sheets)
        if len(sheet) > 0
    ]
    if not listings:
        raise InputError(f"the {layout.name} have no rows")
    return listings
