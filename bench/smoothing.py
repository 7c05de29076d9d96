"""Whole-History Rating on the chess games, to convergence.

whr holds a first rating by two imaginary draws, and formbook by the normal prior of the same
curvature. So the error is the root mean square gap, in log-odds, from whr's latest ratings.
"""

import numpy as np
import whr

import formbook as fb
from bench.harness import OURS, Row, compare
from bench.problems import Problem, chess
from formbook.arrays import Floats
from formbook.models.leaderboard import ELO_POINTS

DRIFT = 100.0
"""In squared Elo points a month."""


def _peer(games: Problem) -> Floats:
    base, winners = whr.Base(w2=DRIFT), {1.0: "B", 0.5: "D", 0.0: "W"}
    columns = games.a.astype(str), games.b.astype(str), games.result, games.time.astype(int)
    for a, b, result, time in zip(*(column.tolist() for column in columns), strict=True):
        base.create_game(a, b, winners[result], time)
    base.iterate_until_converge(verbose=False)
    latest = {int(name): curve[-1][1] for name, curve in base.get_ordered_ratings()}
    return np.array([latest[number] for number in range(games.size)]) / ELO_POINTS


def whole_history() -> list[Row]:
    games, model = chess(), fb.WholeHistory(drift=DRIFT / ELO_POINTS**2)
    reference = _peer(games)
    contenders = {
        OURS: lambda: games.in_full(
            model.fit(fb.Games(games.a, games.b, games.result, time=games.time))
        ),
        "whr": lambda: _peer(games),
    }
    return compare(
        "Whole-History Rating, chess",
        contenders,
        lambda x: np.sqrt(np.mean((x - reference) ** 2)),
        0.1,
    )
