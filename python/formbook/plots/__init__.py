"""Pictures of ratings, forecasts and searches. They need the ``plot`` extra.

Each function draws on ``ax``, or on a new pyplot figure, and returns the matplotlib ``Axes``.
"""

from formbook.plots.competitors import history, network, ratings
from formbook.plots.forecasts import calibration, correlation, time_weights
from formbook.plots.searches import landscape, progress

__all__ = [
    "calibration",
    "correlation",
    "history",
    "landscape",
    "network",
    "progress",
    "ratings",
    "time_weights",
]
