"""From ratings to a winning entry: features, stacks, blends and comparisons."""

from formbook.ensemble.auto import Auto
from formbook.ensemble.blend import Blend
from formbook.ensemble.comparison import compare
from formbook.ensemble.pregame import features
from formbook.ensemble.report import Report
from formbook.ensemble.stack import Stack

__all__ = ["Auto", "Blend", "Report", "Stack", "compare", "features"]
