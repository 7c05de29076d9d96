"""One sheet with its plan: the cells of each role, and the rules to read them by."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from formbook.arrays import Array
from formbook.errors import CellError, InputError
from formbook.reading.cells import Column, Sheet, SourceCellError
from formbook.reading.layouts import key
from formbook.reading.names import Naming
from formbook.reading.numerals import Numerals
from formbook.reading.options import Options
from formbook.reading.plan import Plan

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


class Table:
    """A sheet whose columns have roles."""

    def __init__(self, sheet: Sheet, plan: Plan, options: Options, naming: Naming) -> None:
        self.sheet, self.plan, self.options, self.naming = sheet, plan, options, naming
        self.numerals = Numerals(options.decimal, sheet.semicolons)
        self.columns = {role: sheet.columns[position] for role, position in plan.columns.items()}
        self.set_aside: set[str] = set()
        """The roles whose columns turned out to hold something else."""

    def __len__(self) -> int:
        return len(self.sheet)

    def header_key(self, role: str) -> str:
        """The key of a role's header, or nothing if it has no column."""
        return key(self.columns[role].name) if role in self.columns else ""

    @cached_property
    def has_ids(self) -> bool:
        """Whether the sides are ids, in which case matters."""
        return self.header_key("a").endswith("id") and self.header_key("b").endswith("id")

    def side_named(self, column: Column, rows: slice | None = None) -> Array:
        """1 where the column names side a, -1 where it names b, and else 0."""
        a, b = (
            [self.columns[role] for role in (side, f"name_{side}") if role in self.columns]
            for side in "ab"
        )
        if rows:
            column, a, b = column[rows], [c[rows] for c in a], [c[rows] for c in b]
        return self.naming.side_named(column, a, b)

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give a wrong value its place in the source, also if ``Games`` names only its field."""
        try:
            yield
        except CellError as error:
            name, value = error.column, error.value
            by_field = self.columns | {
                n: self.sheet.columns[i] for n, i in self.plan.covariates.items()
            }
            if not isinstance(error, SourceCellError) and name in by_field:
                name, value = by_field[name].name, by_field[name].cell(error.row)
            shown = "the value" if value == "" else _BRIEF.repr(value)
            where = self.sheet.where([error.row])
            raise InputError(f"{where}, column {name!r}: {shown} {error.problem}") from None
