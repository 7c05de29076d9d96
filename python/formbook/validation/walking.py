"""Forecasts of each game from the games before it."""

import numpy as np

from formbook.arrays import Floats
from formbook.columns import as_duration
from formbook.games import as_moment
from formbook.models.base import Model, as_model
from formbook.sources import GamesLike, as_games


def walk_forward(
    model: Model,
    games: GamesLike,
    start: object = None,
    *,
    every: object = None,
    n_threads: int | None = None,
) -> Floats:
    """Forecast each game from strictly earlier games. Games at one time do not see one another.

    Args:
        model: Its settings are used. It is not changed.
        games: In any order. Those without a result are forecast too.
        start: The first time to forecast, as a number or a date. By default, the first of all.
        every: How long a batch model goes between refits, in the games' unit of time or as a
            ``timedelta``. By default it refits at each new time. An online model takes one pass
            and is always up to date.
        n_threads: The result does not depend on it.

    Returns:
        The chances that a wins, draws and loses, in the games' row order. NaN before ``start``.
    """
    model, games = as_model(model), as_games(games)
    interval = None if every is None else as_duration("every", every)
    tested = games.clock >= (-np.inf if start is None else as_moment("start", start, games))
    forecasts = np.full((len(games), 3), np.nan)
    if tested.any():
        forecasts[tested] = model.walk(games, tested, interval, n_threads)[:, :3]
    return forecasts
