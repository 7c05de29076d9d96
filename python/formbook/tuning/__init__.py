"""Searching for the settings that forecast best."""

from formbook.tuning.climbing import Tuning, tune
from formbook.tuning.grids import sweep

__all__ = ["Tuning", "sweep", "tune"]
