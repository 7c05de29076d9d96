"""Who has stopped playing, judged by the pace of the games themselves."""

import math

import numpy as np

from formbook.games import Games

_BREAKS = 2
_SHORTEST_HISTORY = 4
_YEAR = 365.0


def longest_rest(games: Games) -> float:
    """How long a competitor can go without a game and still count as active.

    That is twice the median competitor's longest break, which takes in the gap between seasons
    where the usual wait would not. With dates it is at least a year. Nobody retires in a history
    of under four times that length, such as one tournament.
    """
    import polars as pl

    sides, clock = games.contents.sides, games.clock
    appearances = pl.DataFrame({"who": np.append(sides.a, sides.b), "time": np.tile(clock, 2)})
    breaks = appearances.group_by("who").agg(pl.col("time").sort().diff().max())["time"].to_numpy()
    if not (breaks > 0).any():
        return math.inf
    rest = _BREAKS * float(np.median(breaks[breaks > 0]))
    if np.ptp(clock) < _SHORTEST_HISTORY * rest:
        return math.inf
    return max(rest, _YEAR) if games.has_dates else rest
