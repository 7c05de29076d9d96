"""When competitors played, and the times at which a history looks at the ratings."""

import numpy as np

from formbook.arrays import Array, Floats
from formbook.games import Games
from formbook.labels import Labels

_MOST_SNAPSHOTS = 200


def last_played(games: Games, labels: Labels) -> Array:
    """The time of each competitor's latest game."""
    sides, time = games.contents.sides.recoded(labels), games.time
    ticks = time.view(np.int64) if games.has_dates else time
    latest = np.full(len(labels), ticks.min())
    np.maximum.at(latest, sides.a, ticks)
    np.maximum.at(latest, sides.b, ticks)
    return latest.view(time.dtype)


def snapshot_ends(clock: Floats, every: float | None) -> Array:
    """How many of the games, which are in time order, each snapshot has seen."""
    period = clock if every is None else np.floor((clock - clock[0]) / every + 1e-9)
    ends = np.append(np.flatnonzero(np.diff(period)) + 1, len(clock))
    if every is None and len(ends) > _MOST_SNAPSHOTS:
        return ends[np.linspace(0, len(ends) - 1, _MOST_SNAPSHOTS).round().astype(np.intp)]
    return ends


def last_rows(keys: Array) -> Array:
    """The last row with each distinct key, in the keys' sorted order."""
    return np.asarray(len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1])
