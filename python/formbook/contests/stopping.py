"""Fitting a learner only as far as the epoch that does best on held-out rows."""

import warnings
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from formbook.arrays import Array
from formbook.contests.chances import log_loss
from formbook.errors import need

_pipeline = need("sklearn.pipeline", "ml")
_utils = need("sklearn.utils", "ml")


@dataclass(frozen=True)
class Rows:
    """Inputs, as an array, a sparse matrix or a frame; and their labels."""

    inputs: Any
    labels: Array

    def __getitem__(self, rows: Array) -> "Rows":
        return Rows(_utils._safe_indexing(self.inputs, rows), self.labels[rows])


@dataclass(frozen=True)
class EarlyStopping:
    """Stops after ``patience`` epochs without a better log loss, and goes back to the best."""

    patience: int
    max_epochs: int
    random: np.random.Generator

    def fit(self, learner: Any, train: Rows, held_out: Rows) -> tuple[Any, int | None]:
        """The fitted learner, and its best epoch if it has epochs."""
        if isinstance(learner, _pipeline.Pipeline):
            return self._fit_pipeline(learner, train, held_out)
        if hasattr(learner, "partial_fit"):
            return self._fit_epochs(learner, train, held_out)
        if any(kind.__name__ == "LGBMClassifier" for kind in type(learner).__mro__):
            return self._fit_rounds(learner, train, held_out)
        return learner.fit(train.inputs, train.labels), None

    def _fit_pipeline(self, pipeline: Any, train: Rows, held_out: Rows) -> tuple[Any, int | None]:
        *steps, (name, last) = pipeline.steps
        if steps:
            prepare = _pipeline.Pipeline(steps)
            train = Rows(prepare.fit_transform(train.inputs, train.labels), train.labels)
            held_out = Rows(prepare.transform(held_out.inputs), held_out.labels)
            steps = prepare.steps
        last, epoch = self.fit(last, train, held_out)
        return _pipeline.Pipeline([*steps, (name, last)]), epoch

    def _fit_epochs(self, learner: Any, train: Rows, held_out: Rows) -> tuple[Any, int]:
        classes = np.unique(train.labels)
        best, best_epoch, least = learner, 0, np.inf
        for epoch in range(1, self.max_epochs + 1):
            # A seeded learner would otherwise see the same batches in every epoch.
            _one_epoch(learner, train[self.random.permutation(len(train.labels))], classes)
            loss = log_loss(held_out.labels, learner.predict_proba(held_out.inputs), classes)
            if loss < least:
                best, best_epoch, least = deepcopy(learner), epoch, loss
            if epoch - best_epoch >= self.patience:
                break
        return best, best_epoch

    def _fit_rounds(self, learner: Any, train: Rows, held_out: Rows) -> tuple[Any, int]:
        stop = need("lightgbm", "ml").early_stopping(self.patience, verbose=False)
        # LightGBM numbers the classes of the training labels, but not those of `eval_y`.
        classes, codes = np.unique(train.labels, return_inverse=True)
        if isinstance(weights := learner.class_weight, dict):
            learner.set_params(class_weight={i: weights.get(c, 1) for i, c in enumerate(classes)})
        held_out_codes = np.searchsorted(classes, held_out.labels)
        learner.fit(
            train.inputs, codes, eval_X=held_out.inputs, eval_y=held_out_codes, callbacks=[stop]
        )
        return learner, learner.best_iteration_


def _one_epoch(learner: Any, rows: Rows, classes: Array) -> None:
    """Let Ctrl-C through. A network turns it into a warning, and the next epoch would begin."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Training interrupted by user")
        try:
            learner.partial_fit(rows.inputs, rows.labels, classes=classes)
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise warning.__context__ from None
            raise
