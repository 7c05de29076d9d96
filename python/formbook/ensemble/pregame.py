"""A table of what was known before each game, for any learner."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from formbook.arrays import Floats
from formbook.columns import as_duration
from formbook.ensemble.columns import Columns
from formbook.ensemble.opinions import (
    Opinion,
    distinct_names,
    opinion_now,
    opinion_then,
)
from formbook.ensemble.pooling import EVEN
from formbook.ensemble.records import Records
from formbook.ensemble.settings import as_models
from formbook.errors import InputError, whole_number
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.walk import Walk, plan_walk
from formbook.sources import GamesLike, as_games
from formbook.tables import Table, to_table


def features(
    games: GamesLike,
    models: Model | Iterable[Model] = (),
    *,
    last: int = 0,
    every: object = None,
    n_threads: int | None = None,
) -> Table:
    """Describe each game by what strictly earlier games say about its sides.

    Args:
        games: In any order. Those without a result get a row too.
        models: Each adds its forecast and its ratings. They are not changed.
        last: How many of each side's latest games to list in full.
        every: How long a batch model goes between refits. By default it refits whenever the games
            have grown by 0.4%, which keeps the time linear.
        n_threads: The result does not depend on it.

    Returns:
        A table of finite numbers, in the games' row order. Swapping a game's sides swaps its
        ``a_`` and ``b_`` columns, and changes the sign of those that favour a.
    """
    games, members = as_games(games), as_models("models", models, least=0)
    interval = None if every is None else as_duration("every", every)
    walk = walk_through(games)
    columns = columns_then(members, walk, whole_number("last", last, 0), interval, n_threads)[0]
    place = np.argsort(walk.rows)
    named = {name: column[place] for name, column in columns.named().items()}
    return to_table(named, games.contents.origin.library)


def walk_through(games: Games) -> Walk:
    """The walk that visits every game."""
    walk = plan_walk(games, np.ones(len(games), dtype=bool))
    if len(walk.history) == 0:
        raise InputError("features need results: no game has a result and a weight above 0")
    return walk


def columns_then(
    models: Sequence[Model], walk: Walk, last: int, every: float | None, n_threads: int | None
) -> tuple[Columns, Floats]:
    """The features of a walk through every game, and the mean of the models' forecasts."""
    records = Records(walk.history)
    careers = records.careers(walk.test, walk.known)
    opinions = [opinion_then(model, walk.test, careers, every, n_threads) for model in models]
    return _gathered(models, opinions, walk.history, records.columns(walk.test, walk.known, last))


def columns_now(
    models: Sequence[Model], history: Games, fixtures: Games, last: int
) -> tuple[Columns, Floats]:
    """The same for fixtures that follow the history, to which the models have been fitted."""
    records, known = Records(history), np.full(len(fixtures), len(history))
    careers = records.careers(fixtures, known)
    opinions = [opinion_now(model, fixtures, careers) for model in models]
    return _gathered(models, opinions, history, records.columns(fixtures, known, last))


def _gathered(
    models: Sequence[Model], opinions: Sequence[Opinion], history: Games, records: Columns
) -> tuple[Columns, Floats]:
    parts = [
        opinion.columns(name, model, history)
        for name, model, opinion in zip(distinct_names(models), models, opinions, strict=True)
    ]
    mean = np.mean([opinion.forecasts for opinion in opinions] or [EVEN], axis=0)
    return reduce(or_, [*parts, records]), mean
