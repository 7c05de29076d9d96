"""Backtests within the training games, which are planned from those games alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from formbook.arrays import Floats, factorise
from formbook.ensemble.refits import REFIT_GROWTH, thrifty_forecasts
from formbook.games import Games, from_contents
from formbook.joining import concat
from formbook.labels import Labels, Sides
from formbook.models.base import Model
from formbook.models.online import pace
from formbook.validation.evaluation import fold_forecasts
from formbook.validation.folds import Fold, kfold

FEWEST_GAMES = 150
"""A backtest on fewer says too little to act on."""
_MOST_GAMES = 500_000
_GAMES_IN_ALL_FOLDS = 800_000  # It bounds the number of folds, and so the time.
_FEWEST_FOLDS, _MOST_FOLDS = 4, 16
_FEWEST_TIMES = 6


@dataclass(frozen=True)
class Rehearsal:
    """Tries models on the training games in the way that they will then be used.

    Args:
        history: Games that count, in time order.
        horizon: How far a fit will look ahead. By default, the usual gap between a competitor's
            games.
        walking: Whether each forecast will come from all earlier games, and not from one fit.
        every: In a walk, how long a batch model goes between refits.
    """

    history: Games
    horizon: float | None = None
    walking: bool = False
    every: float | None = None

    @cached_property
    def games(self) -> Games:
        """The latest of the history, in a form that is the same however it was written down."""
        return _standard_form(_unmerged(self.history[-_MOST_GAMES:]))

    @property
    def is_possible(self) -> bool:
        """Whether there are enough games."""
        return len(self.games) >= FEWEST_GAMES

    @cached_property
    def has_order(self) -> bool:
        """Whether it makes sense to forecast later games from earlier ones."""
        times = np.count_nonzero(np.diff(self.games.clock)) + 1
        return bool(times >= _FEWEST_TIMES) and not self.is_grouped

    @cached_property
    def is_grouped(self) -> bool:
        """Whether rows without times are sorted by competitor, so that their order is not time."""
        if self.games.has_times or len(self.games) < _FEWEST_TIMES:
            return False
        sides = self.games.contents.sides
        pairs = np.column_stack([sides.a, sides.b])
        adjacent, distant = (
            (pairs[:, :, None] == np.roll(pairs, lag, axis=0)[:, None, :]).any(axis=(1, 2)).mean()
            for lag in (1, len(pairs) // 3)
        )
        return bool(1 - adjacent < (1 - distant) / 2)

    @cached_property
    def pace(self) -> float:
        """The usual gap between a competitor's games, or 0 if nobody plays at two times."""
        return pace(self.games)

    def walk(self, share: float) -> Fold:
        """A walk through this share of the games, the latest."""
        first = self._cut(1 - share)
        return Fold(self.games[:first], self.games[first:], walk=True)

    @cached_property
    def folds(self) -> list[Fold]:
        """Single fits, which forecast spans of the latest third of the games.

        Without times, row order may or may not be time, so shuffled folds have an equal say.
        """
        most = int(np.clip(_GAMES_IN_ALL_FOLDS // len(self.games), _FEWEST_FOLDS, _MOST_FOLDS))
        if not self.has_order:
            return kfold(self.games)
        if self.games.has_times:
            return self._spans(self.horizon or self.pace or np.inf, most)
        return self._spans(self.horizon or np.inf, 2) + kfold(self.games, 6)[:2]

    @cached_property
    def test(self) -> Games:
        """The games that ``forecasts`` are of."""
        return concat(fold.test for fold in self._stage)

    @property
    def description(self) -> str:
        """How those games are forecast."""
        if self._stage[0].walk:
            return "each from the games before it"
        kind = "spans of time" if self.games.has_times and self.has_order else "folds"
        return f"in {len(self.folds)} {kind}"

    def forecasts(self, model: Model, n_threads: int | None) -> Floats:
        """A model's rows of win, draw, loss and margin, from games other than the one forecast."""
        if (fold := self._stage[0]).walk:
            tested = np.arange(len(self.games)) >= len(fold.train)
            return thrifty_forecasts(model, self.games, tested, self.every, REFIT_GROWTH, n_threads)
        return np.concatenate([fold_forecasts(model, fold, n_threads) for fold in self.folds])

    @cached_property
    def _stage(self) -> list[Fold]:
        return [self.walk(1 / 3)] if self.walking and self.has_order else self.folds

    def _cut(self, share: float) -> int:
        """How many games come before the time that is this far through them. It is never 0."""
        clock = self.games.clock
        before = np.searchsorted(clock, clock[int(share * len(clock))])
        return int(before or np.searchsorted(clock, clock[0], side="right"))

    def _spans(self, horizon: float, most: int) -> list[Fold]:
        games, clock = self.games, self.games.clock
        fitting = (clock[-1] - clock[self._cut(2 / 3)]) / horizon
        count = int(min(max(fitting, 1 if self.horizon else _FEWEST_FOLDS), most))
        cuts = sorted({self._cut(share) for share in np.linspace(2 / 3, 1, count, endpoint=False)})
        # Rounding must not decide about a game that is exactly one horizon on.
        reach = np.searchsorted(clock, clock[cuts] + horizon * (1 - 1e-9))
        ends = np.minimum(reach, [*cuts[1:], len(games)]).clip(min=np.add(cuts, 1))
        return [Fold(games[:cut], games[cut:end]) for cut, end in zip(cuts, ends, strict=True)]


def _unmerged(games: Games) -> Games:
    """Whole weights become repeated rows. Metrics ignore weights, and 9-1 must not look even."""
    weight = games.weight
    if (weight == 1).all() or (weight != weight.round()).any():
        return games
    unit = max(weight.sum() / _MOST_GAMES, 1.0)
    copies = np.diff((np.append(0, weight.cumsum()) / unit).round()).astype(np.intp)
    contents = games[np.arange(len(games)).repeat(copies)].contents
    columns = contents.columns | {"weight": np.full(copies.sum(), unit)}
    return from_contents(replace(contents, columns=columns))


def _standard_form(games: Games) -> Games:
    """The same games, with nothing left of their labels or of which side was listed first.

    Models ignore both, but for rounding. A search would grow that into different settings.
    """
    contents, home = games.contents, games.home
    a, b = contents.sides.a, contents.sides.b
    debut = np.full(len(contents.sides.labels), len(games))
    for side in (a, b):
        np.minimum.at(debut, side, np.arange(len(games)))
    leads = [games.result - 0.5, home, debut[b] - debut[a], *contents.covariates.values()]
    swap = np.select([lead != 0 for lead in leads], leads, 0) < 0
    sign = np.where(swap, -1, 1).astype(np.int8)

    given = contents.columns
    columns = given | {"result": np.where(swap, 1 - games.result, games.result)}
    columns |= {name: sign * given[name] for name in ("home", "margin") if name in given}
    if "score_a" in given:
        for own, other in (("score_a", "score_b"), ("score_b", "score_a")):
            columns[own] = np.where(swap, given[other], given[own])
    codes, seen = factorise(np.column_stack([np.where(swap, b, a), np.where(swap, a, b)]).ravel())
    return from_contents(
        replace(
            contents,
            sides=Sides(Labels(np.arange(len(seen))), codes[::2].copy(), codes[1::2].copy()),
            columns=columns,
            covariates={name: sign * column for name, column in contents.covariates.items()},
            extra={},
            names={},
        )
    )
