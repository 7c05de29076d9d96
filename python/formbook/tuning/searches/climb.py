"""Hill climbing. The method is in ``cpp/tune/climb.hpp``."""

import numpy as np

from formbook import _core
from formbook.tuning.searches.base import Brief, Search


def climb(brief: Brief) -> Search:
    """One climb from the start, and the restarts beside it."""
    grain = [axis.grain for axis in brief.axes]
    climber = _core.Climber(brief.start.tolist(), grain, brief.restarts, brief.budget, brief.seed)
    while points := climber.ask():
        climber.tell((yield np.array(points)).tolist())
