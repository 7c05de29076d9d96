"""Numbers as people write them: 1,5 and 1.5, 1 200 and 1,200, and 2½."""

import math
import re
import unicodedata

import numpy as np

from formbook.arrays import Array, Floats
from formbook.reading.cells import Column

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014", "?"})
"""What stands for no value, in any column but those of names."""

_SPACES_AND_SIGNS = str.maketrans("\u2212\u2013", "--", " '\u2019")
_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3})+"
_NUMBER = {
    point: re.compile(
        rf"[-+]?(?:(?:\d+|{_GROUPED % re.escape(comma)})(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for point, comma in (".,", ",.")
}
_SPACED = re.compile(r"[-+\u2212\u2013]?(?:\d{1,3}(?:[ '\u2019]\d{3})+)?[\d.,eE+-]*")
_HALF = re.compile(r"(\d*) ?½|1/2")
_PADDED = re.compile(r"0\d")


def number(text: str, point: str) -> float:
    """The number that a text spells with this decimal mark. Raises ``ValueError`` if none."""
    if half := _HALF.fullmatch(text):
        return int(half[1] or 0) + 0.5
    plain = unicodedata.normalize("NFKC", text)  # For full-width digits and fixed spaces.
    plain = plain.translate(_SPACES_AND_SIGNS) if _SPACED.fullmatch(plain) else plain
    if _NUMBER[point].fullmatch(plain):
        return float(plain.replace("," if point == "." else ".", "").replace(",", "."))
    if text.casefold() in MISSING:
        return math.nan
    raise ValueError(text)


def is_number(text: str, point: str) -> bool:
    """Whether the text spells a number, or no value at all."""
    try:
        number(text, point)
    except ValueError:
        return False
    return True


class Numerals:
    """Reads columns of numbers. Each column settles its own decimal mark, unless one is given."""

    def __init__(self, decimal: str | None, semicolons: bool) -> None:
        self._decimal, self._semicolons = decimal, semicolons

    def numbers(self, column: Column, remedy: str = "correct it") -> Floats:
        """Each row's number, and NaN for none."""
        if column.holds_numbers:
            return column.values.astype(np.float64, copy=False)
        point = self._point(column.as_text())
        return column.convert(
            lambda text: number(text, point), np.float64, f"is not a number; {remedy}"
        )

    def are_numbers(self, column: Column) -> bool:
        """Whether every value is a number or missing."""
        if column.codes is None:
            return column.holds_numbers
        return all(is_number(text, ".") or is_number(text, ",") for text in column.values)

    def plain_values(self, column: Column) -> Array:
        """Whole numbers, numbers or texts: the first that loses nothing."""
        if column.codes is None:
            return column.values
        if self.are_numbers(column) and not any(map(_PADDED.match, column.values)):
            numbers = self.numbers(column)
            if not (np.abs(numbers) >= 2**53).any():
                return numbers.astype(np.int64) if (numbers % 1 == 0).all() else numbers
        return column.by_row(np.where(column.values == "", np.array(None), column.values))

    def _point(self, column: Column) -> str:
        if self._decimal:
            return self._decimal
        usual, other = ",." if self._semicolons else ".,"
        texts = column.values.tolist()
        telling = [text for text in texts if "," in text or "." in text]
        for text in telling:
            if is_number(text, usual) != is_number(text, other):
                return usual if is_number(text, usual) else other
        if doubtful := {text for text in telling if other in text and is_number(text, other)}:
            column.refuse(
                column.by_row([text in doubtful for text in texts]),
                'may have a decimal mark or a thousands mark; pass decimal="." or decimal=","',
            )
        return usual
