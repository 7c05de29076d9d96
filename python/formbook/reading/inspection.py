"""``inspect``: how a source was understood, and what is in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from formbook.arrays import Array, factorise
from formbook.errors import some
from formbook.games import Games, played_games
from formbook.labels import Sides
from formbook.reading.mirrors import same_game
from formbook.reading.misspellings import likely_misspellings
from formbook.reading.options import Options
from formbook.reading.reader import read_source
from formbook.reading.table import Table

_ROLE_IN_WORDS = {
    "name_a": "a's name",
    "name_b": "b's name",
    "scoreline": "score_a and score_b",
    "drawn": "draw",
    "venue": "home",
    "counter": "time",
    "day_of_season": "time (365 x season + day)",
    "year": "time (year)",
    "month": "time (month)",
    "day": "time (day)",
}
_LISTED = 10


@dataclass(frozen=True)
class Inspection:
    """The facts about some results that are worth a look before they are rated."""

    sources: list[str]
    layout: str
    columns: dict[str, str]
    """What each column that is used was taken for."""
    unused_columns: list[str]
    games: int
    """Those with a result. The counts and rates below are of these."""
    fixtures: int
    competitors: int
    period: tuple[str, str] | tuple[float, float] | None
    """The first and last time, with dates in ISO form."""
    periods: int | None
    """The number of distinct times."""
    games_per_period: tuple[int, float, int] | None
    """The least, the median and the most."""
    games_per_competitor: tuple[int, float, int] | None
    draw_rate: float | None
    home_rate: float | None
    """The share of games in which one side is at home."""
    home_score: float | None
    """The mean result of the side at home."""
    groups: list[int]
    """The sizes of the groups of competitors that games connect, largest first."""
    duplicates: int
    """The games that equal an earlier one in sides, time, venue, result and margin."""
    misspellings: list[tuple[str, str]]
    """Names, each with the commoner one that it may stand for."""
    warnings: list[str]
    """What ``read`` would warn of."""

    def rows(self) -> list[tuple[str, str]]:
        """Each fact's name and its value in words, for a table of two columns."""
        facts = [
            ("sources", _listed(self.sources)),
            ("layout", self.layout),
            *((f"column {name}", role) for name, role in self.columns.items()),
            ("unused columns", _listed(self.unused_columns)),
            ("games", f"{self.games:,}"),
            ("fixtures", f"{self.fixtures:,}"),
            ("competitors", f"{self.competitors:,}"),
            ("period", " to ".join(map(_time_in_words, self.period or ())) or "no times"),
            ("distinct times", f"{self.periods:,}" if self.periods else ""),
            ("games a time", _spread_in_words(self.games_per_period)),
            ("games a competitor", _spread_in_words(self.games_per_competitor)),
            ("draws", _percentage(self.draw_rate)),
            ("games with a home side", _percentage(self.home_rate)),
            ("home side's score", _percentage(self.home_score)),
            ("connected groups", self._groups_in_words()),
            ("duplicates", f"{self.duplicates:,}"),
            *(("maybe misspelt", f"{a} ({b}?)") for a, b in self.misspellings[:_LISTED]),
            *(("warning", warning) for warning in self.warnings),
        ]
        return [(name, value) for name, value in facts if value]

    def __str__(self) -> str:
        width = max(len(name) for name, _ in self.rows())
        return "\n".join(f"{name:{width}}  {value}" for name, value in self.rows())

    def _groups_in_words(self) -> str:
        sizes = f" (of {some(self.groups)} competitors)" if len(self.groups) > 1 else ""
        return f"{len(self.groups):,}{sizes}"


def inspect(source: Any, **options: Any) -> Inspection:
    """Read a source as ``read`` does, with the same options, and describe it. It does not warn."""
    reading = read_source(source, Options(**options))
    tables, every = reading.tables, reading.games
    games = played_games(every)
    sides = games.contents.sides.without_unused_labels()
    columns = _roles_by_column(tables)
    per_period = np.bincount(factorise(games.time)[0]) if games.has_times else None
    hosted = games.home != 0
    return Inspection(
        sources=[table.sheet.source for table in tables if table.sheet.source],
        layout=", ".join(dict.fromkeys(table.plan.layout.name for table in tables)),
        columns=columns,
        unused_columns=list(
            dict.fromkeys(n for t in tables for n in t.sheet.header if n and n not in columns)
        ),
        games=len(games),
        fixtures=len(every) - len(games),
        competitors=len(sides.labels),
        period=_period(games if len(games) > 0 else every),
        periods=None if per_period is None else len(per_period),
        games_per_period=_spread(per_period),
        games_per_competitor=_spread(np.bincount(np.concatenate([sides.a, sides.b]))),
        draw_rate=_mean(games.result == 0.5),
        home_rate=_mean(hosted),
        home_score=_mean(0.5 + (games.home * (games.result - 0.5))[hosted]),
        groups=_group_sizes(sides),
        duplicates=len(games) - int(same_game(games)[0].max(initial=-1)) - 1,
        misspellings=likely_misspellings(every.contents.sides.without_unused_labels()),
        warnings=list(reading.notes),
    )


def _roles_by_column(tables: Iterable[Table]) -> dict[str, str]:
    roles: dict[str, dict[str, None]] = defaultdict(dict)
    for table in tables:
        plan = table.plan
        uses = [(at, role) for role, at in plan.columns.items() if role not in table.set_aside]
        uses += [(at, "covariate") for at in plan.covariates.values()]
        uses += [(at, "extra") for at in plan.extra.values()]
        for position, role in sorted(uses):
            roles[table.sheet.header[position]][_ROLE_IN_WORDS.get(role, role)] = None
    return {name: ", ".join(words) for name, words in roles.items()}


def _period(games: Games) -> tuple[str, str] | tuple[float, float] | None:
    if not games.has_times or len(games) == 0:
        return None
    first, last = games.time.min(), games.time.max()
    if games.has_dates:
        return str(np.datetime_as_string(first, "auto")), str(np.datetime_as_string(last, "auto"))
    return float(first), float(last)


def _group_sizes(sides: Sides) -> list[int]:
    from scipy.sparse import coo_array, csgraph

    count = len(sides.labels)
    graph = coo_array((np.ones(len(sides.a), dtype=bool), (sides.a, sides.b)), (count, count))
    _, group = csgraph.connected_components(graph, directed=False)
    return sorted(np.bincount(group).tolist(), reverse=True)


def _spread(counts: Array | None) -> tuple[int, float, int] | None:
    if counts is None or len(counts) == 0:
        return None
    return int(counts.min()), float(np.median(counts)), int(counts.max())


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) > 0 else None


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def _time_in_words(time: str | float) -> str:
    return time if isinstance(time, str) else f"{time:.15g}"


def _spread_in_words(spread: tuple[int, float, int] | None) -> str:
    return "" if spread is None else "{1:,g} (median), from {0:,} to {2:,}".format(*spread)


def _percentage(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
