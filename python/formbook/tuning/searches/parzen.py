"""Optuna's tree-structured Parzen estimator, by ask and tell."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from formbook.errors import need
from formbook.tuning.searches.base import Brief, Search


def parzen(brief: Brief) -> Search:
    """Each batch fills the lanes. A "constant liar" keeps its points apart."""
    optuna = need("optuna", "optuna")
    laws = optuna.distributions
    space = {
        str(at): laws.CategoricalDistribution(
            [(choice + 0.5) * axis.grain for choice in range(axis.n_choices)]
        )
        if axis.n_choices
        else laws.FloatDistribution(0, 1)
        for at, axis in enumerate(brief.axes)
    }
    with _quietly(optuna):
        sampler = optuna.samplers.TPESampler(
            seed=brief.seed % 2**32, multivariate=True, constant_liar=True
        )
        study = optuna.create_study(sampler=sampler)
    start = [
        (axis.start + 0.5) * axis.grain if axis.n_choices else axis.start_position
        for axis in brief.axes
    ]
    study.enqueue_trial(dict(zip(space, start, strict=True)))
    for done in range(0, brief.budget, brief.lanes):
        trials = [study.ask(space) for _ in range(min(brief.lanes, brief.budget - done))]
        losses = yield np.array([[trial.params[name] for name in space] for trial in trials])
        with _quietly(optuna):
            for trial, loss in zip(trials, losses.tolist(), strict=True):
                study.tell(trial, loss)


@contextmanager
def _quietly(optuna: Any) -> Iterator[None]:
    """Optuna would log positions in the unit cube, which mean nothing to the user."""
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
