"""The models that suit some games, and their tuning."""

from dataclasses import replace

import numpy as np

from formbook.ensemble.mixture import surprise
from formbook.ensemble.refits import takes
from formbook.ensemble.rehearsal import Rehearsal
from formbook.games import Games
from formbook.models import BradleyTerry, Ferreira, Kalman, Massey, Poisson
from formbook.models.compiled import CompiledModel
from formbook.tuning import tune
from formbook.tuning.space import search_space
from formbook.validation.evaluation import evaluate
from formbook.validation.metrics import MARGIN_METRICS, THREE_WAY_METRICS

PURPOSES = {
    Kalman.name: "follows skill and form from game to game",
    Massey.name: "reads the margins",
    Poisson.name: "reads the goals as counts",
    BradleyTerry.name: "weighs all the results together",
    Ferreira.name: "judges those with few games by their opposition",
}
"""Why each family is tried."""

_PACES_IN_HALF_LIFE = 20
_MOST_MEAN_GOALS = 6  # Above this, scores are points that come in lumps, and not rare events.
_TRIALS_FOR_EACH_SETTING = 20
_SHARE_WALKED = 2 / 3
_LOOSE_TOLERANCE = 0.01  # In a search. Tighter fits take longer and rank settings alike.


def tuned_members(rehearsal: Rehearsal, metric: str, n_threads: int | None) -> list[CompiledModel]:
    """Kalman, and then the batch models that suit the games."""
    members = [
        _tuned(model, rehearsal, metric, n_threads) for model in _suitable(rehearsal, metric)
    ]
    games = rehearsal.history
    if _counts_goals(games) and isinstance(massey := members[1], Massey):
        # Poisson is slow to tune, and forgets at the rate that suits Massey.
        goals = Poisson(ridge=1, half_life=massey.half_life, season_weight=massey.season_weight)
        members.append(goals)
    return members


def _suitable(rehearsal: Rehearsal, metric: str) -> list[CompiledModel]:
    """Kalman, which takes any games, and the batch models that see most in these.

    The other online models add nothing to Kalman. Batch models do, as they judge old games afresh.
    """
    games, half_life = rehearsal.history, None
    if len(games) == 0:
        return [Kalman()]
    if games.has_times and rehearsal.has_order and rehearsal.pace:
        half_life = _PACES_IN_HALF_LIFE * rehearsal.pace
    massey, bradley_terry = (
        Massey(ridge=2, half_life=half_life),
        BradleyTerry(ridge=1, half_life=half_life),
    )
    if not takes(massey, games):
        return [Kalman(), bradley_terry, Ferreira(half_life=half_life)]
    if metric in MARGIN_METRICS or _counts_goals(games):
        return [Kalman(), massey]
    return [Kalman(), massey, bradley_terry]


def _counts_goals(games: Games) -> bool:
    if games.score_a is None or games.score_b is None or len(games) == 0:
        return False
    return (
        takes(Poisson(), games) and (games.score_a + games.score_b).mean() <= 2 * _MOST_MEAN_GOALS
    )


def _tuned(
    model: CompiledModel, rehearsal: Rehearsal, metric: str, n_threads: int | None
) -> CompiledModel:
    """The model with its settings moved towards the best, as far as the evidence warrants.

    A search of k settings gains about k / 2 in log likelihood by luck alone. After a gain of G,
    each setting goes the share G / (G + k) of the way, much as in the James-Stein estimator.
    """
    if not rehearsal.is_possible or (model.online and not rehearsal.has_order):
        return model
    if model.online:  # It calibrates itself, and one pass tests it on most of the games.
        start, folds, fixed = model, [rehearsal.walk(_SHARE_WALKED)], ["scale"]
    else:
        start, folds = model.clone(tolerance=_LOOSE_TOLERANCE), rehearsal.folds
        # What is left to the model has no value to move part of the way from.
        unset = [name for name, value in model.settings().items() if value is None]
        fixed = [name for name in ("half_life", "slope") if name in unset]
    likelihood = _likelihood_for(metric)
    axes = search_space(start, [fold.train for fold in folds], {}, fixed)
    budget = _TRIALS_FOR_EACH_SETTING * len(axes)
    best = tune(
        start, folds, likelihood, fixed=fixed, budget=budget, restarts=0, n_threads=n_threads
    )

    before = evaluate(start, folds, likelihood, n_threads=n_threads)
    games = sum(before.games)
    gain = surprise(before.score, games, likelihood) - surprise(best.score, games, likelihood)
    if gain <= 0:
        return model
    share, moved = gain / (gain + len(axes)), {}
    for name, axis in axes.items():
        if (value := best.params[name]) is not None:
            way = replace(axis, start=value).start_position - axis.start_position
            moved[name] = float(axis.values_at(np.array([axis.start_position + share * way]))[0])
    return model.clone(**moved)


def _likelihood_for(metric: str) -> str:
    """Settings are told apart best by likelihood. The blend is then fitted to the metric itself."""
    if metric in MARGIN_METRICS:
        return "margin_rmse"
    return "log_loss_3way" if metric in THREE_WAY_METRICS else "log_loss"
