"""Models whose arithmetic is a C++ kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from formbook import _core
from formbook.arrays import Flags, Floats, frozen
from formbook.errors import ConvergenceError, InputError
from formbook.games import Games, counted_games, in_time_order
from formbook.labels import Labels
from formbook.models.base import Model
from formbook.models.coding import Coding
from formbook.models.learned import Convergence, Learned
from formbook.models.parameters import Value
from formbook.models.walk import Walk, plan_walk
from formbook.runtime import engine, thread_count

STOPS = ("converged", "the solver reached its step limit", "there is no finite solution")
"""Why a kernel stopped, in the order of the C++ ``Stop``."""

_REFITS_IN_TASK = 32  # A walk's refits start warm within a task, and tasks share the threads.


@dataclass(kw_only=True, eq=False, repr=False)
class CompiledModel(Model):
    """A model with a kernel of the same ``name``. ``sweep`` and ``tune`` run these in lanes."""

    reads: ClassVar[tuple[str, ...]] = ("time", "season", "weight", "home")
    """The optional columns that the kernel is given."""
    online: ClassVar[bool] = False
    """Whether the kernel takes games one by one, and so needs them in time order."""

    def check_games(self, games: Games) -> None:
        """Raise ``InputError`` if these games cannot be fitted with any settings."""

    def check_solvable(self, games: Games) -> None:
        """After a failed fit, raise an ``InputError`` that names the cause, if one can be found."""

    def failure(self, stop: int) -> ConvergenceError:
        """The error for a kernel that stopped without an answer."""
        remedy = " A larger ridge will help." if "ridge" in self.parameters() else ""
        return ConvergenceError(f"{self!r} cannot be fitted to these games: {STOPS[stop]}.{remedy}")

    def training_games(self, games: Games) -> Games:
        """The games that a fit learns from, checked, and in the order that the kernel needs."""
        self.check_games(games)
        counted = counted_games(games)
        if len(counted) == 0:
            raise InputError("there is nothing to fit: no game has a result and a weight above 0")
        return in_time_order(counted)[0] if self.online else counted

    def plan_walk(self, games: Games, tested: Flags, every: float | None) -> Walk:
        """The walk that this model takes. An online model has no refits to save."""
        self.check_games(games)
        return plan_walk(games, tested, None if self.online else every)

    def walk(
        self, games: Games, tested: Flags, every: float | None, n_threads: int | None
    ) -> Floats:
        """Forecast the ``tested`` games from earlier ones, in one call to the kernel."""
        return self.follow(self.plan_walk(games, tested, every), n_threads)

    def follow(self, walk: Walk, n_threads: int | None) -> Floats:
        """The same for a walk that has been planned. It is for formbook's own use."""
        refits = [0] if self.online else [stage.start for stage in walk.stages()]
        starts = refits[::_REFITS_IN_TASK]
        coding, history = Coding.of(walk.history, self.reads)
        folds = [
            _core.Fold(history, coding.view(walk.test[first:last])[1], known=walk.known[first:last])
            for first, last in zip(starts, [*starts[1:], None], strict=True)
        ]
        threads = thread_count(n_threads, len(walk.history) * len(refits))
        batch = _core.Batch(*self._encode(self.settings()), 0, np.ones(1, np.int32), True)
        forecasts, stops = _core.Evaluator(engine(), self.name, folds, threads).forecast(
            batch, threads
        )
        if stops.any():
            raise self.failure(int(stops.max()))
        return np.asarray(forecasts[0, walk.row_order])

    def _learn(self, games: Games, n_threads: int | None) -> Learned:
        settings = self.settings()
        training = self.training_games(games)
        coding, view = Coding.of(training, self.reads)
        threads = thread_count(n_threads, len(training))
        fitted = engine().fit(self.name, *self._encode(settings), view, ({}, {}), threads)
        return self._adopt(fitted, settings, coding.labels, training)

    def _adopt(
        self, fitted: "_core.Fit", settings: dict[str, Value], labels: Labels, training: Games
    ) -> Learned:
        """What a kernel returned, without the codes that had no games."""
        (by_competitor, shared), stop, error, steps, passes = fitted
        if stop:
            self.check_solvable(training)
            raise self.failure(stop)
        seen = by_competitor["games"] > 0
        rows = slice(None) if seen.all() else seen
        for name, values in by_competitor.items():
            table = values if len(values) == len(labels) else values.reshape(len(labels), -1)
            by_competitor[name] = frozen(table[rows])
        convergence = Convergence(steps, passes, error)
        return Learned(
            settings, Labels(labels.values[rows]), by_competitor, shared, convergence, training
        )

    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        learned = self.learned
        coding, view = self._coding().view(fixtures)
        return self._predict(learned.by_competitor, view, len(fixtures)), coding.labels

    def _predict(self, by_competitor: dict[str, Floats], view: _core.Games, size: int) -> Floats:
        settings, state = self._encode(self.learned.settings), (by_competitor, self.learned.shared)
        return engine().predict(self.name, *settings, state, view, thread_count(work=size))

    def _details(self, games: Games | None = None, /, **changes: float) -> dict[str, Floats]:
        """The kernel's further numbers about some games, by default the training games."""
        learned = self.learned
        view = self._coding().view(learned.games if games is None else games)[1]
        names, values = self._encode(learned.settings)
        settings = [*names, *changes], np.append(values, [list(changes.values())], axis=1)
        state = (learned.by_competitor, learned.shared)
        return engine().details(
            self.name, *settings, view, state, thread_count(work=len(learned.games))
        )

    def _fitted_number(self, name: str) -> float:
        """A setting of the last fit as the kernel saw it, with NaN for None."""
        return self.parameters()[name].encode(self.learned.settings[name])

    def _coding(self) -> Coding:
        """That of the training games, with the labels of the fit."""
        learned = self.learned
        return learned.remember(
            "coding", lambda: Coding.of(learned.games, self.reads)[0].with_labels(learned.labels)
        )

    def _encode(self, settings: Mapping[str, Value]) -> tuple[Sequence[str], Floats]:
        declared = self.parameters()
        row = [declared[name].encode(value) for name, value in settings.items()]
        return list(settings), np.array([row], dtype=np.float64)
