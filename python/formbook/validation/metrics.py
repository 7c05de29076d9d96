"""Scores for anyone's forecasts. The formulas are in ``cpp/tune/scorer.hpp``."""

import numpy as np
from numpy.typing import ArrayLike

from formbook import _core
from formbook.arrays import Codes, Floats, factorise
from formbook.columns import refuse
from formbook.errors import InputError, unknown
from formbook.games import Games, played_games
from formbook.models.base import Model
from formbook.models.coding import Coding
from formbook.runtime import engine
from formbook.sources import GamesLike, as_games

METRICS = tuple(_core.Metric.__members__)
MARGIN_METRICS = ("margin_rmse", "margin_mae")
THREE_WAY_METRICS = ("log_loss_3way", "rps")


def score(games: GamesLike, forecasts: ArrayLike, metric: str = "log_loss") -> float:
    """Score forecasts against the games that have a result.

    Args:
        games: Their weights play no part.
        forecasts: One for each game: side a's expected score, or a row of the chances that a
            wins, draws and loses. For a margin metric, the margin.
        metric: ``log_loss``, ``log_loss_3way``, ``brier``, ``rps``, ``rmse``, ``mae``,
            ``accuracy``, ``margin_rmse``, ``margin_mae`` or ``period_rmse``. Lower is better for
            all but accuracy.
    """
    games = as_games(games)
    test = scorable_games(games, metric)
    return score_table(test, _forecast_table(games, forecasts, metric)[games.played], metric)


def score_table(test: Games, table: Floats, metric: str) -> float:
    """The score of rows of win, draw, loss and margin, on games that ``scorable_games`` gave."""
    view = Coding.of(test, ["margin"])[1]
    fold = _core.Fold(view, view, periods=periods(test, metric))
    return engine().score(fold, np.ascontiguousarray(table), kernel_metric(metric))


def check_metric(model: Model, metric: str) -> None:
    """Raise unless the metric exists and can judge the model."""
    kernel_metric(metric)
    if metric in MARGIN_METRICS and not model.forecasts_margins:
        raise InputError(f"{metric} needs a model that forecasts margins, such as Massey")


def kernel_metric(metric: str) -> _core.Metric:
    """Look a metric up by name."""
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    return _core.Metric[metric]


def direction(metric: str) -> int:
    """The sign that turns a score into a loss."""
    return -1 if metric == "accuracy" else 1


def scorable_games(games: Games, metric: str) -> Games:
    """The games with a result, once it is clear that the metric can judge them."""
    kernel_metric(metric)
    played = played_games(games)
    if len(played) == 0:
        raise InputError("there is nothing to score: none of these games has a result")
    if metric == "accuracy" and (played.result == 0.5).all():
        raise InputError("accuracy leaves out draws, and all of these games were drawn")
    if metric in MARGIN_METRICS:
        if games.margin is None:
            raise InputError(f"{metric} needs games with margins or scores")
        if (missing := np.isnan(games.margin) & games.played).any():
            refuse("margin", games.margin, missing, f"is missing, and {metric} needs it")
    return played


def periods(games: Games, metric: str) -> Codes | None:
    """For ``period_rmse``, number each (competitor, period): a's and then b's for every game."""
    if metric != "period_rmse":
        return None
    time = games.time.astype("datetime64[M]") if games.has_dates else games.time + 0.0
    sides = games.contents.sides
    period = factorise(time)[0].astype(np.int64) * len(sides.labels)
    return factorise(np.column_stack([period + sides.a, period + sides.b]).ravel())[0]


def _forecast_table(games: Games, forecasts: ArrayLike, metric: str) -> Floats:
    """Checked rows of win, draw, loss and margin."""
    try:
        given = np.asarray(forecasts, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"forecasts must be numbers: {error}") from None
    shapes = [(len(games),)] + ([] if metric in MARGIN_METRICS else [(len(games), 3)])
    if given.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise InputError(f"forecasts for {metric} must have the shape {wanted}, not {given.shape}")
    table = np.zeros((len(games), 4))
    if metric in MARGIN_METRICS:
        table[:, 3] = given
    elif given.ndim == 2:
        table[:, :3] = given
    elif metric in THREE_WAY_METRICS and (games.result == 0.5).any():
        raise InputError(f"{metric} needs the chances of a win, a draw and a loss: predict_proba")
    else:
        table[:, 0], table[:, 2] = given, 1 - given

    if (wrong := ~np.isfinite(table).all(axis=1) & games.played).any():
        refuse("forecast", given, wrong, "is not a finite number; score only games with a forecast")
    if metric not in MARGIN_METRICS:
        impossible = (table < -1e-9).any(axis=1) | (np.abs(table.sum(axis=1) - 1) > 1e-3)
        if (wrong := impossible & games.played).any():
            refuse("forecast", given, wrong, "is impossible; chances lie in 0 to 1 and add up to 1")
    return table
