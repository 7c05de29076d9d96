"""``Games``: checked, immutable results, in the caller's row order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from formbook import columns
from formbook.arrays import Array, Flags, Floats, frozen, is_sorted
from formbook.errors import InputError
from formbook.labels import Label, Sides, as_label, encode, encode_in_place
from formbook.tables import Library


@dataclass(frozen=True)
class Origin:
    """How some games were read, so that fixtures can be read, and tables returned, alike."""

    library: Library = "polars"
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    """The checked parts of a ``Games``. The rest of formbook works on these."""

    sides: Sides
    columns: dict[str, Array]
    """Always "result", and whichever other columns were given."""
    covariates: dict[str, Array]
    extra: dict[str, Array]
    names: dict[str, str]
    """By label, as text."""
    origin: Origin
    all_played: bool
    """False if some results may be missing."""


class Games:
    """Games between two sides, a and b.

    Args:
        a: Each game's first side, as strings or whole numbers. 73 and "73" are one competitor.
        b: Its opponent.
        result: a's score, from 0 to 1. It follows from the margin or the scores if it is not
            given. A game with a missing result has not been played: it is never fitted or scored.
        margin: a's points minus b's.
        score_a: a's points.
        score_b: b's points.
        time: Numbers in any unit, or dates, whose unit is the day. Without it, row order is time.
        season: Numbers, or strings that sort in order.
        home: 1 where a is at home or has White, -1 where b is, and 0 on neutral ground.
        weight: How many games each row counts for in a fit.
        context: A category, such as the court surface.
        covariates: Named columns of numbers that favour a when they are positive.
        extra: Named columns that are only carried along.
        names: What tables show for each label.

    Raises:
        InputError: A value cannot be used. The message has its row, counted from 0, and column.
    """

    __slots__ = ("_contents",)

    def __init__(
        self,
        a: ArrayLike | Sides,
        b: ArrayLike | None = None,
        result: ArrayLike | None = None,
        *,
        margin: ArrayLike | None = None,
        score_a: ArrayLike | None = None,
        score_b: ArrayLike | None = None,
        time: ArrayLike | None = None,
        season: ArrayLike | None = None,
        home: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        context: ArrayLike | None = None,
        covariates: Mapping[str, ArrayLike] | None = None,
        extra: Mapping[str, ArrayLike] | None = None,
        names: Mapping[Any, str] | None = None,
    ) -> None:
        sides = a if isinstance(a, Sides) else _encode_sides(a, b)
        size = len(sides.a)
        outcomes, missing = _outcomes(
            _given(size, result=result, margin=margin, score_a=score_a, score_b=score_b), size
        )
        others = _given(size, time=time, season=season, home=home, weight=weight, context=context)
        self._adopt(
            Contents(
                sides=sides,
                columns=outcomes | {name: _CHECKS[name](given) for name, given in others.items()},
                covariates={
                    name: columns.numbers(
                        name, columns.as_column(name, given, size), complete=True
                    )[0]
                    for name, given in (covariates or {}).items()
                },
                extra={
                    name: columns.as_column(name, given, size).copy()
                    for name, given in (extra or {}).items()
                },
                names={str(as_label(label)): str(name) for label, name in (names or {}).items()},
                origin=Origin(),
                all_played=missing == 0,
            )
        )

    def _adopt(self, contents: Contents) -> None:
        sides = {"a": contents.sides.a, "b": contents.sides.b}
        for group in (sides, contents.columns, contents.covariates, contents.extra):
            for column in group.values():
                frozen(column)
        self._contents = contents

    def __getstate__(self) -> Contents:
        return self._contents

    def __setstate__(self, contents: Contents) -> None:
        self._adopt(contents)

    def __len__(self) -> int:
        return len(self._contents.sides.a)

    def __getitem__(self, rows: int | slice | ArrayLike) -> "Games":
        """The games that a mask, a slice or some row numbers pick."""
        if not isinstance(rows, slice):
            rows = _row_numbers(rows, len(self))
        whole = self._contents
        return from_contents(
            replace(
                whole,
                sides=whole.sides[rows],
                columns={name: column[rows] for name, column in whole.columns.items()},
                covariates={name: column[rows] for name, column in whole.covariates.items()},
                extra={name: column[rows] for name, column in whole.extra.items()},
            )
        )

    def __repr__(self) -> str:
        competitors = len(self._contents.sides.without_unused_labels().labels)
        given = ", ".join([*self._contents.columns, *self._contents.covariates])
        return f"<Games: {len(self):,} games, {competitors:,} competitors; {given}>"

    @property
    def contents(self) -> Contents:
        """The codes and columns behind the properties, for formbook's own use."""
        return self._contents

    @property
    def a(self) -> Array:
        """The label of each game's first side."""
        return frozen(self._contents.sides.labels.values[self._contents.sides.a])

    @property
    def b(self) -> Array:
        """The label of each game's second side."""
        return frozen(self._contents.sides.labels.values[self._contents.sides.b])

    @property
    def result(self) -> Floats:
        """The score of side a, from 0 to 1. It is NaN for a game that has not been played."""
        return self._contents.columns["result"]

    @property
    def played(self) -> Flags:
        """Which games have a result."""
        return ~np.isnan(self.result)

    @property
    def margin(self) -> Floats | None:
        """The points of a minus those of b, if known."""
        return self._contents.columns.get("margin")

    @property
    def score_a(self) -> Floats | None:
        """The points of a, if known."""
        return self._contents.columns.get("score_a")

    @property
    def score_b(self) -> Floats | None:
        """The points of b, if known."""
        return self._contents.columns.get("score_b")

    @property
    def time(self) -> Array:
        """Numbers or ``datetime64`` dates, as given; or else the row numbers."""
        given = self._contents.columns.get("time")
        return frozen(np.arange(len(self), dtype=np.float64)) if given is None else given

    @property
    def clock(self) -> Floats:
        """The times as numbers. Dates are days since 1970."""
        return columns.as_clock(self.time)

    @property
    def has_times(self) -> bool:
        """Whether times were given."""
        return "time" in self._contents.columns

    @property
    def has_dates(self) -> bool:
        """Whether the times are dates."""
        return self.has_times and self.time.dtype.kind == "M"

    @property
    def season(self) -> Array | None:
        """Each game's season, if known."""
        return self._contents.columns.get("season")

    @property
    def home(self) -> Array:
        """1 where a is at home, -1 where b is, and 0 on neutral ground."""
        return self._contents.columns.get("home", np.broadcast_to(np.int8(0), len(self)))

    @property
    def weight(self) -> Floats:
        """How many games each row counts for in a fit."""
        return self._contents.columns.get("weight", np.broadcast_to(1.0, len(self)))

    @property
    def context(self) -> Array | None:
        """Each game's category, if known. A game without one has None."""
        return self._contents.columns.get("context")

    @property
    def covariates(self) -> Mapping[str, Floats]:
        """Named numbers that favour a when they are positive."""
        return MappingProxyType(self._contents.covariates)

    @property
    def extra(self) -> Mapping[str, Array]:
        """The columns that are only carried along."""
        return MappingProxyType(self._contents.extra)

    @property
    def names(self) -> Mapping[Label, str]:
        """What tables show for each label that has a name."""
        labels, names = self._contents.sides.labels, self._contents.names
        pairs = zip(labels.values.tolist(), labels.as_text(), strict=True) if names else ()
        return {label: names[text] for label, text in pairs if text in names}


def from_contents(contents: Contents) -> Games:
    """Wrap parts that have been checked already."""
    games = Games.__new__(Games)
    games._adopt(contents)
    return games


def played_games(games: Games) -> Games:
    """Those that have a result."""
    if games.contents.all_played:
        return games
    return from_contents(replace(games[games.played].contents, all_played=True))


def counted_games(games: Games) -> Games:
    """Those that a fit learns from: they have a result, and some weight."""
    played = played_games(games)
    weight = played.contents.columns.get("weight")
    return played if weight is None or weight.all() else played[weight > 0]


def as_moment(name: str, value: object, games: Games) -> float:
    """A number or a date, as a reading of the games' clock."""
    wanted = "a date, such as '2020-01-31'" if games.has_dates else "a number"
    try:
        time = columns.times(columns.as_column(name, value, 1))
    except InputError:
        time = None
    if time is None or (time.dtype.kind == "M") != games.has_dates:
        raise InputError(f"{name} must be {wanted}, like the games' times, not {value!r}")
    return float(columns.as_clock(time)[0])


def in_time_order(games: Games) -> tuple[Games, slice | Array]:
    """The games sorted by time, with ties in row order; and the rows that they came from."""
    if not games.has_times or is_sorted(games.time):
        return games, slice(None)
    order = np.argsort(games.time, kind="stable")
    return games[order], order


def _encode_sides(a: ArrayLike, b: ArrayLike | None) -> Sides:
    if b is None:
        raise InputError("Games needs both sides, a and b. To read a table, use formbook.read")
    if sides := encode_in_place(a, b):
        return sides
    side_a = columns.as_column("a", a)
    return encode(side_a, columns.as_column("b", columns.as_column("b", b), len(side_a)))


def _given(size: int, **values: ArrayLike | None) -> dict[str, Array]:
    return {
        name: columns.as_column(name, given, size)
        for name, given in values.items()
        if given is not None
    }


def _outcomes(given: Mapping[str, Array], size: int) -> tuple[dict[str, Array], int]:
    """The result, margin and scores, each filled in from the next; and the missing results."""
    found: dict[str, Array] = {
        name: columns.numbers(name, column)[0] for name, column in given.items() if name != "result"
    }
    if ("score_a" in found) != ("score_b" in found):
        raise InputError("give both score_a and score_b, or neither")
    if "score_a" in found:
        for name, other in (("score_a", "score_b"), ("score_b", "score_a")):
            if (alone := np.isnan(found[name]) & ~np.isnan(found[other])).any():
                columns.refuse(name, found[name], alone, "is missing, but the other score is not")
        found.setdefault("margin", found["score_a"] - found["score_b"])
    if "result" in given:
        result, missing = columns.numbers("result", given["result"], 0, 1)
    elif found:
        result, missing = columns.results_of(found["margin"])
    else:
        result, missing = np.full(size, np.nan), size
    return {"result": result} | found, missing


_CHECKS: dict[str, Any] = {
    "time": columns.times,
    "season": columns.seasons,
    "home": columns.venues,
    "weight": lambda column: columns.numbers("weight", column, 0, complete=True)[0],
    "context": columns.categories,
}


def _row_numbers(rows: ArrayLike, size: int) -> Array:
    picked = np.atleast_1d(rows)
    if picked.dtype == bool and picked.shape == (size,):
        return np.flatnonzero(picked)
    if (
        picked.ndim == 1
        and (picked.dtype.kind in "iu" or picked.size == 0)
        and picked.dtype != bool
    ):
        return picked.astype(np.intp)
    raise InputError(
        f"pick games by a slice, row numbers, or a mask of {size:,} true and false values"
    )
