"""A table of what was known before each game, for any learner."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from formbook.columns import as_duration
from formbook.ensemble.columns import Columns
from formbook.ensemble.opinions import (
    Opinion,
    distinct_names,
    opinion_now,
    opinion_then,
)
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
    named = {name: column[walk.row_order] for name, column in columns.named().items()}
    return to_table(named, games.contents.origin.library, copy=False)


def walk_through(games: Games) -> Walk:
    """The walk that visits every game."""
    walk = plan_walk(games, np.ones(len(games), dtype=bool))
    if len(walk.history) == 0:
        raise InputError("features need results: no game has a result and a weight above 0")
    return walk


def columns_then(
    models: Sequence[Model], walk: Walk, last: int, every: float | None, n_threads: int | None
) -> tuple[Columns, list[Opinion]]:
    """The features of a walk through every game, and the models' opinions that are among them."""
    records = Records(walk.history, n_threads)
    careers = records.careers(walk.test, walk.known)
    opinions = [opinion_then(model, walk.test, careers, every, n_threads) for model in models]
    columns = records.columns(walk.test, walk.known, careers, last)
    return _gathered(models, opinions, walk.history, columns), opinions


def columns_now(
    models: Sequence[Model], records: Records, fixtures: Games, last: int
) -> tuple[Columns, list[Opinion]]:
    """The same for fixtures that follow the records, to which the models have been fitted."""
    careers = records.careers(fixtures, None)
    opinions = [opinion_now(model, fixtures, careers) for model in models]
    columns = records.columns(fixtures, None, careers, last)
    return _gathered(models, opinions, records.history, columns), opinions


def _gathered(
    models: Sequence[Model], opinions: Sequence[Opinion], history: Games, records: Columns
) -> Columns:
    parts = [
        opinion.columns(name, model, history)
        for name, model, opinion in zip(distinct_names(models), models, opinions, strict=True)
    ]
    return reduce(or_, [*parts, records])
