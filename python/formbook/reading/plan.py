"""Decides what each column is for, from the header and the caller's options."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real

from formbook.errors import InputError, some
from formbook.reading import layouts, limits
from formbook.reading.cells import HeaderError, Selection
from formbook.reading.layouts import Layout, key
from formbook.reading.options import ROLES, Options

OUTCOME_ROLES = ("result", "margin", "score_a", "score_b", "scoreline", "drawn")
_TIME_ROLES = ("time", "counter", "day_of_season", "year", "month", "day")
_MEASURES = ("margin", "score_a", "score_b", "time", "counter", "weight")
_PAIRED = {"a": "b", "name_a": "name_b", "score_a": "score_b"}
_OPPOSITE = _PAIRED | {second: first for first, second in _PAIRED.items()}

# Naming a role, or leaving it out, also overrules the layout's other ways to say the same thing.
_OVERRULES = {
    "time": _TIME_ROLES,
    "home": ("home", "venue", "neutral"),
    "score_a": ("score_a", "score_b", "scoreline"),
    "score_b": ("score_a", "score_b", "scoreline"),
}


@dataclass(frozen=True)
class Plan:
    """The position of each role's column, or the constant that stands for it."""

    layout: Layout
    columns: Mapping[str, int]
    constants: Mapping[str, float]
    named: frozenset[str]
    """The roles that the caller gave."""
    flipped: bool
    """Whether the caller's a is the layout's b."""
    covariates: Mapping[str, int]
    extra: Mapping[str, int]

    def is_mirrored(self, role: str) -> bool:
        """Whether the role's values are the wrong way round, because they speak of side b."""
        return self.flipped and role not in self.named

    def selection(self, plain_numbers: bool) -> Selection:
        """What a format has to load. It may parse numbers itself only if they are plain."""
        sides = [self.columns["a"], self.columns["b"]]
        every = [*sides, *self.columns.values(), *self.covariates.values(), *self.extra.values()]
        measures = {self.columns[role] for role in _MEASURES if role in self.columns}
        measures = (measures | set(self.covariates.values())) - {*sides, *self.extra.values()}
        return Selection(list(dict.fromkeys(every)), sides, list(measures) if plain_numbers else [])


class Header:
    """Finds columns by name or by key."""

    def __init__(self, names: Sequence[str]) -> None:
        limits.check("columns", len(names), limits.COLUMNS)
        self.names = names
        self.positions: dict[str, list[int]] = defaultdict(list)
        known = set(names)
        for position, name in enumerate(names):
            first = re.sub(r"(\.\d|_duplicated_\d)$", "", name)  # As frames rename a repeat.
            self.positions[key(first if first in known else name)].append(position)

    def __contains__(self, name: str) -> bool:
        return name in self.names or (key(name) != "" and key(name) in self.positions)

    def named(self, name: str) -> int:
        """The column that the caller means."""
        if name not in self:
            raise HeaderError(f"there is no column {name!r}; {self.listing()}")
        if self.names.count(name) == 1:
            return self.names.index(name)
        return self.only(self.positions[key(name)])

    def matching(self, layout: Layout, role: str) -> list[int]:
        """The columns that have the best of a role's keys."""
        rank = _ranks(layout.headers.get(role, ""))
        best = min(self.positions.keys() & rank.keys(), key=rank.__getitem__, default=None)
        return [] if best is None else self.positions[best]

    def only(self, positions: Sequence[int]) -> int:
        """The one position, unless several columns have the same name."""
        if len(positions) > 1:
            raise InputError(
                f"the columns {some(self.names[position] for position in positions)} have the "
                "same name; rename all but the one to use"
            )
        return positions[0]

    def listing(self) -> str:
        """The columns, for a message."""
        return f"the columns are {some([name[:60] for name in self.names if name], 30)}"


@cache
def _ranks(keys: str) -> dict[str, int]:
    return {name: rank for rank, name in enumerate(dict.fromkeys(keys.split()))}


def make_plan(header: Header, options: Options) -> Plan:
    """Combine the named columns with the first layout that agrees with them."""
    given = {role: value for role in ROLES if (value := getattr(options, role)) is not None}
    named = {role: header.named(name) for role, name in given.items() if isinstance(name, str)}
    layout, flipped = _layout_for(header, named)
    found = {
        _OPPOSITE.get(role, role) if flipped else role: positions
        for role in layout.headers
        if (positions := header.matching(layout, role))
    }
    found |= {side: [named[side]] for side in "ab" if side in named}
    _pair_scores(found, header)
    constants = dict(layout.constants)
    for role in _overruled(given, named, found):
        found.pop(role, None)
        constants.pop(role, None)
    found = _without_rivals(found, named, header)
    columns = {role: header.only(positions) for role, positions in found.items()} | named
    if columns["a"] == columns["b"]:
        raise InputError(f"a and b are both the column {header.names[columns['a']]!r}")
    constants |= {
        role: float(value)
        for role, value in given.items()
        if value is not False and isinstance(value, Real)
    }
    return Plan(
        layout,
        columns,
        constants,
        frozenset(given),
        flipped,
        covariates={name: header.named(name) for name in options.covariates},
        extra={name: header.named(name) for name in options.extra},
    )


def _layout_for(header: Header, named: Mapping[str, int]) -> tuple[Layout, bool]:
    """The layout, and whether the named sides are its sides the other way round."""
    for layout in layouts.LAYOUTS:
        if not (header.matching(layout, "a") and header.matching(layout, "b")):
            continue
        for order in ("ab", "ba"):
            if all(
                key(header.names[named[side]]) in _ranks(layout.headers[role])
                for side, role in zip("ab", order, strict=True)
                if side in named
            ):
                return layout, order == "ba"
    if "a" in named and "b" in named:
        return layouts.NAMED_SIDES, False
    raise HeaderError(
        f"the two sides were not recognised; name their columns with a= and b= ({header.listing()})"
    )


def _pair_scores(found: dict[str, list[int]], header: Header) -> None:
    """Keep scores only in pairs. Two columns of one name follow the order of the sides."""
    if "score_a" not in found or "score_b" not in found:
        found.pop("score_a", None)
        found.pop("score_b", None)
        for word in ("score", "goals", "points", "pts"):
            if len(twins := header.positions.get(word, [])) == 2:
                first, second = twins if found["a"] < found["b"] else reversed(twins)
                found |= {"score_a": [first], "score_b": [second]}
                break
    if "score_a" in found:
        found.pop("scoreline", None)
        if found.get("result", [None])[0] in found["score_a"] + found["score_b"]:
            del found["result"]


def _overruled(
    given: Mapping[str, object], named: Mapping[str, int], found: Mapping[str, list[int]]
) -> set[str]:
    """The roles that are no longer the layout's to fill."""
    roles = {other for role in given.keys() - {"a", "b"} for other in _OVERRULES.get(role, [role])}
    if any(
        found.get(role) != [named.get(role)]
        for role in OUTCOME_ROLES
        if given.get(role, False) is not False
    ):
        roles.update(OUTCOME_ROLES)  # Full-time scores, say, do not go with a half-time result.
    return roles


def _without_rivals(
    found: dict[str, list[int]], named: Mapping[str, int], header: Header
) -> dict[str, list[int]]:
    """Give a column to one role only, and the time to its best source."""
    taken = {*found["a"], *found["b"], *named.values()}
    kept = {
        role: positions
        for role, positions in found.items()
        if role in ("a", "b", "scoreline") or taken.isdisjoint(positions)
    }
    if "home" in kept:
        kept.pop("venue", None)
    if "name_a" not in kept or "name_b" not in kept:
        kept.pop("name_a", None)
        kept.pop("name_b", None)
    counter = key(header.names[kept["counter"][0]]) if "counter" in kept else ""
    if counter != "time" and (layouts.RESTARTS_A_COUNTER - {counter}) & header.positions.keys():
        kept.pop("counter", None)
    sources = (
        ["time"],
        ["day_of_season"],
        ["year", "month", "day"],
        ["year", "month"],
        ["counter"],
    )
    best = next((roles for roles in sources if all(role in kept for role in roles)), [])
    return {role: at for role, at in kept.items() if role in best or role not in _TIME_ROLES}
