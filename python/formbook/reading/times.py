"""When each game was played, from whichever columns a table has."""

import numpy as np

from formbook.arrays import Array
from formbook.columns import times as checked_times
from formbook.games import Games
from formbook.reading import dates
from formbook.reading.cells import Column
from formbook.reading.numerals import MISSING, is_number
from formbook.reading.table import Table

_REMEDY = "correct it, or pass time=False to take the rows' order as time"
DAYS_A_SEASON = 365
_SAMPLE_ROWS = 200


def time_column(table: Table) -> Column | None:
    """The one column that holds the times, if there is one."""
    return table.columns.get("time", table.columns.get("counter"))


def read_time(table: Table, games: Games, dayfirst: bool | None) -> Array | None:
    """Numbers or dates, or None if no game has a time. Fixtures without one get the latest."""
    if (time := _stated_time(table, dayfirst)) is None:
        return None
    if (missing := np.isnan(time)).any():
        if missing.all():
            return None
        if (undated := missing & games.played).any():
            roles = ("time", "counter", "day_of_season", "year")
            blamed = next(table.columns[role] for role in roles if role in table.columns)
            blamed.refuse(undated, f"is missing, but the game has a result; {_REMEDY}")
        time = np.where(missing, time[~missing].max(), time)
    return time if time.dtype.kind == "M" else checked_times(time)


def _stated_time(table: Table, dayfirst: bool | None) -> Array | None:
    columns, numbers = table.columns, table.numerals.numbers
    if "day_of_season" in columns and "season" in columns:
        time = DAYS_A_SEASON * numbers(columns["season"]) + numbers(columns["day_of_season"])
    elif "year" in columns:
        month = columns["month"].convert(dates.month_number, float, f"is not a month; {_REMEDY}")
        day = numbers(columns["day"], _REMEDY) if "day" in columns else np.ones(len(table))
        blamed = columns.get("day", columns["month"])
        time = dates.from_parts(blamed, numbers(columns["year"], _REMEDY), month, day)
    elif (column := time_column(table)) is None:
        return None
    elif "counter" in columns and not _counts(table, column):
        table.set_aside.add("counter")
        return None
    else:
        time = _numbers_or_dates(table, column, dayfirst)
    return time


def read_season(table: Table) -> Array | None:
    """Numbers such as 2024, or texts such as "2023/24"."""
    if (column := table.columns.get("season")) is None or column.equals("").all():
        return None
    if table.numerals.are_numbers(column):
        return table.numerals.numbers(column)
    text = column.as_text()
    return text.by_row(text.values)


def _numbers_or_dates(table: Table, column: Column, dayfirst: bool | None) -> Array:
    if not _mostly_numbers(column):
        return dates.dates(column, dayfirst, _REMEDY)
    numbers = table.numerals.numbers(column, _REMEDY)
    as_dates = dates.compact_dates(column, numbers)
    if as_dates is None and "date" in table.header_key("time"):
        as_dates = dates.spreadsheet_dates(numbers)
    return numbers if as_dates is None else as_dates


def _mostly_numbers(column: Column) -> bool:
    if column.codes is None:
        return column.holds_numbers
    texts = [
        text for text in column[:_SAMPLE_ROWS].values.tolist() if text.casefold() not in MISSING
    ]
    return sum(is_number(text, ".") or is_number(text, ",") for text in texts) >= len(texts) / 2 > 0


def _counts(table: Table, column: Column) -> bool:
    """Whether a column such as "round" or "time" measures time, unlike "Final" or "15:00"."""
    if column.codes is None or table.numerals.are_numbers(column):
        return True
    texts = [text for text in column[:_SAMPLE_ROWS].values if text.casefold() not in MISSING]
    if table.header_key("counter") == "time" and any(is_number(text, ".") for text in texts):
        return True
    return any(map(dates.is_date, texts))
