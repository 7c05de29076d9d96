"""Where tasks are run. Each place gives the same bits, so one can stand in for another."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError
from formbook.tuning.candidates import Batch, Candidates, Outcome
from formbook.tuning.objectives import Objective
from formbook.workers import Workers, on_cluster, on_threads

JournalPath: TypeAlias = str | os.PathLike[str] | None
Scored: TypeAlias = Iterator[tuple[Array, Outcome]]
Scorer: TypeAlias = Callable[[Candidates, Sequence[Array], bool], Scored]
"""Takes candidates, the rows of each run, and ``exact``. Yields whole runs' rows as they finish."""

_SECONDS_IN_PARCEL = 0.5
_MOST_PARCELS_A_SECOND = 200  # Well within what one client and one scheduler can pass on.


@contextmanager
def open_scorer(objective: Objective, client: Any, journal: JournalPath) -> Iterator[Scorer]:
    """The scorer for one call of ``sweep`` or ``tune``."""
    if client is not None and objective.at_once > 1:
        raise InputError("a cluster's workers decide how many calls run at once; drop n_threads")
    with ExitStack() as stack:
        record = None
        if journal is not None:  # First, so that a wrong one is refused before games are sent.
            from formbook.tuning.journal import open_journal

            record = stack.enter_context(open_journal(journal, objective))
        scorer: Scorer = partial(_score_here, objective)
        if client is not None or objective.at_once > 1:
            job = partial(_timed_task, objective)
            place = (
                on_threads(objective.at_once, job) if client is None else on_cluster(client, job)
            )
            scorer = partial(_score_by, stack.enter_context(place), objective.n_folds)
        yield scorer if record is None else partial(record.score, scorer)


def _score_here(
    objective: Objective, candidates: Candidates, runs: Sequence[Array], exact: bool
) -> Scored:
    for at in range(0, len(runs), objective.runs_in_batch):
        rows, batch = _batch(candidates, runs[at : at + objective.runs_in_batch], exact)
        yield rows, Outcome.over(objective.score(batch))


def _score_by(
    workers: Workers, n_folds: int, candidates: Candidates, runs: Sequence[Array], exact: bool
) -> Scored:
    """Send out parcels of tasks, each on one fold.

    They grow until sending them costs little, and shrink at the end so that all workers finish
    together. Their size changes no score.
    """
    size = 1
    finished: dict[int, dict[int, Outcome]] = {}

    def parcels() -> Iterator[tuple[tuple[slice, Array, int], tuple[Batch, int]]]:
        first = 0
        while first < len(runs):
            fair_share = (len(runs) - first) * n_folds // (4 * workers.count())
            span = slice(first, first + max(1, min(size, fair_share)))
            rows, batch = _batch(candidates, runs[span], exact)
            yield from (((span, rows, fold), (batch, fold)) for fold in range(n_folds))
            first = span.stop

    for (span, rows, fold), (outcome, seconds) in workers.map(parcels()):
        wanted = max(_SECONDS_IN_PARCEL, workers.count() / _MOST_PARCELS_A_SECOND)
        size = int((span.stop - span.start) * wanted / max(seconds, wanted / 4))
        by_fold = finished.setdefault(span.start, {})
        by_fold[fold] = outcome
        if len(by_fold) == n_folds:
            del finished[span.start]
            yield rows, Outcome.over([by_fold[fold] for fold in range(n_folds)])


def _timed_task(objective: Objective, batch: Batch, fold: int) -> tuple[Outcome, float]:
    start = perf_counter()
    return objective.score_fold(batch, fold), perf_counter() - start


def _batch(candidates: Candidates, runs: Sequence[Array], exact: bool) -> tuple[Array, Batch]:
    rows = np.concatenate(runs)
    return rows, Batch(candidates[rows], list(map(len, runs)), exact)
