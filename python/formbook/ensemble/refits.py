"""When to redo work that reads every earlier game, so that a whole walk takes linear time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from formbook.arrays import Array, Codes, Flags
from formbook.games import Games
from formbook.models.walk import Walk, plan_walk

REFIT_GROWTH = 1 / 256
"""All the refits of a walk then cost as much as 256 fits to all its games."""


def lagged(known: Array, growth: float) -> Codes:
    """Hold each count of known games, which never falls, until it has grown by this share.

    Later counts have no say in it, so more games never change the features of earlier ones.
    """
    held, first = np.empty(len(known), dtype=np.int32), 0
    while first < len(known):
        enough = known.dtype.type(min(int(known[first] * (1 + growth)), known[-1]))
        last = int(np.searchsorted(known, enough, side="right"))
        held[first:last], first = known[first], last
    return held


def thrifty_walk(games: Games, tested: Flags, every: float | None) -> Walk:
    """A walk that refits ``every`` so often, or else whenever the games have grown a little."""
    walk = plan_walk(games, tested, every)
    return walk if every is not None else replace(walk, known=lagged(walk.known, REFIT_GROWTH))


def runs(values: Array) -> Iterator[slice]:
    """The stretches of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return map(slice, edges[:-1], edges[1:]) if len(values) else iter(())
