"""Peers for few competitors: choix and evalica. Neither has a ridge."""

import choix
import evalica
import numpy as np
import pandas as pd

from bench.problems import Problem
from formbook.arrays import Floats


def choix_bradley_terry(games: Problem, tolerance: float) -> Floats:
    cell, cells = games.a * games.size + games.b, games.size**2
    won = np.bincount(cell, games.result, cells).reshape(games.size, -1)
    played = np.bincount(cell, minlength=cells).reshape(games.size, -1)
    return choix.ilsr_pairwise_dense(won + (played - won).T, tol=tolerance, max_iter=1000)


def evalica_winners(games: Problem) -> list[evalica.Winner]:
    """Results in evalica's own coding. Making this list is not timed."""
    coded = {1.0: evalica.Winner.X, 0.5: evalica.Winner.Draw, 0.0: evalica.Winner.Y}
    return [coded[result] for result in games.result.tolist()]


def evalica_bradley_terry(
    games: Problem, winners: list[evalica.Winner], tolerance: float
) -> Floats:
    index = pd.RangeIndex(games.size)
    fitted = evalica.bradley_terry(
        games.a, games.b, winners, index, tolerance=tolerance, limit=10_000
    )
    ratings = np.log(fitted.scores.sort_index().to_numpy())
    return ratings - ratings.mean()
