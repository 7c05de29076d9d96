"""Excel workbooks, through fastexcel."""

from collections.abc import Sequence
from typing import Any

from formbook.errors import InputError, some, unknown
from formbook.reading.cells import Choose, Sheet
from formbook.reading.formats.frames import polars_columns
from formbook.reading.formats.header import ROWS_SEARCHED, find_header


def load(data: bytes, choose: Choose, wanted: Sequence[str] | None) -> list[Sheet]:
    """Load the wanted worksheets, or else the only one that holds results."""
    try:
        import fastexcel
    except ImportError:
        raise InputError("to read Excel workbooks, pip install 'formbook[excel]'") from None
    try:
        book = fastexcel.read_excel(data)
        for name in wanted or ():
            if name not in book.sheet_names:
                raise unknown("sheet", name, book.sheet_names)
        frames = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in wanted or book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read ({str(error).splitlines()[0]})") from None
    sheets, refusals = {}, {}
    for name, frame in frames.items():
        try:
            sheets[name] = _load_worksheet(name, frame, choose)
        except InputError as error:
            refusals[name] = error
    if refusals and (wanted or not sheets):
        name = max(refusals, key=lambda name: len(frames[name]))
        raise InputError(f"in the sheet {name!r}, {refusals[name]}")
    if len(sheets) > 1 and not wanted:
        raise InputError(f"the sheets {some(sheets)} all hold games; pick one or more with sheet=")
    return list(sheets.values())


def _load_worksheet(name: str, frame: Any, choose: Choose) -> Sheet:
    top = [[cell or "" for cell in row] for row in frame.head(ROWS_SEARCHED).rows()]
    row, header, selection = find_header(dict(enumerate(top, 1)), choose)
    chosen = {position: frame.to_series(position)[row:] for position in selection.positions}
    places = range(row + 1, len(frame) + 1)
    return Sheet(header, polars_columns(header, chosen), places, "row", f" [{name}]")
