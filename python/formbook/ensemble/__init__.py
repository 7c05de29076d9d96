"""From ratings to a winning entry: features, stacks and blends."""

from formbook.ensemble.pregame import features
from formbook.ensemble.stack import Stack

__all__ = ["Stack", "features"]
