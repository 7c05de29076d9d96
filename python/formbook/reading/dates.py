"""Dates and times in their usual spellings."""

import datetime as dt
import re
from contextlib import suppress
from functools import lru_cache

import numpy as np

from formbook.arrays import Array, Floats, factorise
from formbook.columns import DATES
from formbook.reading.cells import Column
from formbook.reading.numerals import MISSING

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2}
_ZONE_HOURS |= {"est": -5, "edt": -4, "pst": -8, "pdt": -7}  # Others, such as IST, are ambiguous.

_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?|")
_CLOCK = re.compile(
    r"(?:t|,? +(?:at +)?)(?P<hour>\d{1,2})(?::(?P<minute>\d\d)|(?= ?[ap]\.?m))"
    r"(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>[a-z]*) ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
_PARTS = re.compile(r"\d+|\?+|[^\W\d]+")
_YEAR_LAST = re.compile(r"(?:[a-zA-Z]+\W+)?(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d\d")
_UNKNOWN = re.compile(r"\?{4}.*|tb[acd]")
_COMPACT_DATES = 1000_01_01, 2999_12_31
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30")
_SPREADSHEET_DAYS = 25_569, 73_051  # 1970 to 2100


def day_orders(column: Column) -> set[bool]:
    """True if some date can only have the day first, and False if some only the month."""
    texts = [] if column.codes is None else column.values.tolist()
    return {
        int(found[1]) > 12
        for found in map(_YEAR_LAST.match, texts)
        if found and (int(found[1]) > 12) != (int(found[2]) > 12)
    }


def dates(column: Column, dayfirst: bool | None, remedy: str) -> Array:
    """Each row's moment in UTC, and NaT for none."""
    if column.codes is None:
        return column.values.astype(DATES)
    texts = column.values.tolist()
    if all(map(_PLAIN_ISO.fullmatch, texts)):
        with suppress(ValueError):
            return column.by_row(np.array(texts, dtype=DATES))
    if dayfirst is None:
        _refuse_doubtful_order(column)
    order = {True: " with the day first", False: " with the month first", None: ""}[dayfirst]
    order = order if any(map(_YEAR_LAST.match, texts)) else ""
    problem = f"is not a date{order}; {remedy}"
    return column.convert(lambda text: _moment(text, bool(dayfirst)), DATES, problem)


def compact_dates(column: Column, numbers: Floats) -> Array | None:
    """Numbers such as 20240131 as dates, or None if these are other numbers."""
    low, high = _COMPACT_DATES
    if ((numbers[:1] < low) | (numbers[:1] > high)).any():
        return None
    codes, distinct = factorise(numbers)
    year, month, day = distinct // 10_000, distinct // 100 % 100, distinct % 100
    fits = (distinct >= low) & (distinct <= high) & (month >= 1) & (month <= 12) & (day <= 31)
    if fits[codes].sum() <= 0.5 * np.count_nonzero(~np.isnan(numbers)):
        return None
    return from_parts(column, year[codes], month[codes], day[codes])


def spreadsheet_dates(numbers: Floats) -> Array | None:
    """The day numbers that a spreadsheet shows for unformatted dates; or None for other numbers."""
    low, high = _SPREADSHEET_DAYS
    if ((numbers < low) | (numbers > high)).any():
        return None
    seconds = np.round(numbers * 86_400).astype("timedelta64[s]")
    return np.asarray(_SPREADSHEET_EPOCH + seconds, dtype=DATES)


def from_parts(column: Column, year: Floats, month: Floats, day: Floats) -> Array:
    """Dates from their years, months and days. A date that does not exist is the column's fault."""
    known = ~np.isnan(year + month + day)
    with np.errstate(invalid="ignore"):
        months = np.where(known, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
        days = months + np.where(known, day - 1, 0).astype("timedelta64[D]")
    wrong = (month < 1) | (month > 12) | (day % 1 != 0) | (days.astype(months.dtype) != months)
    if (known & wrong).any():
        column.refuse(known & wrong, "does not make a real date; correct it")
    return np.where(known, days, np.datetime64("NaT", "D")).astype(DATES)


def is_date(text: str) -> bool:
    """Whether the text is a date, with the day or the month first."""
    for dayfirst in (True, False):
        with suppress(KeyError, OverflowError, ValueError):
            return _moment(text, dayfirst) is not None
    return False


def month_number(text: str) -> float:
    """A month's number, from its name or its number."""
    return _MONTHS.get(text.casefold()) or float(text or "nan")


def _refuse_doubtful_order(column: Column) -> None:
    parts = [_YEAR_LAST.match(text) for text in column.values.tolist()]
    firsts, seconds = (np.array([int(p[i]) if p else 0 for p in parts]) for i in (1, 2))
    day_first, month_first = (firsts > 12) & (seconds <= 12), (seconds > 12) & (firsts <= 12)
    if day_first.any() and month_first.any():
        rarer, usual = sorted((column.by_row(day_first), column.by_row(month_first)), key=np.sum)
        other = column.cell(int(usual.argmax()))
        column.refuse(rarer, f"has day and month in another order than {other!r}; use one order")
    if (doubtful := (firsts != seconds) & (firsts <= 12) & (seconds <= 12)).any():
        column.refuse(
            column.by_row(doubtful),
            "may have the day or the month first, and no other date settles it; "
            "pass dayfirst=True or dayfirst=False",
        )


def _moment(text: str, dayfirst: bool) -> dt.datetime | None:
    text = " ".join(text.casefold().split())
    if text in MISSING or _UNKNOWN.fullmatch(text):
        return None
    if clock := _CLOCK.search(text):
        return _day(text[: clock.start()], dayfirst) + _since_midnight_utc(clock)
    return _day(text, dayfirst)


@lru_cache(maxsize=2**16)
def _day(text: str, dayfirst: bool) -> dt.datetime:
    if len(text) == 8 and text.isdecimal():
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    # PGN writes ?? for an unknown month or day, and a month alone stands for its first day.
    parts = ["1" if "?" in part else part for part in _PARTS.findall(_FILLER.sub("", text))]
    if len(parts) == 2 and re.fullmatch(r"\d{4}[-/]\d\d|[a-z]+\W+\d{4}", text):
        parts.insert(2 if parts[0].isdecimal() else 1, "1")
    first, second, third = parts
    if len(first) == 4 and first.isdecimal():
        year, month, day = first, second, third
    elif second in _MONTHS or (dayfirst and first not in _MONTHS):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    return dt.datetime(_full_year(year), _MONTHS.get(month) or int(month), int(day))


def _full_year(year: str) -> int:
    """Two digits stand for the latest such year that is at most ten years ahead."""
    if len(year) not in (2, 4):
        raise ValueError(year)
    latest = dt.date.today().year + 10
    return int(year) if len(year) == 4 else latest - (latest - int(year)) % 100


def _since_midnight_utc(clock: re.Match[str]) -> dt.timedelta:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if hour > (12 if clock["half"] else 24) or minute > 59 or second >= 61:
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = int(clock["hours"] or 0) + int(clock["minutes"] or 0) / 60
    zone = _ZONE_HOURS[clock["zone"] or "utc"] + (-offset if clock["sign"] == "-" else offset)
    return dt.timedelta(hours=hour - zone, minutes=minute, seconds=second)
