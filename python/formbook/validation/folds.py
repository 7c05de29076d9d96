"""Splits of games into those to learn from and those to forecast."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from formbook.arrays import Flags, Floats, is_sorted
from formbook.columns import as_duration
from formbook.errors import InputError, whole_number
from formbook.games import Games, played_games
from formbook.joining import concat
from formbook.sources import GamesLike, as_games


@dataclass(frozen=True, init=False)
class Fold:
    """Games to fit, and games to forecast. Either may be a data frame.

    Args:
        train: The games to fit.
        test: The games to forecast and score.
        walk: Whether the model goes on learning through the test games, so that each is forecast
            from all strictly earlier games, as in ``walk_forward``.
        every: In a walk, how long a batch model goes between refits.
    """

    train: Games
    test: Games
    walk: bool
    every: float | None

    def __init__(
        self, train: GamesLike, test: GamesLike, *, walk: bool = False, every: object = None
    ) -> None:
        if every is not None and not walk:
            raise InputError("every says how often a walk refits, so it needs walk=True")
        train = as_games(train)
        vars(self).update(
            train=train,
            test=as_games(test, train.contents.origin, every_row=False),
            walk=bool(walk),
            every=None if every is None else as_duration("every", every),
        )

    def joined(self) -> tuple[Games, Flags]:
        """The training games and then the test games that have a result; and which are tests."""
        games = concat([self.train, played_games(self.test)])
        return games, np.arange(len(games)) >= len(self.train)


def as_folds(folds: Fold | Iterable[Fold]) -> list[Fold]:
    """Check an argument that is one fold or several."""
    listed = list(folds) if isinstance(folds, Iterable) else [folds]
    if not listed or not all(isinstance(fold, Fold) for fold in listed):
        raise InputError(
            "folds must be one or more of Fold(train, test); try rolling_folds or kfold"
        )
    return listed


def rolling_folds(
    games: GamesLike,
    n: int = 5,
    horizon: object = None,
    *,
    walk: bool = False,
    every: object = None,
) -> list[Fold]:
    """Folds that each forecast a span of time from all earlier games, oldest first.

    Args:
        games: Those without a result are left out.
        n: How many folds.
        horizon: The length of each span, in the games' unit of time or as a ``timedelta``. The
            last span ends at the last result. By default the spans share the latest third of the
            games about equally.
        walk: Whether the model goes on learning through each span. See ``Fold``.
        every: In a walk, how long a batch model goes between refits.
    """
    n = whole_number("n", n, 1)
    given = as_games(games)
    played, clock = played_games(given), given.clock[given.played]
    if len(played) == 0:
        raise InputError("there are no results to make folds from")
    in_order = is_sorted(clock)
    ordered = clock if in_order else np.sort(clock)
    if horizon is None:
        edges = _even_edges(ordered, n)
    else:
        edges = ordered[-1] - as_duration("horizon", horizon) * np.arange(n, -1, -1)
    ends = np.searchsorted(ordered, edges, side="right")
    if ends[0] == 0:
        raise InputError(
            f"{n} folds with a horizon of {horizon} leave no games to train on, because the "
            f"results span only {ordered[-1] - ordered[0]:g}; use fewer folds or a shorter horizon"
        )
    if (empty := np.diff(ends) == 0).any():
        raise InputError(
            f"fold {empty.argmax() + 1} of {n} has no games in its span of {horizon}; use a "
            "longer horizon, or leave it out to share the games equally"
        )
    spans: list[tuple[slice | Flags, slice | Flags]]
    if in_order:  # Slices share their memory with the whole.
        spans = [(slice(first), slice(first, last)) for first, last in pairwise(ends)]
    else:
        spans = [(clock <= low, (clock > low) & (clock <= high)) for low, high in pairwise(edges)]
    return [Fold(played[train], played[test], walk=walk, every=every) for train, test in spans]


def _even_edges(ordered: Floats, n: int) -> Floats:
    """The last time before each span, and the last time of all."""
    ticks, counts = np.unique(ordered, return_counts=True)
    if len(ticks) <= n:
        raise InputError(
            f"{n} folds need at least {n + 1} distinct times, and these results have "
            f"{len(ticks)}; use fewer folds, or kfold"
        )
    wanted = np.searchsorted(np.cumsum(counts), len(ordered) * np.linspace(2 / 3, 1, n + 1))
    # Where many games share a time, edges would coincide. Earlier ones then move back.
    steps = np.arange(n + 1)
    slack = np.minimum.accumulate((wanted - steps)[::-1])[::-1].clip(min=0)
    return np.asarray(ticks[slack + steps])


def kfold(games: GamesLike, n: int = 5, seed: int = 0) -> list[Fold]:
    """Shuffled folds, in which each game is forecast once from all the other folds' games.

    They are for games without times. Where skills change with time, a fit would see the future
    of the games that it forecasts, so use ``rolling_folds``.
    """
    n = whole_number("n", n, 2)
    played = played_games(as_games(games))
    if len(played) < n:
        raise InputError(f"{n} folds need at least {n} results, and there are {len(played)}")
    fold_of = np.random.default_rng(whole_number("seed", seed, 0)).permutation(len(played)) % n
    return [Fold(played[fold_of != k], played[fold_of == k]) for k in range(n)]
