"""Intervals for ratings and ranks, from fits to randomly reweighted games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from formbook import _core
from formbook.arrays import Array, Codes, factorise, factorise_rows
from formbook.columns import as_column, categories
from formbook.errors import InputError, unknown, whole_number
from formbook.games import Games, counted_games, from_contents
from formbook.models.base import Model, as_model
from formbook.models.batch import RatingModel
from formbook.models.coding import Coding
from formbook.models.leaderboard import Anchor, as_level, listed
from formbook.models.timeline import last_played
from formbook.runtime import engine, thread_count
from formbook.sources import GamesLike, as_games
from formbook.tables import Table, to_table
from formbook.workers import on_cluster, threads_for_task

TASK = 32
"""Replicates in a task. Their bits depend on nothing outside it."""
CLUSTER_FIELDS = ("time", "season", "context")
"""The fields of ``Games`` that can be named as clusters, beside its extra columns."""
_RATINGS_FOR_THREAD = 450_000  # In a batch. More would need fresh memory for each one.
_ITEMS_IN_CACHE = 2**16


def bootstrap(
    model: Model,
    games: GamesLike,
    n: int = 1000,
    seed: int = 0,
    *,
    cluster: str | ArrayLike | None = None,
    interval: float = 0.95,
    elo: bool = False,
    anchor: Anchor | None = None,
    min_games: int = 0,
    n_threads: int | None = None,
    client: Any = None,
) -> Table:
    """Fit the model to ``n`` random reweightings of the games, and see how far ratings move.

    Args:
        model: Its settings are used. It is not changed.
        games: Those without a result are left out.
        n: How many replicates.
        seed: The same seed gives the same table.
        cluster: Games that stand or fall together, such as the votes on one prompt: the name of
            a column, or a value for each game. By default each game stands alone.
        interval: The share of the replicates that an interval holds.
        elo: See ``Model.ratings``.
        anchor: The same. Intervals are then those of the gap to the anchor.
        min_games: The same. Ranks count only those who are listed.
        n_threads: The result does not depend on it.
        client: A ``dask.distributed.Client``, whose workers fit the replicates. Nor on this.

    Returns:
        A table, best first: the ``rating`` of the fit to all games with its ``lower`` and ``upper``
        ends, and its ``rank`` with ``rank_lower``, the better end, and ``rank_upper``.
    """
    n, seed, level = whole_number("n", n, 2), whole_number("seed", seed, 0), as_level(interval)
    games, clusters = _with_clusters(games, cluster)
    fitted = as_model(model).clone().fit(games, n_threads=n_threads)
    display = fitted.display(elo, anchor)
    columns = fitted.identity_columns() | {"rating": display.ratings(fitted.skill_)}
    played = fitted.learned.by_competitor["games"].astype(np.int64)
    rows = listed(columns | {"games": played}, min_games)

    replicator = _replicator(fitted, counted_games(games), clusters, seed)
    threads = thread_count(threads_for_task(client, n_threads), n * len(games))
    tasks_in_batch = threads * max(_RATINGS_FOR_THREAD // (TASK * len(played)), 1)
    leads = _replicate(replicator, n, tasks_in_batch, threads, client)
    if display.anchor is not None:
        leads -= leads[:, [display.anchor]]
    leads = leads.take(rows, axis=1)

    lower, upper = replace(display, anchor=None).ratings(_ends(leads, level))
    best, worst = _ends(_ranks(leads), level)
    rank = np.arange(1, len(rows) + 1)
    table = {name: column[rows] for name, column in columns.items()} | {
        "lower": lower,
        "upper": upper,
        "rank": rank,
        "rank_lower": np.minimum(best, rank),
        "rank_upper": np.maximum(worst, rank),
        "games": played[rows],
    }
    if games.has_times:
        table["last_played"] = last_played(fitted.learned.games, fitted.learned.labels)[rows]
    return to_table(table, fitted.origin.library)


def _ranks(ratings: Array) -> Codes:
    """Each rating's place in its row, from 1 for the best."""
    ranks = np.empty(ratings.shape, dtype=np.int32)
    places = np.arange(ratings.shape[1], 0, -1, dtype=np.int32)
    step = max(_ITEMS_IN_CACHE // max(len(places), 1), 1)
    for first in range(0, len(ratings), step):
        order = np.argsort(ratings[first : first + step])
        order += len(places) * np.arange(len(order))[:, None]
        ranks[first : first + step].ravel()[order] = places
    return ranks


def _ends(replicates: Array, level: float) -> Array:
    """Two rows: the ends of the interval that holds this share of each column."""
    tail = int((1 - level) / 2 * (len(replicates) - 1) + 1e-9)
    ends = np.empty((2, replicates.shape[1]), dtype=replicates.dtype)
    step = max(_ITEMS_IN_CACHE // len(replicates), 16)
    for first in range(0, replicates.shape[1], step):
        columns = replicates[:, first : first + step].T.copy()
        columns.sort()
        ends[:, first : first + step] = columns[:, [tail, -1 - tail]].T
    return ends


class Replicator(Protocol):
    """Fits replicates. It can be pickled."""

    def run(self, replicates: range, threads: int) -> Array:
        """A row of skills for each replicate. The first must begin a task."""


def _replicate(
    replicator: Replicator, n: int, tasks_in_batch: int, threads: int, client: Any
) -> Array:
    """A row of skills for each of ``n`` replicates, from here or from a cluster."""

    def batches(tasks: int) -> list[range]:
        return [range(n)[at : at + tasks * TASK] for at in range(0, n, tasks * TASK)]

    if client is None:
        return np.concatenate([replicator.run(batch, threads) for batch in batches(tasks_in_batch)])
    with on_cluster(client, replicator.run) as workers:
        fair_share = n // (4 * TASK * workers.count())
        sent = batches(min(max(fair_share, threads), tasks_in_batch))
        skills = dict(workers.map((batch, (batch, threads)) for batch in sent))
    return np.concatenate([skills[batch] for batch in sent])


@dataclass(frozen=True)
class _InLanes:
    """The kernel redraws the weights itself. See cpp/models/resampling.hpp."""

    model: RatingModel
    games: Games
    clusters: Codes
    copies: Array
    settings: dict[str, float]

    def run(self, replicates: range, threads: int) -> Array:
        model, count = self.model, len(self.model.skill_)
        coding = Coding.of(self.games, model.reads)[0].with_labels(model.learned.labels)
        history = coding.view(self.games, cluster=self.clusters, copies=self.copies)[1]
        # A rating is read as the margin forecast against a stranger.
        everyone, covariates = (
            np.arange(count, dtype=np.int32),
            [np.zeros(count)] * len(coding.covariates),
        )
        probes = _core.Games(
            count + 1, everyone, np.full_like(everyone, count), covariates=covariates
        )
        values = np.tile([*self.settings.values(), 0], (len(replicates), 1))
        values[:, -1] = replicates
        ends = np.append(np.arange(TASK, len(values), TASK), len(values)).astype(np.int32)
        batch = _core.Batch([*self.settings, "replicate"], values, values.shape[1], ends, False)
        evaluator = _core.Evaluator(engine(), model.name, [_core.Fold(history, probes)], threads)
        forecasts, stops = evaluator.forecast(batch, threads)
        if stops.any():
            raise model.failure(int(stops.max()))
        skills = np.empty(forecasts.shape[:2], dtype=np.float32)
        return np.add(forecasts[:, :, 3], model.stranger_skill, out=skills)


@dataclass(frozen=True)
class _ByRefitting:
    """Any model: clusters are drawn with replacement, and their games keep their order."""

    model: Model
    games: Games
    clusters: Codes
    seed: int

    def run(self, replicates: range, threads: int) -> Array:
        from joblib import Parallel, delayed

        return np.array(
            Parallel(threads, require="sharedmem")(map(delayed(self._skills), replicates))
        )

    def _skills(self, replicate: int) -> Array:
        rng, count = np.random.default_rng([self.seed, replicate]), self.clusters.max() + 1
        drawn = np.bincount(rng.integers(count, size=count), minlength=count)
        refitted = self.model.refitted(
            self.games[np.arange(len(self.games)).repeat(drawn[self.clusters])], 1
        )
        # Of someone who was not drawn, nothing is known but that they are one of the field.
        skills = rng.choice(self.model.skill_, len(self.model.skill_))
        skills[self.model.learned.labels.codes_of(refitted.learned.labels)] = refitted.skill_
        return skills.astype(np.float32)


def _replicator(fitted: Model, games: Games, clusters: Codes | None, seed: int) -> Replicator:
    if not isinstance(fitted, RatingModel):
        alone = np.arange(len(games), dtype=np.int32)
        return _ByRefitting(fitted, games, alone if clusters is None else clusters, seed)
    settings = fitted.replicate_settings() | {"seed": seed % 2**53}
    if clusters is not None:
        return _InLanes(fitted, games, clusters, np.ones(clusters.max() + 1), settings)
    merged, copies = _merge_repeats(games, fitted.columns_that_matter(games))
    return _InLanes(fitted, merged, np.arange(len(merged), dtype=np.int32), copies, settings)


def _merge_repeats(games: Games, columns: Sequence[Array]) -> tuple[Games, Array]:
    """One row for all games that are alike in these columns, and how many it stands for."""
    codes, first = factorise_rows(np.column_stack(columns))
    merged, copies = games[first], np.bincount(codes).astype(np.float64)
    given = merged.contents.columns | {"weight": merged.weight * copies}
    return from_contents(replace(merged.contents, columns=given)), copies


def _with_clusters(
    source: GamesLike, cluster: str | ArrayLike | None
) -> tuple[Games, Codes | None]:
    """The games, and the number of the cluster of each that counts."""
    if isinstance(cluster, str) and not isinstance(source, Games):
        from formbook.reading import read

        source = read(source) if cluster in CLUSTER_FIELDS else read(source, extra=[cluster])
    games = as_games(source)
    if cluster is None:
        return games, None
    if isinstance(cluster, str):
        given = games.contents.columns
        columns = {name: given[name] for name in CLUSTER_FIELDS if name in given} | dict(
            games.extra
        )
        if cluster not in columns:
            raise unknown("cluster column", cluster, columns or ["those given as extra="])
        cluster = columns[cluster]
    values = as_column("cluster", cluster, len(games))[games.played & (games.weight > 0)]
    codes, distinct = factorise(values)
    # A game with no value is a cluster of its own.
    alone = np.equal(categories(distinct), np.array(None))[codes]
    codes = factorise(np.where(alone, -1 - np.arange(len(codes)), codes))[0]
    if len(codes) > 0 and codes.max() == 0:
        raise InputError("a bootstrap needs at least two clusters, and all these games are in one")
    return games, codes
