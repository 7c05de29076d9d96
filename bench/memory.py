"""Peak resident memory, as Linux counts it."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path

from formbook import _core

STATUS = Path("/proc/self/status")


def watch_peak() -> Callable[[], int]:
    """Start watching. The function returned gives the most bytes that have been added since."""
    # Memory that is kept for reuse is resident already, and would hide a job's own.
    _core.release_spares()
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # Only glibc has it.
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_in(STATUS.read_text())
    return lambda: peak_in(STATUS.read_text()) - before


def peak_in(status: str) -> int:
    """The peak, in bytes, in the text of a process's status file."""
    return 1024 * int(re.findall(r"VmHWM:\s+(\d+)", status)[-1])
