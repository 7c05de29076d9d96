"""Finds a table's header below any titles and notes."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from formbook.errors import InputError
from formbook.reading.cells import Choose, HeaderError, Selection

ROWS_SEARCHED = 50

_Place = TypeVar("_Place")


def find_header(
    rows: Mapping[_Place, Sequence[str]], choose: Choose
) -> tuple[_Place, list[str], Selection]:
    """The first row that is understood as a header: its place, its cells and the columns to load.

    If there is none, the error is that of the fullest row, which is the likeliest header.
    """
    refusal, most = InputError("there is nothing in it"), 0
    for place, row in rows.items():
        header = [cell.strip() for cell in row]
        try:
            return place, header, choose(header)
        except HeaderError as error:
            if (filled := sum(map(bool, header))) > most:
                refusal, most = error, filled
    raise refusal
