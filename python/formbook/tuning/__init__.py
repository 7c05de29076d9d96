"""Searching for the settings that forecast best.

A search asks for candidates, an objective says how to score one, and a scorer runs the tasks: here,
on threads or on a cluster, perhaps behind a journal. ``trials`` is the loop that joins them.
"""

from formbook.tuning.grids import sweep
from formbook.tuning.trials import Interrupted
from formbook.tuning.tuner import Tuning, tune

__all__ = ["Interrupted", "Tuning", "sweep", "tune"]
