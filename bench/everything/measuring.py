"""Times operations size by size, and leaves out those that would take too long."""

import signal
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import formbook as fb
from bench.everything.operations import Job, Operation
from bench.everything.workload import Workload
from bench.harness import duration
from bench.memory import watch_peak
from bench.processes import ProcessPeak

_SECONDS_FOR_REPEATS, _MOST_REPEATS = 0.1, 9
_TOO_LONG_TO_REPEAT = 0.5
_FITS_IN_CACHE = 2_000_000
"""Beyond so many games, each takes about twice as long."""
_PATIENCE = 3
"""A projection can be wrong, so a run is stopped at this many times the limit."""


@dataclass(frozen=True)
class Cost:
    """A median time, and the peak bytes beyond those that were in use before."""

    seconds: float
    peak: int


class _OutOfTime(BaseException):
    pass


class Results:
    """The costs so far, by the number of games and then by the operation's name."""

    def __init__(self, operations: Sequence[Operation], limit: float) -> None:
        self.operations, self.limit = operations, limit
        self.costs: dict[int, dict[str, Cost]] = defaultdict(dict)
        self.one_read: dict[int, float] = {}
        """The seconds to copy the games' arrays, which is the yardstick where there is no peer."""
        self.refused: set[str] = set()
        self._too_slow: set[str] = set()

    def warm_up(self, work: Workload) -> None:
        """Run everything once, so that no figure includes a library's first import."""
        for operation in self.operations:
            if not operation.is_a_command:
                with suppress(fb.InputError):
                    operation.prepare(work)()

    def measure(self, work: Workload) -> None:
        """Add a size that is larger than those before it."""
        games, arrays = work.size.games, work.arrays.values()
        self.one_read[games] = _cost(lambda: [column.copy() for column in arrays]).seconds
        for operation in self.operations:
            name = operation.name
            if operation.needs in self._too_slow or self._projected(name, games) > self.limit:
                self._too_slow.add(name)
            if name not in self._too_slow | self.refused:
                print(f"{games:,} games, {name}: {self._try(operation, work)}", file=sys.stderr)

    def _try(self, operation: Operation, work: Workload) -> str:
        try:
            job = operation.prepare(work)
            with _stopping_after(_PATIENCE * self.limit):
                cost = self.costs[work.size.games][operation.name] = _cost(job)
        except _OutOfTime:
            self._too_slow.add(operation.name)
            return "stopped"
        except fb.InputError as error:
            self.refused.add(operation.name)
            return f"refused: {error}"
        return f"{duration(cost.seconds)}, {cost.peak / 1e6:.0f} MB"

    def _projected(self, name: str, games: int) -> float:
        """By the line through the last two sizes, so that fixed costs are not multiplied."""
        known = [(size, costs[name].seconds) for size, costs in self.costs.items() if name in costs]
        if len(known) < 2:
            return 0
        (smaller, before), (larger, after) = known[-2:]
        growth = max(after - before, 0) * (games - larger) / (larger - smaller)
        return after + growth * (2 if larger <= _FITS_IN_CACHE < games else 1)


def _cost(job: Job) -> Cost:
    """The first run gives the memory. It gives the time too, if it is too long to repeat."""
    peak_so_far = watch_peak()
    first, peak = _run(job)
    peak = peak or peak_so_far()
    samples: list[float] = []
    repeats = _MOST_REPEATS if first < _TOO_LONG_TO_REPEAT else 0
    while len(samples) < repeats and sum(samples) < _SECONDS_FOR_REPEATS:
        samples.append(_run(job)[0])
    return Cost(statistics.median(samples or [first]), peak)


def _run(job: Job) -> tuple[float, int | None]:
    start = time.perf_counter()
    answer = job()
    return time.perf_counter() - start, answer if isinstance(answer, ProcessPeak) else None


@contextmanager
def _stopping_after(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
