"""Judging forecasts: folds, metrics and backtests."""

from formbook.validation.bootstrap import bootstrap
from formbook.validation.evaluation import Evaluation, evaluate
from formbook.validation.folds import Fold, kfold, rolling_folds
from formbook.validation.metrics import score
from formbook.validation.walking import walk_forward

__all__ = [
    "Evaluation",
    "Fold",
    "bootstrap",
    "evaluate",
    "kfold",
    "rolling_folds",
    "score",
    "walk_forward",
]
