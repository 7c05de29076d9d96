"""Judging forecasts: folds, metrics and backtests."""

from formbook.validation.evaluation import Evaluation, evaluate
from formbook.validation.folds import Fold, kfold, rolling_folds
from formbook.validation.metrics import score

__all__ = ["Evaluation", "Fold", "evaluate", "kfold", "rolling_folds", "score"]
