"""Models whose arithmetic is a C++ kernel, and the way that games reach a kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from formbook import _core
from formbook.arrays import Floats, frozen
from formbook.errors import ConvergenceError, InputError
from formbook.games import Games, played_games
from formbook.labels import Labels
from formbook.models.base import Convergence, Learned, Model
from formbook.models.parameters import Value
from formbook.runtime import engine, thread_count

STOPS = ("converged", "the solver reached its step limit", "there is no finite solution")
"""Why a kernel stopped, in the order of the C++ ``Stop``."""


@dataclass(kw_only=True, eq=False, repr=False)
class CompiledModel(Model):
    """A model with a kernel of the same ``name``. ``sweep`` and ``tune`` run these in lanes."""

    def check_games(self, games: Games) -> None:
        """Raise ``InputError`` if these games cannot be fitted with any settings."""

    def check_solvable(self, games: Games) -> None:
        """Raise ``InputError`` if these training games have no solution with these settings."""

    def failure(self, stop: int) -> ConvergenceError:
        """The error for a kernel that stopped without an answer."""
        remedy = " A larger ridge will help." if "ridge" in self.parameters() else ""
        return ConvergenceError(f"{self!r} cannot be fitted to these games: {STOPS[stop]}.{remedy}")

    def _learn(self, games: Games, n_threads: int | None) -> Learned:
        settings = self.settings()
        self.check_games(games)
        training = training_games(games)
        self.check_solvable(training)
        (by_competitor, shared), stop, error, steps, passes = engine().fit(
            self.name,
            *self._encode(settings),
            kernel_games(training),
            ({}, {}),
            thread_count(n_threads, len(training)),
        )
        if stop:
            raise self.failure(stop)
        labels = training.contents.sides.labels
        seen = by_competitor["games"] > 0
        for name, values in by_competitor.items():
            rows = values if len(values) == len(labels) else values.reshape(len(labels), -1)
            by_competitor[name] = frozen(rows[seen])
        convergence = Convergence(steps, passes, error)
        return Learned(
            settings, Labels(labels.values[seen]), by_competitor, shared, convergence, training
        )

    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        learned = self.learned
        labels, view = kernel_fixtures(fixtures, learned.labels)
        state = (learned.by_competitor, learned.shared)
        return engine().predict(self.name, *self._encode(learned.settings), state, view), labels

    def _encode(self, settings: Mapping[str, Value]) -> tuple[list[str], Floats]:
        declared = self.parameters()
        row = [declared[name].encode(value) for name, value in settings.items()]
        return list(settings), np.array([row], dtype=np.float64)


def counted_games(games: Games) -> Games:
    """Those that a fit learns from: they have a result, and some weight."""
    played = played_games(games)
    weight = played.contents.columns.get("weight")
    return played if weight is None or weight.all() else played[weight > 0]


def training_games(games: Games) -> Games:
    """The same, where there must be some."""
    counted = counted_games(games)
    if len(counted) == 0:
        raise InputError("there is nothing to fit: no game has both a result and a weight above 0")
    return counted


def kernel_games(games: Games) -> _core.Games:
    """A kernel's view of the games, with their own codes."""
    return kernel_fixtures(games, games.contents.sides.labels)[1]


def kernel_fixtures(games: Games, labels: Labels) -> tuple[Labels, _core.Games]:
    """A kernel's view with codes that agree with ``labels``, which it extends by any newcomers."""
    sides, given = games.contents.sides.recoded(labels), games.contents.columns
    season = games.season
    if season is not None and season.dtype.hasobject:
        season = np.unique(season.astype(str), return_inverse=True)[1].astype(np.float64)
    view = _core.Games(
        len(sides.labels),
        sides.a,
        sides.b,
        result=games.result,
        margin=games.margin,
        time=games.clock if games.has_times else None,
        season=season,
        weight=given.get("weight"),
        home=given.get("home"),
    )
    return sides.labels, view
