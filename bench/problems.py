"""The games that are timed, as the plain arrays that every contender starts from."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

import formbook as fb
from bench.harness import data_folder
from formbook.arrays import Array, Floats


@dataclass(frozen=True)
class Problem:
    """Games in time order, between competitors numbered from 0."""

    name: str
    size: int
    a: Array
    b: Array
    result: Floats
    margin: Floats
    time: Floats

    def __getitem__(self, rows: slice | Array) -> "Problem":
        columns = ("a", "b", "result", "margin", "time")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def folds(self, n: int, horizon: float) -> list[tuple["Problem", "Problem"]]:
        """The spans that ``rolling_folds`` makes."""
        ends = np.searchsorted(self.time, self.time[-1] - horizon * np.arange(n, -1, -1), "right")
        return [(self[: ends[k]], self[ends[k] : ends[k + 1]]) for k in range(n)]

    def in_full(self, model: fb.Model) -> Floats:
        """A fitted model's ratings by number, with 0 for anyone who has no games."""
        ratings = np.zeros(self.size)
        ratings[model.competitors_] = model.skill_
        return ratings


def problem_of(name: str, games: fb.Games) -> Problem:
    """Number the competitors who play."""
    labels, sides = np.unique(np.concatenate([games.a, games.b]), return_inverse=True)
    margin = 2 * games.result - 1 if games.margin is None else games.margin
    a, b = np.split(sides, 2)
    return Problem(name, len(labels), a, b, games.result, margin, games.clock)


@cache
def chess() -> Problem:
    """The 2010 chess contest's training games. A win counts as a margin of 1."""
    return problem_of("chess", fb.read(data_folder() / "chess_2010/training_data.csv"))


def league(competitors: int, games: int) -> Problem:
    """A simulated league."""
    name = f"{competitors:,} players, {games / 1e6:g}M games"
    return problem_of(name, fb.simulate_league(competitors, games, home_advantage=0))
