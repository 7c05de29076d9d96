"""Who has stopped playing, judged by the pace of the games themselves."""

import math
from typing import TYPE_CHECKING

import numpy as np

from formbook.arrays import Floats, take
from formbook.columns import as_clock
from formbook.games import Games, in_time_order

if TYPE_CHECKING:
    import polars as pl

_BREAKS = 2
_SHORTEST_HISTORY = 4
_YEAR = 365.0


def active_rows(table: "pl.DataFrame", games: Games) -> tuple["pl.DataFrame", float]:
    """A table of ratings without those who had stopped by its last game; and the rest allowed."""
    if "last_played" not in table.columns or len(table) == 0:
        return table, math.inf
    last_played = as_clock(table["last_played"].to_numpy().astype(games.time.dtype))
    so_far = games.clock <= last_played.max()
    rest = longest_rest(games if so_far.all() else games[so_far])
    return table.filter(last_played >= last_played.max() - rest), rest


def longest_rest(games: Games) -> float:
    """How long a competitor can go without a game and still count as active.

    That is twice the median competitor's longest break, which takes in the gap between seasons
    where the usual wait would not. With dates it is at least a year. Nobody retires in a history
    of under four times that length, such as one tournament.
    """
    breaks, clock = _longest_breaks(games), games.clock
    if not (breaks > 0).any():
        return math.inf
    rest = _BREAKS * float(np.median(breaks[breaks > 0]))
    if np.ptp(clock) < _SHORTEST_HISTORY * rest:
        return math.inf
    return max(rest, _YEAR) if games.has_dates else rest


def _longest_breaks(games: Games) -> Floats:
    """Each competitor's longest wait between two games, or 0."""
    games = in_time_order(games)[0]
    sides = games.contents.sides
    # One plain sort of (competitor, row) pairs is far quicker than an indirect one.
    pairs = np.stack([sides.a, sides.b], dtype=np.int64)
    pairs <<= 32
    pairs |= np.arange(len(games))
    (pairs := pairs.ravel()).sort()
    time = take(games.clock, pairs.astype(np.int32))
    pairs >>= 32
    waits, is_first = np.diff(time, prepend=time[0]), np.append(True, pairs[1:] != pairs[:-1])
    waits[is_first] = 0
    return np.maximum.reduceat(waits, np.flatnonzero(is_first))
