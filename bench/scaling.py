"""Projects searches onto many cores: ``python -m bench.scaling``.

Each task is timed on one thread, and the tasks are then dealt out as the kernel deals them. All
else that the call does counts as serial. Memory bandwidth and the start of threads are left out.
"""

import argparse
import gc
import heapq
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

import formbook as fb
from bench.harness import duration, machine, print_table
from bench.long_runs import chess_folds, square_grid
from formbook.arrays import Floats
from formbook.tuning import scoring
from formbook.tuning.candidates import Batch
from formbook.validation import evaluator
from formbook.validation.evaluator import Evaluator, runs_in_batch

CORES = (2, 8, 32, 64, 128)


@dataclass(frozen=True)
class Recording:
    """What a search costs, in seconds."""

    serial: float
    rounds: list[Floats]
    """For each time that the search asked: a row for each run, with the largest fold first."""

    def seconds_on(self, cores: int) -> float:
        """Every batch waits for its last task."""
        size = runs_in_batch(cores, self.rounds[0].shape[1])
        batches = (runs[at : at + size] for runs in self.rounds for at in range(0, len(runs), size))
        return self.serial + sum(_last_finish(batch.T.ravel(), cores) for batch in batches)


def _last_finish(tasks: Floats, cores: int) -> float:
    free_at = [0.0] * cores
    for seconds in tasks:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    return max(free_at)


def record(search: Callable[..., Any]) -> Recording:
    """Run the search to see what it asks for, and then run each task again on its own.

    Its batches are as large as on the most cores, so that its serial time is as it would be there.
    """
    in_kernel, score_batch = [], Evaluator.score_batch

    def timed(self: Evaluator, batch: Any) -> Any:
        start = time.perf_counter()
        scores = score_batch(self, batch)
        in_kernel.append(time.perf_counter() - start)
        return scores

    with (
        mock.patch.object(Evaluator, "score_batch", timed),
        mock.patch.object(evaluator, "runs_in_batch", lambda _, f: runs_in_batch(CORES[-1], f)),
        mock.patch.object(scoring, "_score_here", wraps=scoring._score_here) as asked,
    ):
        serial = _seconds(partial(search, n_threads=1)) - sum(in_kernel)
        calls = [call.args for call in asked.call_args_list]
        by_fold = pickle.loads(pickle.dumps(calls[0][0]))  # As a cluster's worker holds it.

        def cost(batch: Batch, fold: int) -> float:
            by_fold.score_fold(batch, fold)
            return in_kernel[-1]

        folds = range(by_fold.n_folds)[::-1]
        rounds = [
            [[cost(Batch(candidates[run], [len(run)], exact), f) for f in folds] for run in runs]
            for _, candidates, runs, exact in calls
        ]
    return Recording(serial, list(map(np.array, rounds)))


def _seconds(job: Callable[[], Any]) -> float:
    gc.collect()  # Of what earlier jobs left.
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def rows(searches: dict[str, Callable[..., Any]]) -> Iterator[Sequence[str]]:
    for name, search in searches.items():
        two = _seconds(partial(search, n_threads=2))
        recording = record(search)
        one = recording.seconds_on(1)
        yield [
            name,
            f"{sum(runs.size for runs in recording.rounds):,}",
            duration(one),
            duration(recording.serial),
            f"{one / two / 2:.0%}",
            *(f"{one / recording.seconds_on(cores) / cores:.0%}" for cores in CORES),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settings", type=int, default=4096, help="in the sweep")
    parser.add_argument("--restarts", type=int, default=127, help="in the climb")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", fb.FormbookWarning)
    folds, grid = chess_folds(), square_grid(arguments.settings)
    searches = {
        f"Bradley-Terry, {arguments.settings:,} settings": partial(
            fb.sweep, fb.BradleyTerry(), grid, folds
        ),
        f"Ferreira, a climb with {arguments.restarts} restarts": partial(
            fb.tune, fb.Ferreira(), folds, "period_rmse", restarts=arguments.restarts
        ),
    }
    fb.sweep(fb.BradleyTerry(), {"ridge": range(1, 17)}, folds)  # Imports are not part of it.
    print(machine(), end="\n\n")
    header = ["6 folds of chess", "tasks", "one core", "serial", "2, measured", *map(str, CORES)]
    print_table(header, rows(searches))


if __name__ == "__main__":
    main()
