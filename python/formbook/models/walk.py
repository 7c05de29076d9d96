"""The plan of a walk through time, in which each game is forecast from strictly earlier ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from formbook.arrays import Array, Codes, Flags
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

    def stages(self) -> Iterator[slice]:
        """The runs of test games that see the same history."""
        edges = [0, *(np.flatnonzero(np.diff(self.known)) + 1).tolist(), len(self.known)]
        return (slice(first, last) for first, last in pairwise(edges))


def plan_walk(games: Games, tested: Flags, every: float | None = None) -> Walk:
    """Plan forecasts of the ``tested`` games, catching up at each time or ``every`` so often."""
    ordered, order = in_time_order(games)
    clock, tested = ordered.clock, tested[order]
    learned_at = clock[tested]
    if every is not None:
        # Each stage starts at a game's own time, so rounding can never move it past that game.
        period = np.floor((learned_at - learned_at[0]) / every + 1e-9)
        learned_at = learned_at[np.searchsorted(period, period)]
    counted = ordered.played & (ordered.weight > 0)
    return Walk(
        history=counted_games(ordered),
        test=ordered[tested],
        known=np.searchsorted(clock[counted], learned_at).astype(np.int32),
        rows=np.arange(len(games))[order][tested],
    )
