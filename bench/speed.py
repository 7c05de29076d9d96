"""Times formbook beside its peers: ``python -m bench.speed [job ...]``."""

import argparse
import warnings
from itertools import chain

import formbook as fb
from bench import fits, leaderboards, online, searches, smoothing
from bench.harness import machine, print_rows
from bench.problems import chess, league

JOBS = {
    "sweep": searches.sweep,
    "tune": searches.tune,
    "fit-chess": lambda: fits.bradley_terry(chess()),
    "fit-2m": lambda: fits.bradley_terry(league(100_000, 2_000_000)),
    "fit-20m": lambda: fits.bradley_terry(league(1_000_000, 20_000_000)),
    "fit-dense": fits.few_competitors,
    "massey-chess": lambda: fits.massey(chess()),
    "massey-2m": lambda: fits.massey(league(100_000, 2_000_000)),
    "massey-20m": lambda: fits.massey(league(1_000_000, 20_000_000)),
    **online.JOBS,
    "whole-history": smoothing.whole_history,
    "bootstrap": leaderboards.bootstrap,
    "poisson": leaderboards.poisson,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default, all")
    names = parser.parse_args().jobs or JOBS
    if unknown := set(names) - set(JOBS):
        parser.error(f"unknown jobs: {', '.join(unknown)}")
    warnings.simplefilter("ignore", fb.FormbookWarning)
    print(machine(), end="\n\n")
    print_rows(chain.from_iterable(JOBS[name]() for name in names))


if __name__ == "__main__":
    main()
