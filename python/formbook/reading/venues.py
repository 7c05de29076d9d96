"""Who is at home."""

import numpy as np

from formbook.arrays import Array, Flags
from formbook.reading import layouts
from formbook.reading.cells import Column
from formbook.reading.codings import words
from formbook.reading.numerals import MISSING
from formbook.reading.table import Table

_TRUTH = words("true t yes y 1 1.0", 1) | words("false f no n 0 0.0", 0)
_PLACES = (
    words("h home vs vs. v w white 1 +1 1.0", 1)
    | words("a away road @ at b black -1 -1.0", -1)
    | words("n neutral 0 0.0", 0)
)


def flags(column: Column) -> Flags:
    """Each row's yes or no. No value is a no."""
    meanings = _TRUTH | dict.fromkeys(MISSING, 0) | {column.name.casefold(): 1, "x": 1}
    return column.convert(
        lambda text: meanings[text.casefold()], bool, "is not true or false; correct it"
    )


def read_home(table: Table) -> Array | None:
    """1 where a is at home, -1 where b is, and 0 on neutral ground; or None if it is not said."""
    plan, columns = table.plan, table.columns
    home: Array | None = None
    if "home" in plan.constants:
        home = np.broadcast_to(_whole(plan.constants["home"]), len(table))
        if "venue" in columns:  # The layout says who is at home, unless nobody is.
            home = np.where(_says_neutral(table), np.int8(0), home)
    elif role := next((role for role in ("home", "venue") if role in columns), None):
        home = _places(table, role)
    if "neutral" in columns:
        if home is None and "result" in plan.constants:
            table.set_aside.add("neutral")  # The winner is listed first, so the host is unknown.
            return None
        home = np.where(flags(columns["neutral"]), np.int8(0), np.int8(1) if home is None else home)
    return -home if home is not None and plan.is_mirrored("home") else home


def _whole(constant: float) -> np.int8 | float:
    return np.int8(constant) if constant in (-1, 0, 1) else constant


def _says_neutral(table: Table) -> Flags:
    column = table.columns["venue"].as_text()
    neutral = [text.casefold() in ("n", "neutral") for text in column.values.tolist()]
    if not any(neutral):
        table.set_aside.add("venue")
    return column.by_row(neutral)


def _places(table: Table, role: str) -> Array | None:
    column = table.columns[role].as_text()
    texts = [text.casefold() for text in column.values.tolist()]
    meanings = _PLACES | ({"": 1} if "@" in texts else {})
    if set(texts) <= {*_TRUTH, ""} and set(texts) - {"n", ""} and role == "home":
        # In one team's log, "not at home" is away. Elsewhere it is neutral, as 0 is in Games.
        as_numbers = role in table.plan.named and set(texts) <= {"0", "1", ""}
        away = table.plan.layout is layouts.TEAM_AND_OPPONENT and not as_numbers
        meanings = {word: yes or -away for word, yes in _TRUTH.items()}
    places = column.by_row(np.array([meanings.get(text, np.nan) for text in texts]))
    if (unknown := np.isnan(places)).any() and role == "home":
        side = table.side_named(column)
        places = np.where(unknown & (side != 0), side, places)
        unknown &= side == 0
    if role == "venue" and unknown.mean() >= 0.5:
        table.set_aside.add(role)
        return None
    if unknown.any():
        column.refuse(
            unknown,
            "does not say where a plays; write H, A or N (or 1, -1 or 0), or pass home=0",
        )
    return places.astype(np.int8)
