"""The things that can be tuned: a model, a scikit-learn-style learner, or a function."""

from collections.abc import Mapping
from typing import Any

from formbook.errors import InputError, whole_number
from formbook.models.base import Model
from formbook.models.compiled import CompiledModel
from formbook.tuning.objectives.base import Objective
from formbook.tuning.objectives.function import FunctionObjective
from formbook.tuning.objectives.learner import LearnerObjective
from formbook.tuning.objectives.models import KernelObjective, ModelObjective
from formbook.validation.folds import as_folds

__all__ = ["Objective", "objective_of"]


def objective_of(
    subject: Any,
    folds: Any,
    metric: Any,
    *,
    data: Any,
    fixed: Mapping[str, Any],
    maximize: bool,
    n_threads: int | None,
    fits: int,
) -> Objective:
    """Make sense of the arguments of ``sweep`` or ``tune``, for about ``fits`` candidates."""
    if isinstance(subject, type) or not (callable(subject) or hasattr(subject, "get_params")):
        raise InputError(
            f"expected a model such as BradleyTerry(), a learner or a function, not {subject!r}"
        )
    if not (metric is None or isinstance(metric, str) or callable(metric)):
        raise InputError(f"metric must be a name or a function, not {metric!r}")
    at_once = 1 if n_threads is None else whole_number("n_threads", n_threads, 1)
    if not hasattr(subject, "get_params"):
        if not (folds is None and metric is None and data is None):
            raise InputError("a function returns its own score; give no folds, metric or data")
        return FunctionObjective(subject, fixed, maximize, at_once)
    metric = "log_loss" if metric is None else metric
    if not isinstance(subject, Model):
        return LearnerObjective(subject, fixed, data, folds, metric, maximize, at_once)
    if data is not None:
        raise InputError("data is for a learner; a model's games are in its folds")
    model = subject.clone(**fixed)
    if isinstance(model, CompiledModel):
        return KernelObjective(model, as_folds(folds), metric, maximize, n_threads, fits)
    return ModelObjective(model, as_folds(folds), metric, maximize, n_threads)
