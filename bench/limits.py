"""Threads, memory and start-up: ``python -m bench.limits [--huge]``. Linux only."""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import formbook as fb
from bench.harness import duration, machine, print_table, race
from bench.memory import watch_peak
from bench.processes import import_seconds
from bench.searches import HALF_LIVES, RIDGES


def _thread_ratio(run: Callable[..., object], threads: int | None) -> float:
    """One thread's time over that of so many."""
    timings = race({"one": partial(run, n_threads=1), "more": partial(run, n_threads=threads)})
    return timings["one"].seconds / timings["more"].seconds


def _threads(large: fb.Games) -> Iterator[list[str]]:
    folds = fb.rolling_folds(fb.simulate_league(7000, 65_000), 6, 5)
    jobs = {
        "a sweep": partial(
            fb.sweep, fb.BradleyTerry(), {"half_life": HALF_LIVES, "ridge": RIDGES}, folds
        ),
        "a fit of 2M games": partial(fb.BradleyTerry(ridge=1).fit, large),
    }
    for name, run in jobs.items():
        yield [f"two threads' speed over one's, in {name}", f"{_thread_ratio(run, 2):.2f}x"]
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            for name, run in jobs.items():
                slowdown = 1 / _thread_ratio(run, None)
                yield [
                    f"default threads' time over one's with a core busy, in {name}",
                    f"{slowdown:.2f}x",
                ]
        finally:
            busy.kill()


def _multiplied(league: fb.Games, copies: int) -> fb.Games:
    """Copies of every competitor and game. Each game's opponent is a random one of its copies."""
    own = np.arange(copies, dtype=np.int32).repeat(len(league))
    other = np.random.default_rng(0).integers(copies, size=len(own), dtype=np.int32)
    a, b = (np.tile(side.astype(np.int32) * copies, copies) for side in (league.a, league.b))
    return fb.Games(a + own, b + other, np.tile(league.result, copies))


def _large_fit(games: fb.Games) -> tuple[float, float]:
    """Seconds, and peak bytes a game."""
    peak = watch_peak()
    seconds = race({"fit": lambda: fb.BradleyTerry(ridge=1).fit(games)})["fit"].seconds
    return seconds, peak() / len(games)


def _rows(huge: bool) -> Iterator[list[str]]:
    for statement in ("import formbook", "from formbook import BradleyTerry"):
        yield [f"`{statement}`, after NumPy", duration(import_seconds(statement))]
    small, large = fb.simulate_league(100_000, 2_000_000), fb.simulate_league(1_000_000, 20_000_000)
    yield from _threads(small)
    times = []
    for league, copies in [(small, 1), (large, 1)] + [(large, 5)] * huge:
        size = copies * len(league)
        seconds, extra = _large_fit(_multiplied(league, copies))
        times.append(seconds)
        yield [f"a fit of {size // 10**6}M games", f"{duration(seconds)}, {extra:.0f} bytes a game"]
    yield ["time for 20M games over that for 2M", f"{times[1] / times[0]:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also fit 100M games; it needs 12 GB")
    huge = parser.parse_args().huge
    warnings.simplefilter("ignore", fb.FormbookWarning)
    print(machine(), end="\n\n")
    print_table(["measure", "result"], _rows(huge))


if __name__ == "__main__":
    main()
