"""Times formbook beside its peers in one run, and prints Markdown tables."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from formbook import _core, runtime

OURS = "formbook"
_NARROWER = "avx2"
_SECONDS_FOR_EACH = 1.5
_LONG_RUN = 15
_FEWEST_RUNS, _MOST_RUNS = 3, 41


@dataclass(frozen=True)
class Timing:
    """A median time, and the answer that was given."""

    seconds: float
    answer: Any


Contender = Callable[[], Any] | Timing
"""Something to time, or a long run that has been timed already."""


@dataclass(frozen=True)
class Row:
    """One job beside one peer. Errors are the largest distances from a reference answer."""

    job: str
    peer: str
    our_seconds: float
    peer_seconds: float
    our_error: float
    peer_error: float
    narrower_seconds: float | None
    """Ours with AVX2, on a processor that has something wider."""

    def cells(self) -> list[str]:
        def beside_peer(seconds: float | None) -> list[str]:
            if seconds is None:
                return ["-", "-"]
            ratio = self.peer_seconds / seconds
            return [duration(seconds), f"{ratio:.1f}x" if ratio < 20 else f"{ratio:,.0f}x"]

        return [
            self.job,
            self.peer,
            duration(self.peer_seconds),
            *beside_peer(self.our_seconds),
            *beside_peer(self.narrower_seconds),
            f"{self.peer_error:.0e} / {self.our_error:.0e}",
        ]


def race(contenders: Mapping[str, Contender]) -> dict[str, Timing]:
    """Time the contenders in alternating spells, so that a noisy moment hits them all.

    A first run warms each up, and counts only if it took over 5 seconds. One that took over 15
    is not repeated.
    """
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    answers, repeats = {}, {}
    for name, run in contenders.items():
        seconds, answers[name] = (
            (run.seconds, run.answer) if isinstance(run, Timing) else _timed(run)
        )
        samples[name] += [seconds] * (seconds > 5)
        wanted = np.clip(_SECONDS_FOR_EACH // seconds, _FEWEST_RUNS, _MOST_RUNS)
        repeats[name] = 0 if seconds > _LONG_RUN else int(wanted) - len(samples[name])
    for spell in range(_FEWEST_RUNS):
        for name, run in contenders.items():
            time.sleep(0.2)  # Lets the last contender's worker threads stop spinning.
            samples[name] += [_timed(run)[0] for _ in range(spell, repeats[name], _FEWEST_RUNS)]
    return {name: Timing(statistics.median(samples[name]), answers[name]) for name in contenders}


def compare(
    job: str,
    contenders: Mapping[str, Contender],
    error_of: Callable[[Any], float],
    within: float,
) -> list[Row]:
    """Race ``OURS`` against the rest, and fail unless all answers are ``within`` the reference."""
    if runtime.instruction_set() == "avx512" and _NARROWER in _core.instruction_sets():
        contenders = {**contenders, _NARROWER: partial(_narrower, contenders[OURS])}
    timings = race(contenders)
    errors = {name: error_of(timing.answer) for name, timing in timings.items()}
    if wrong := {name: error for name, error in errors.items() if not error <= within}:
        raise SystemExit(f"{job}: answers are further than {within:g} from the reference: {wrong}")
    ours, narrower = timings.pop(OURS), timings.pop(_NARROWER, None)
    return [
        Row(
            job,
            peer,
            ours.seconds,
            timing.seconds,
            errors[OURS],
            errors[peer],
            narrower and narrower.seconds,
        )
        for peer, timing in timings.items()
    ]


def loosest(
    solve: Callable[[float], Any], error_of: Callable[[Any], float], within: float, start: float
) -> Contender:
    """The peer at the loosest tolerance, in steps of 3, that is accurate enough."""
    tolerance = start
    while True:
        seconds, answer = _timed(partial(solve, tolerance))
        if error_of(answer) <= within:
            return Timing(seconds, answer) if seconds > _LONG_RUN else partial(solve, tolerance)
        tolerance /= 3
        if tolerance < 1e-16:
            raise SystemExit(f"a peer cannot come within {within:g} of the reference")


def print_rows(rows: Iterable[Row]) -> None:
    """Print each row as it arrives."""
    header = [
        "job",
        "peer",
        "peer's time",
        "formbook's",
        "ratio",
        "with AVX2",
        "ratio",
        "error: peer / formbook",
    ]
    print_table(header, (row.cells() for row in rows))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def duration(seconds: float) -> str:
    """A time to three figures."""
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def machine() -> str:
    """The hardware and the build."""
    described = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    names = (line.split(":")[1].strip() for line in described.splitlines() if "model name" in line)
    return (
        f"{next(names, platform.processor())}, {runtime.thread_count()} threads, "
        f"{runtime.instruction_set()}, {_core.compiler}, Python {platform.python_version()}"
    )


def data_folder() -> Path:
    """Where the real results files are."""
    if not os.environ.get("FORMBOOK_DATA"):
        raise SystemExit("set FORMBOOK_DATA to the folder of results files; see docs/benchmarks.md")
    return Path(os.environ["FORMBOOK_DATA"])


def _narrower(run: Callable[[], Any]) -> Any:
    before = runtime.instruction_set()
    os.environ["FORMBOOK_ISA"] = _NARROWER
    try:
        return run()
    finally:
        os.environ["FORMBOOK_ISA"] = before


def _timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = run()
    return time.perf_counter() - start, answer
