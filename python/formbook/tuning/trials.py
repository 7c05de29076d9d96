"""The one tuning loop, and its record of what was tried."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np

from formbook.arrays import Array, Floats
from formbook.errors import warn
from formbook.models.compiled import STOPS
from formbook.tables import Table, to_table
from formbook.validation.evaluator import Candidates, Evaluator

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of candidates that are scored, and the most that there will be."""


class Trials:
    """Scores batches of candidates, and remembers them in order."""

    def __init__(self, evaluator: Evaluator, most: int, progress: Progress | None) -> None:
        self._evaluator = evaluator
        self._most = most
        self._progress = progress
        self._done = 0
        self._batches: list[Candidates] = []
        self._scores: list[Floats] = []
        self._stops: list[Array] = []

    def run(self, candidates: Candidates) -> Floats:
        """Return each candidate's mean score over the folds, or NaN where a fit failed."""
        scores = self._evaluator.score(candidates, on_scored=self._report)
        self._batches.append(candidates)
        self._scores.append(scores.mean)
        self._stops.append(scores.stops.max(axis=1))
        return self._scores[-1]

    @property
    def candidates(self) -> dict[str, Floats]:
        """Every candidate so far."""
        return {name: _joined(b[name] for b in self._batches) for name in self._batches[0]}

    @property
    def scores(self) -> Floats:
        """Their scores."""
        return _joined(self._scores)

    @property
    def stops(self) -> Array:
        """Why each failed, as an index into ``STOPS``, or 0."""
        return _joined(self._stops)

    def table(self, settings: Mapping[str, Array], scores: Floats) -> Table:
        """The settings as they should be shown, the score, and the reason for any failure."""
        columns = {**settings, "score": scores}
        if failed := np.count_nonzero(self.stops):
            columns["failure"] = np.array([None, *STOPS[1:]], dtype=object)[self.stops]
            warn(f"{failed:,} of {len(scores):,} candidates have no fit; see the failure column")
        return to_table(columns, self._evaluator.training[0].contents.origin.library)

    def _report(self, newly_scored: int) -> None:
        self._done += newly_scored
        if self._progress:
            self._progress(self._done, self._most)


def _joined(arrays: Iterable[Array]) -> Array:
    return np.concatenate(list(arrays))
