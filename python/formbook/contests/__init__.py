"""Tools for forecasting contests: committees of learners, blends, leaderboards and March Mania."""

from importlib import import_module
from typing import TYPE_CHECKING

from formbook.contests.blends import best_ratio, blend_by_class, blend_by_ratio, class_weights
from formbook.contests.brackets import Bracket, read_bracket
from formbook.contests.chances import log_loss
from formbook.contests.leaderboards import Pick, pick_entry, simulate_leaderboard
from formbook.contests.seasons import before_tournament, tournament_games
from formbook.contests.sharpening import sharpen, simulate_sharpening
from formbook.contests.submissions import Submission, read_submission

# The committees need the ml extra. They load on first use, and `import *` leaves them out.
if TYPE_CHECKING:
    from formbook.contests.committees import Bagging as Bagging
    from formbook.contests.committees import KFoldModels as KFoldModels
else:

    def __getattr__(name: str) -> object:
        if name not in ("Bagging", "KFoldModels"):
            raise AttributeError(f"module 'formbook.contests' has no attribute {name!r}")
        return getattr(import_module("formbook.contests.committees"), name)


__all__ = [
    "Bracket",
    "Pick",
    "Submission",
    "before_tournament",
    "best_ratio",
    "blend_by_class",
    "blend_by_ratio",
    "class_weights",
    "log_loss",
    "pick_entry",
    "read_bracket",
    "read_submission",
    "sharpen",
    "simulate_leaderboard",
    "simulate_sharpening",
    "tournament_games",
]
