"""Which instruction set the kernels use, and how many threads."""

import os
import time
from functools import cache, lru_cache

from formbook import _core
from formbook.errors import InputError, whole_number

_WORK_FOR_THREADS = 150_000  # Games times fits. Below this, threads cost more than they save.
_MOST_THREADS = 1024  # OpenMP ends the process if it cannot start a thread.
_LIMIT_AT_IMPORT = _core.thread_limit()


def instruction_set() -> str:
    """The widest that the processor has, unless ``FORMBOOK_ISA`` names another."""
    usable = _core.instruction_sets()
    chosen = os.environ.get("FORMBOOK_ISA") or usable[-1]
    if chosen not in usable:
        raise InputError(f"FORMBOOK_ISA is {chosen!r}, but only {', '.join(usable)} can run here")
    return chosen


def engine() -> _core.Engine:
    """The kernels for that instruction set."""
    return _engine_for(instruction_set())


@cache
def _engine_for(name: str) -> _core.Engine:
    return _core.Engine(name)


def thread_count(n_threads: int | None = None, work: float = float("inf")) -> int:
    """Decide how many threads a call uses.

    That is ``n_threads``, else ``OMP_NUM_THREADS``, else the least of the physical cores, the
    process's affinity and its container's quota. threadpoolctl can lower any of these but the
    first. Small ``work`` gets one thread.
    """
    if n_threads is not None:
        n_threads = whole_number("n_threads", n_threads, 1)
    if work < _WORK_FOR_THREADS or not _core.has_threads():
        return 1
    return min(n_threads or _default_threads(), _MOST_THREADS)


def _default_threads() -> int:
    limit = _core.thread_limit()
    outermost = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if outermost.isdecimal() and (asked := int(outermost)):
        # OpenMP reads the variable only once, so a limit that has not moved may be out of date.
        return asked if limit == _LIMIT_AT_IMPORT else min(asked, limit)

    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    return min(_usable_cores(affinity, int(time.monotonic())), limit)


@lru_cache(maxsize=1)
def _usable_cores(_affinity: int, _second: int) -> int:
    """Reading the container's quota is slow, so an answer stands while the arguments do."""
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))
