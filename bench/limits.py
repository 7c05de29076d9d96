"""Threads, memory and start-up: ``python -m bench.limits [--huge]``. Linux only."""

import argparse
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import formbook as fb
from bench.harness import duration, machine, print_table, race
from bench.searches import HALF_LIVES, RIDGES

_IMPORT = (
    "import numpy, time; t = time.perf_counter(); import formbook; print(time.perf_counter() - t)"
)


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


def _resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def _large_fit(competitors: int, size: int) -> tuple[float, float]:
    """Seconds, and peak bytes a game. Simulating in parts keeps the simulator's memory small."""
    part = min(size, 20_000_000)
    leagues = (fb.simulate_league(competitors, part, seed=seed) for seed in range(size // part))
    columns = zip(
        *((g.a.astype(np.int32), g.b.astype(np.int32), g.result) for g in leagues), strict=True
    )
    games = fb.Games(*map(np.concatenate, columns))
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _resident("VmRSS")
    seconds = race({"fit": lambda: fb.BradleyTerry(ridge=1).fit(games)})["fit"].seconds
    extra = (_resident("VmHWM") - before) / size
    return seconds, extra


def _rows(huge: bool) -> Iterator[list[str]]:
    imports = [float(subprocess.check_output([sys.executable, "-c", _IMPORT])) for _ in range(7)]
    yield ["`import formbook`, after NumPy", duration(float(np.median(imports)))]
    sizes = [(100_000, 2_000_000), (1_000_000, 20_000_000)] + [(5_000_000, 100_000_000)] * huge
    times = []
    for competitors, size in sizes:
        seconds, extra = _large_fit(competitors, size)
        times.append(seconds)
        yield [f"a fit of {size // 10**6}M games", f"{duration(seconds)}, {extra:.0f} bytes a game"]
    yield ["time for 20M games over that for 2M", f"{times[1] / times[0]:.1f}x"]
    yield from _threads(fb.simulate_league(100_000, 2_000_000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also fit 100M games; it needs 12 GB")
    huge = parser.parse_args().huge
    warnings.simplefilter("ignore", fb.FormbookWarning)
    print(machine(), end="\n\n")
    print_table(["measure", "result"], _rows(huge))


if __name__ == "__main__":
    main()
