"""When to redo work that reads every earlier game, so that a whole walk takes linear time."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from formbook.arrays import Array, Codes, Flags, Floats
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.compiled import CompiledModel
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


def thrifty_walk(games: Games, tested: Flags, every: float | None, growth: float) -> Walk:
    """A walk that refits at most ``every`` so often, and only after this ``growth`` in games."""
    walk = plan_walk(games, tested, every)
    return replace(walk, known=lagged(walk.known, growth))


def thrifty_forecasts(
    model: Model,
    games: Games,
    tested: Flags,
    every: float | None,
    growth: float,
    n_threads: int | None,
) -> Floats:
    """Forecasts along such a walk. They are NaN once the games lack what a batch model needs."""
    if not isinstance(model, CompiledModel) or model.online:
        return model.walk(games, tested, every, n_threads)
    walk, forecasts = thrifty_walk(games, tested, every, growth), np.full((len(games), 4), np.nan)
    # Once a game lacks something, so does every longer history.
    able = bisect(walk.known, False, key=lambda known: not takes(model, walk.history[:known]))
    if able:
        history, rows = walk.history[: walk.known[able - 1]], walk.rows[:able]
        part = Walk(history, walk.test[:able], walk.known[:able], np.arange(able))
        forecasts[rows] = model.follow(part, n_threads)
    return forecasts[tested]


def takes(model: CompiledModel, games: Games) -> bool:
    """Whether the games have all that the model needs."""
    try:
        model.check_games(games)
    except InputError:
        return False
    return True


def runs(values: Array) -> Iterator[slice]:
    """The stretches of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return map(slice, edges[:-1], edges[1:]) if len(values) else iter(())
