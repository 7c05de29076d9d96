"""Tables for people to read. Rich's own are far too slow for thousands of rows."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from formbook.spreadsheet import visible

_DIGITS = 4
_SCORE_DIGITS = 5  # Rival settings often differ only in the fifth.
_NARROWEST_PROSE = 20
_LONGEST_RULE = 60


def lay_out(columns: Mapping[str, Sequence[Any]], width: int | None = None) -> list[str]:
    """The header, a rule, and the rows. A last column of prose wraps; nothing is cut short."""
    *first, last = (_column(name, values) for name, values in columns.items())
    indent = sum(len(rule) + 2 for _, rule, *_ in first)
    if not width:
        last[1] = last[1][:_LONGEST_RULE]
    elif _NARROWEST_PROSE <= (room := width - indent) < len(last[1]):
        new_line = "\n" + " " * indent
        last = [last[0], last[1][:room], *(new_line.join(textwrap.wrap(c, room)) for c in last[2:])]
    return ["  ".join(cells).rstrip() for cells in zip(*first, last, strict=True)]


def as_text(value: object) -> str:
    """One value, such as a setting, on its own."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    return "none" if value is None else visible(str(value))


def _column(name: str, values: Sequence[Any]) -> list[str]:
    """The header, a rule and the values, all of one width."""
    present = [value for value in values if value is not None]
    decimals = _decimals(present, _SCORE_DIGITS if name == "score" else _DIGITS)
    kinds = set(map(type, present))
    is_plain = kinds <= {int, str} and "".join(map(str, present)).isprintable()
    write = str if is_plain else as_text if decimals is None else f"{{:z.{decimals}f}}".format
    cells = [visible(name), *("" if value is None else write(value) for value in values)]
    widths = list(map(len if "".join(cells).isascii() else _width, cells))
    widest = max(widths)
    on_right = all(issubclass(kind, int | float) for kind in kinds)
    header, *rows = (
        " " * (widest - width) + cell if on_right else cell + " " * (widest - width)
        for cell, width in zip(cells, widths, strict=True)
    )
    return [header, "-" * widest, *rows]


def _decimals(values: Sequence[Any], digits: int) -> int | None:
    """Enough for the largest number's digits. None if the values are short as they are."""
    numbers = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    if all(float(as_text(number)) == number for number in numbers):
        return None
    return min(max(digits - 1 - math.floor(math.log10(max(map(abs, numbers)))), 0), digits + 2)


def _width(text: str) -> int:
    """The columns that text takes on a terminal, where some characters take two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
