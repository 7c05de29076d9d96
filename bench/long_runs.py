"""Measures long sweeps of the chess games: ``python -m bench.long_runs JOB``. It needs Linux."""

import argparse
import math
import os
import resource
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import formbook as fb
from bench.harness import data_folder, duration, machine, print_table
from formbook.arrays import Floats

Rows = Iterator[Sequence[str]]


def chess_folds() -> list[fb.Fold]:
    return fb.rolling_folds(fb.read(data_folder() / "chess_2010/training_data.csv"), 6, 5)


def square_grid(settings: int) -> dict[str, Floats]:
    """Just that many settings of Bradley-Terry, in a grid as square as can be."""
    rows = max(n for n in range(1, math.isqrt(settings) + 1) if settings % n == 0)
    return {
        "half_life": np.geomspace(6, 200, rows),
        "ridge": np.geomspace(0.3, 10, settings // rows),
    }


def _sweep(settings: int) -> partial[fb.tables.Table]:
    return partial(fb.sweep, fb.BradleyTerry(), square_grid(settings), chess_folds())


def _resident() -> str:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return f"{pages * resource.getpagesize() / 1e6:.0f} MB"


def memory(settings: int) -> Rows:
    """Resident memory through a sweep with a journal, and the time to resume it when done."""
    sweep, seen = _sweep(settings), []
    yield ["memory before the sweep", _resident()]
    with tempfile.TemporaryDirectory() as folder:
        journal, start = Path(folder) / "journal", time.perf_counter()
        sweep(journal=journal, progress=lambda done, _: seen.append((done, _resident())))
        seconds = time.perf_counter() - start
        for at in np.unique(np.linspace(0, len(seen) - 1, 5).astype(int)):
            yield [f"after {seen[at][0]:,} settings", seen[at][1]]
        yield ["peak", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f} MB"]
        yield ["time", duration(seconds)]
        yield ["journal", f"{journal.stat().st_size / 1e6:.1f} MB"]
        start = time.perf_counter()
        sweep(journal=journal)
        yield ["the same call again", duration(time.perf_counter() - start)]


def cluster(settings: int) -> Rows:
    """Two Dask workers beside two threads. The scheduler and the client share their cores."""
    from distributed import Client, LocalCluster

    sweep, start = _sweep(settings), time.perf_counter()
    local = sweep(n_threads=2)
    here = time.perf_counter() - start
    options = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    workers = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **options)
    with workers, Client(workers) as client:
        start = time.perf_counter()
        remote = sweep(client=client)
        there = time.perf_counter() - start
    yield ["two threads", duration(here)]
    yield ["two Dask workers", duration(there)]
    yield ["share of the local rate", f"{here / there:.0%}"]
    yield ["the same bits", "yes" if remote.equals(local) else "NO"]


def interrupt(settings: int) -> Rows:
    """The time from Ctrl-C to the best so far, at its worst in five tries."""
    sweep, waits = _sweep(settings), []
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in np.linspace(0.5, 0.9, 5):
        threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT]).start()
        pressed = time.perf_counter() + delay
        try:
            sweep()
        except fb.Interrupted:
            waits.append(time.perf_counter() - pressed)
    yield ["Ctrl-C", duration(max(waits))]


JOBS = {
    "memory": (memory, 100_000),
    "cluster": (cluster, 100_000),
    "interrupt": (interrupt, 100_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("--settings", type=int, help="how many, for a quick try")
    arguments = parser.parse_args()
    job, usual = JOBS[arguments.job]
    warnings.simplefilter("ignore", fb.FormbookWarning)
    print(machine(), end="\n\n")
    print_table([arguments.job, "measured"], job(arguments.settings or usual))


if __name__ == "__main__":
    main()
