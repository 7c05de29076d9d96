"""The one tuning loop, and its record of what was tried."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Array, factorise
from formbook.errors import InputError, warn
from formbook.tables import Library, Table, to_table
from formbook.tuning.candidates import Candidates, Kind, Outcome
from formbook.tuning.objectives import Objective
from formbook.tuning.scoring import JournalPath, Scorer, open_scorer

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the number of candidates that are scored, and the most that there will be."""


class Trials:
    """Scores batches of candidates, none of them twice, and remembers them in order."""

    def __init__(
        self,
        objective: Objective,
        kinds: Mapping[str, Kind],
        scorer: Scorer,
        report: Callable[[int], None],
    ) -> None:
        self.objective, self._scorer, self._report = objective, scorer, report
        self.candidates = Candidates(kinds, np.empty((0, len(kinds))))
        self.scores, self.failures = np.empty(0), np.empty(0, dtype=object)

    def __len__(self) -> int:
        return len(self.candidates)

    def run(self, asked: Candidates, *, scattered: bool = False) -> Array:
        """Score those that are new, and return the row that each candidate has here."""
        known = len(self)
        rows, numbers = factorise(np.concatenate([self.candidates.numbers, asked.numbers]))
        if fresh := len(numbers) - known:
            self.candidates = Candidates(asked.kinds, numbers)
            self.scores = np.append(self.scores, np.full(fresh, np.nan))
            self.failures = np.append(self.failures, np.full(fresh, None))
            new, done = self.candidates[known:], known
            runs = self.objective.plan(new, scattered=scattered)
            for at, outcome in self._scorer(new, runs, False):
                self._keep(known + at, outcome)
                done += len(at)
                self._report(done)
        return rows[known:]

    def refine(self, rows: Array) -> None:
        """Score these again in double precision, each as ``evaluate`` would."""
        for at, outcome in self._scorer(self.candidates, list(rows[:, None]), True):
            self._keep(at, outcome)

    def best(self, among: Array | slice = slice(None)) -> int | None:
        """The row of the best, or of the earliest among equals. A failure never wins."""
        losses = self.objective.sign * self.scores[among]
        if np.isnan(losses).all():
            return None
        return int(np.arange(len(self.scores))[among][np.nanargmin(losses)])

    def table(self, rows: Array | slice = slice(None)) -> Table:
        """The settings, the score, and the reason for any failure."""
        outcome = Outcome(self.scores[rows], self.failures[rows])
        return trials_table(self.candidates[rows].columns(), outcome, self.objective.library)

    def warn_of_failures(self) -> None:
        """Say how many there were, and why the first failed."""
        if len(failed := np.flatnonzero(self.failures)):
            warn(
                f"{len(failed):,} of {len(self):,} candidates failed; see the failure column. "
                f"The first: {self.failures[failed[0]]}"
            )

    def _keep(self, rows: Array, outcome: Outcome) -> None:
        self.scores[rows], self.failures[rows] = outcome.scores, outcome.failures


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a ``sweep`` or a ``tune``.

    Attributes:
        params: The best settings so far, or None if no candidate had a score yet.
        score: Their score.
        trials: A table of the candidates that were finished.
    """

    params: dict[str, Any] | None = None
    score: float | None = None
    trials: Table = None


@contextmanager
def open_trials(
    objective: Objective,
    kinds: Mapping[str, Kind],
    most: int,
    *,
    client: Any,
    journal: JournalPath,
    progress: Progress | None,
) -> Iterator[Trials]:
    """The trials of one call. Ctrl-C within the block becomes ``Interrupted``."""
    if taken := {"score", "failure"}.intersection(kinds):
        raise InputError(f"a setting cannot be called {min(taken)}: the results have that column")
    with open_scorer(objective, client, journal) as scorer:
        trials = Trials(objective, kinds, scorer, lambda done: progress and progress(done, most))
        try:
            yield trials
        except KeyboardInterrupt:
            raise _interruption(trials, journal) from None


def trials_table(settings: Mapping[str, Array], outcome: Outcome, library: Library) -> Table:
    """The table that ``sweep``, ``tune`` and ``read_journal`` all give."""
    columns = {name: _for_table(values) for name, values in settings.items()}
    failures = {"failure": outcome.failures} if np.count_nonzero(outcome.failures) else {}
    return to_table(columns | {"score": outcome.scores} | failures, library)


def _for_table(values: Array) -> Array:
    """A column has one type, so a mixture of values, or values that are objects, become text."""
    types = set(map(type, values)) - {type(None)} if values.dtype.hasobject else set()
    if types <= {int, float} or types in ({str}, {bool}):
        return values
    return np.array([None if value is None else str(value) for value in values], dtype=object)


def _interruption(trials: Trials, journal: JournalPath) -> Interrupted:
    has_failed = trials.failures.astype(bool)
    finished = np.flatnonzero(~np.isnan(trials.scores[: len(has_failed)]) | has_failed)
    error, message = Interrupted(), f"Stopped after {len(finished):,} candidate(s)."
    error.trials = trials.table(finished)
    if (best := trials.best()) is not None:
        error.params, error.score = trials.candidates[[best]].rows()[0], float(trials.scores[best])
        shown = ", ".join(
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in error.params.items()
        )
        message += f" Best so far: {shown}, with {trials.objective.metric} {error.score:.6g}."
    if journal is not None:
        message += f" Run it again to go on from {journal}."
    error.args = (message,)
    return error
