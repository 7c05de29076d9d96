"""A bootstrap of arena votes, and a Dixon-Coles fit to a league season."""

import os
from contextlib import ExitStack

import evalica
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import formbook as fb
from bench.harness import OURS, Row, compare, data_folder
from bench.peers import arena, dense, hand_scipy
from bench.problems import Problem, problem_of
from formbook.arrays import Floats
from formbook.runtime import thread_count

REPLICATES = 1000


def _evalica_ends(games: Problem, winners: list[evalica.Winner]) -> Floats:
    found = evalica.bootstrap(
        evalica.bradley_terry,
        games.a,
        games.b,
        winners,
        index=pd.RangeIndex(games.size),
        n_resamples=REPLICATES,
        bootstrap_method="percentile",
        random_state=0,
        tolerance=1e-4,
    )
    ratings = np.log(found.distribution.sort_index(axis=1).to_numpy())
    return np.quantile(ratings - ratings.mean(axis=1, keepdims=True), [0.025, 0.975], axis=0)


def _scipy_ends(games: Problem, parallel: Parallel) -> Floats:
    share = REPLICATES // parallel.n_jobs
    parts = parallel(
        delayed(hand_scipy.replicates)(games, share, seed) for seed in range(parallel.n_jobs)
    )
    return np.quantile(np.concatenate(parts), [0.025, 0.975], axis=0)


def bootstrap() -> list[Row]:
    """The error is in the ends of the 95% intervals, and is mostly that of sampling.

    arena-rank takes part if ``FORMBOOK_ARENA_PYTHON`` names an interpreter that has it.
    """
    games = problem_of("arena", fb.read(data_folder() / "arena/human.json.gz"))
    winners, parallel = dense.evalica_winners(games), Parallel(thread_count())
    reference = np.quantile(
        hand_scipy.replicates(games, 4 * REPLICATES, 99), [0.025, 0.975], axis=0
    )

    def ours() -> Floats:
        table = fb.bootstrap(
            fb.BradleyTerry(ridge=0), fb.Games(games.a, games.b, games.result), REPLICATES
        )
        return table.sort("competitor")["lower", "upper"].to_numpy().T

    contenders = {
        OURS: ours,
        "evalica": lambda: _evalica_ends(games, winners),
        "hand-tuned SciPy": lambda: _scipy_ends(games, parallel),
    }
    job = f"{REPLICATES:,} bootstrap fits, {len(games.a):,} arena votes"
    with ExitStack() as peers:
        if os.environ.get(arena.INTERPRETER):
            sides = {"model_a": games.a, "model_b": games.b, "winner": games.result}
            votes = {name: column.tolist() for name, column in sides.items()}
            asked = {"votes": votes, "replicates": REPLICATES, "threads": thread_count()}
            contenders["arena-rank"] = peers.enter_context(arena.bootstrapper(asked))
            contenders["arena-rank"]()  # It compiles on its first call.
        return compare(job, contenders, lambda ends: np.abs(ends - reference).max(), 0.03)


def poisson() -> list[Row]:
    """The error is in the chances of a win, a draw and a loss, from penaltyblog's.

    Its optimiser stops a little short of the maximum, so the two differ in the third decimal.
    """
    from penaltyblog.models import DixonColesGoalModel

    games = fb.read(data_folder() / "premier_league/epl0001.csv")
    a, b, goals_a, goals_b = (
        games.a.copy(),
        games.b.copy(),
        games.score_a.astype(int),
        games.score_b.astype(int),
    )

    def peer() -> DixonColesGoalModel:
        model = DixonColesGoalModel(goals_a, goals_b, a, b)
        model.fit()
        return model

    def chances(model: fb.Model | DixonColesGoalModel) -> Floats:
        if isinstance(model, fb.Model):
            return model.predict_proba(games)
        return np.array([model.predict(*sides).home_draw_away for sides in zip(a, b, strict=True)])

    reference = chances(peer())
    contenders = {
        OURS: lambda: fb.Poisson(ridge=0).fit(
            fb.Games(a, b, score_a=goals_a, score_b=goals_b, home=1)
        ),
        "penaltyblog": peer,
    }
    job = "Dixon-Coles fit, a Premier League season"
    return compare(job, contenders, lambda model: np.abs(chances(model) - reference).max(), 0.01)
