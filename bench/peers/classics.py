"""Peers for Elo, Glicko-2 and TrueSkill. Each returns ratings by number, less a newcomer's."""

import math
from collections.abc import Callable

import elo_mmr_py
import evalica
import numpy as np
import pandas as pd
import trueskill
from riix.models.glicko2 import Glicko2
from riix.utils.data_utils import MatchupDataset

from bench.peers.dense import evalica_winners
from bench.problems import Problem
from formbook.arrays import Floats
from formbook.models.leaderboard import ELO_POINTS

ELO_MMR_TRUESKILL = {
    "initial_deviation": 350,
    "beta": 175,
    "tau": 35,
    "draw_probability": math.erf(1 / (2 * 175)),
}
"""Elo-MMR-Py's TrueSkill has no settings, so the others take these. Its draw margin is 1 point."""


def evalica_elo(games: Problem) -> Callable[[], Floats]:
    winners, index = evalica_winners(games), pd.RangeIndex(games.size)
    return lambda: (
        evalica.elo(games.a, games.b, winners, index, initial=0, k=32)
        .scores.sort_index()
        .to_numpy()
    )


def riix_glicko2(games: Problem, method: str) -> Floats:
    players, sides = list(range(games.size)), np.column_stack([games.a, games.b])
    periods = (games.time - games.time[0]).astype(np.int64)
    model = Glicko2(players, update_method=method)
    model.fit_dataset(MatchupDataset.init_from_arrays(periods, sides, games.result, players))
    return model.mus * ELO_POINTS


def elo_mmr_trueskill(games: Problem) -> Floats:
    def standings(a: str, b: str, result: float) -> list[tuple[str, int, int]]:
        if result == 0.5:
            return [(a, 0, 1), (b, 0, 1)]
        return [(a, 0, 0), (b, 1, 1)] if result else [(b, 0, 0), (a, 1, 1)]

    rows = zip(
        map(str, games.a.tolist()), map(str, games.b.tolist()), games.result.tolist(), strict=True
    )
    rated = elo_mmr_py.rate_latest(
        [elo_mmr_py.Contest(standings(*row)) for row in rows], "trueskill"
    )
    return np.array([rated[str(player)].mu - 1500 for player in range(games.size)])


def package_trueskill(games: Problem) -> Floats:
    settings = dict(ELO_MMR_TRUESKILL)
    system = trueskill.TrueSkill(mu=0, sigma=settings.pop("initial_deviation"), **settings)
    ratings = [system.create_rating()] * games.size
    for a, b, result in zip(games.a.tolist(), games.b.tolist(), games.result.tolist(), strict=True):
        first, second = (a, b) if result else (b, a)
        ratings[first], ratings[second] = trueskill.rate_1vs1(
            ratings[first], ratings[second], drawn=result == 0.5, env=system
        )
    return np.array([rating.mu for rating in ratings])
