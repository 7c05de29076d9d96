"""Elo, Glicko-2 and TrueSkill with their published settings.

Errors are in rating points, from evalica, from riix by period, and from the ``trueskill`` package.
riix game by game and Elo-MMR-Py are the fastest peers, but depart from the published methods.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np

import formbook as fb
from bench.harness import OURS, Row, compare
from bench.peers import classics
from bench.problems import Problem, league, problem_of
from formbook.arrays import Floats
from formbook.models.leaderboard import ELO_POINTS
from formbook.models.trueskill import BETA_IN_LOG_ODDS

WITHIN = 0.01


def _race(job: str, contenders: Mapping[str, Callable[[], Floats]], reference: Floats) -> list[Row]:
    """Formbook must agree with the reference. A peer that does not is timed all the same."""
    rows = compare(job, contenders, lambda ratings: np.abs(ratings - reference).max(), math.inf)
    if not rows[0].our_error <= WITHIN:
        raise SystemExit(f"{job}: formbook is {rows[0].our_error:g} from the reference")
    return rows


def _leads(model: fb.Model, games: Problem, points: float, timed: bool = False) -> Floats:
    """Ratings by number, less a newcomer's."""
    model.fit(fb.Games(games.a, games.b, games.result, time=games.time if timed else None))
    return points * games.in_full(model)


def elo() -> list[Row]:
    games = league(10_000, 1_000_000)
    evalica = classics.evalica_elo(games)
    contenders = {OURS: lambda: _leads(fb.Elo(), games, ELO_POINTS), "evalica": evalica}
    return _race(f"Elo, {games.name}", contenders, evalica())


def glicko2() -> list[Row]:
    # riix is quickest when its periods have a few hundred games.
    simulated = fb.simulate_league(500, 200_000, n_periods=500, home_advantage=0)
    games = problem_of("500 players, 0.2M games", simulated)
    contenders = {
        OURS: lambda: _leads(fb.Glicko2(period=1), games, ELO_POINTS, timed=True),
        "riix, by period": lambda: classics.riix_glicko2(games, "batched"),
        "riix, game by game": lambda: classics.riix_glicko2(games, "iterative"),
    }
    return _race(f"Glicko-2, {games.name}", contenders, classics.riix_glicko2(games, "batched"))


def trueskill() -> list[Row]:
    games, settings = league(500, 40_000), classics.ELO_MMR_TRUESKILL
    points = settings["beta"] / BETA_IN_LOG_ODDS
    contenders = {
        OURS: lambda: _leads(fb.TrueSkill(**settings), games, points),
        "Elo-MMR-Py": lambda: classics.elo_mmr_trueskill(games),
    }
    return _race(f"TrueSkill, {games.name}", contenders, classics.package_trueskill(games))


JOBS = {job.__name__: job for job in (elo, glicko2, trueskill)}
