"""How a table of ratings is shown: its scale, its anchor, and who is listed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Array, Floats
from formbook.errors import InputError, some, whole_number
from formbook.labels import Label, as_label

ELO_POINTS = 400 / math.log(10)
"""In one unit of log-odds."""
ELO_ORIGIN = 1500.0

Anchor: TypeAlias = Label | tuple[Label, float] | Mapping[Any, float]
"""A competitor, alone or with the rating that it is to show."""


@dataclass(frozen=True)
class Display:
    """Turns skills into the ratings that a table shows."""

    origin: float
    """The rating of the anchor or, without one, of a skill of 0."""
    points: float
    """In one unit of skill."""
    anchor: int | None

    def ratings(self, skills: Array) -> Floats:
        """The last axis runs over the competitors."""
        leads = skills if self.anchor is None else skills - skills[..., [self.anchor]]
        return self.origin + self.points * leads.astype(np.float64)


def anchored(
    origin: float, points: float, anchor: Anchor | None, identity: Mapping[str, Array]
) -> Display:
    """The display that pins the anchor to its rating, or to ``origin`` if it has none."""
    if anchor is None:
        return Display(origin, points, None)
    given: Any = (
        list(*anchor.items()) if isinstance(anchor, Mapping) and len(anchor) == 1 else anchor
    )
    who, rating = given if isinstance(given, tuple | list) and len(given) == 2 else (given, origin)
    if as_label(who) is None or not isinstance(rating, Real) or not math.isfinite(rating):
        raise InputError(f"anchor must be a competitor, or (competitor, rating), not {anchor!r}")
    return Display(float(rating), points, find(who, identity))


def find(competitor: object, identity: Mapping[str, Array]) -> int:
    """The row of a competitor, given by label or by the name that tables show."""
    text = str(as_label(competitor))
    for column in ("id", "competitor"):
        rows = np.flatnonzero(identity.get(column, np.empty(0)).astype(str) == text)
        if len(rows) > 1:
            ids = some(identity["id"][rows].tolist())
            raise InputError(f"several competitors are named {competitor!r}; give an id: {ids}")
        if len(rows) == 1:
            return int(rows[0])
    raise InputError(f"{competitor!r} is not one of the competitors that were fitted")


def listed(columns: Mapping[str, Array], min_games: int) -> Array:
    """The rows of those with enough games, best first."""
    order = np.argsort(-columns["rating"], kind="stable")
    return order[columns["games"][order] >= whole_number("min_games", min_games, 0)]


def as_level(interval: object) -> float:
    """Check the share of the time that an interval should hold the truth."""
    if not isinstance(interval, Real) or not 0 < float(interval) < 1:
        raise InputError(f"interval must lie between 0 and 1, such as 0.95, not {interval!r}")
    return float(interval)


def bounds(estimate: Floats, std_error: Floats, interval: object) -> dict[str, Array]:
    """The columns of a normal interval."""
    from statistics import NormalDist

    reach = NormalDist().inv_cdf((1 + as_level(interval)) / 2) * std_error
    return {"std_error": std_error, "lower": estimate - reach, "upper": estimate + reach}
