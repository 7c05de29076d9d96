"""The plan of a walk through time, in which each game is forecast from strictly earlier ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from formbook.arrays import Array, Codes, Flags, Floats, is_sorted
from formbook.games import Games, counted_games, in_time_order


@dataclass(frozen=True)
class Walk:
    """Games to learn from and games to forecast, both in time order. They may overlap."""

    history: Games
    test: Games
    known: Codes
    """By test game: how many games of the history came before it."""
    rows: Array
    """By test game: its row in the games that the walk was planned from."""

    @property
    def before_start(self) -> Games:
        """The games that every forecast may use. Settings may be chosen on these alone."""
        return self.history[: self.known[0]]

    @cached_property
    def row_order(self) -> slice | Array:
        """The index that puts the test games back in the order of their rows."""
        return slice(None) if is_sorted(self.rows) else np.argsort(self.rows, kind="stable")

    def stages(self) -> Iterator[slice]:
        """The runs of test games that see the same history."""
        edges = [0, *(np.flatnonzero(np.diff(self.known)) + 1).tolist(), len(self.known)]
        return (slice(first, last) for first, last in pairwise(edges))


def plan_walk(games: Games, tested: Flags, every: float | None = None) -> Walk:
    """Plan forecasts of the ``tested`` games, catching up at each time or ``every`` so often."""
    ordered, order = in_time_order(games)
    history, picked = counted_games(ordered), _as_rows(tested[order])
    clock = ordered.clock
    known = games_before(clock)[picked]
    if every is not None:
        # Each stage starts at a game's own time, so rounding can never move it past that game.
        period = np.floor((clock[picked] - clock[picked][0]) / every + 1e-9)
        known = known[games_before(period)]
    if len(history) < len(ordered):
        counted = ordered.played & (ordered.weight > 0)
        known = (np.cumsum(counted, dtype=np.int32) - counted)[known]
    return Walk(history, ordered[picked], known, np.arange(len(games))[order][picked])


def games_before(clock: Floats) -> Codes:
    """For each of some times, which are in order, how many of them are earlier."""
    earlier = np.arange(len(clock), dtype=np.int32)
    earlier[1:] *= clock[1:] != clock[:-1]
    return np.maximum.accumulate(earlier, out=earlier)


def _as_rows(flags: Flags) -> slice | Array:
    """The rows that are flagged. A slice saves copying their games."""
    first, count = int(flags.argmax()) if len(flags) else 0, np.count_nonzero(flags)
    rows = slice(first, first + count)
    return rows if flags[rows].all() else np.flatnonzero(flags)
