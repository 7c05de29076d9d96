"""What ``Blend`` and ``Auto`` have in common: members whose forecasts are mixed."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from formbook.arrays import Codes, Flags, Floats
from formbook.ensemble.base import Ensemble, choosing_stages
from formbook.ensemble.mixture import Mixture, Prior, learn_mixture
from formbook.ensemble.rehearsal import FEWEST_GAMES, Rehearsal
from formbook.ensemble.report import Report, report_on
from formbook.errors import InputError
from formbook.games import Games, counted_games, in_time_order
from formbook.labels import Labels
from formbook.models.base import Model
from formbook.models.learned import Learned
from formbook.models.parameters import POSITIVE, parameter
from formbook.models.walk import plan_walk
from formbook.sources import GamesLike
from formbook.validation.metrics import MARGIN_METRICS, METRICS, scorable_games


def metric_parameter(help: str) -> Any:
    """Declare the metric that a blend is made for."""
    return parameter("log_loss", help, allowed=METRICS)


@dataclass(frozen=True)
class Choice:
    """Unfitted members, their mixture, and the backtest that it came from, if there was one."""

    members: Sequence[Model]
    mixture: Mixture
    report: Report | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class Mixed(Ensemble):
    """A weighted mean of its members' forecasts. Ratings are those of the weightiest member."""

    horizon: float | None = parameter(
        None,
        "How far backtests look past a fit. None is the usual gap between a competitor's games.",
        unit="time",
        allowed=POSITIVE,
    )

    @property
    def weights_(self) -> Floats:
        """The share of each of ``members_``."""
        return self._mixture.weights

    @property
    def scale_(self) -> float:
        """What calibration multiplies the log-odds of their mean by."""
        return self._mixture.scale

    def report(self) -> Report:
        """The backtest on the training games: scores, correlation of errors, and gains."""
        if (stored := self._kept["report"]) is not None:
            return Report(**stored)
        return self.learned.remember("report", self._report_now)

    def predict_margin(self, fixtures: GamesLike) -> Floats:
        """Side a's expected points minus side b's, from the members that forecast margins."""
        if self.forecasts_margins and self.learned.games.margin is None:
            raise InputError("these training games have no margins or scores to forecast one from")
        return super().predict_margin(fixtures)

    def walk(
        self, games: Games, tested: Flags, every: float | None, n_threads: int | None
    ) -> Floats:
        """Choose on the games before the first that is ``tested``, and let the members walk."""
        walk, forecasts = plan_walk(games, tested), np.empty((len(games), 4))
        horizon: Any = self.settings()["horizon"]
        for stage, known in self._stages(walk.known):
            rehearsal = Rehearsal(walk.history[:known], horizon, walking=True, every=every)
            choice = self._choose(rehearsal, n_threads)
            rows = np.zeros(len(games), dtype=bool)
            rows[walk.rows[stage]] = True
            each = self._walk_members(choice.members, games, rows, every, n_threads)
            forecasts[rows] = choice.mixture.mix(choice.members, each)
        return forecasts[tested]

    @abstractmethod
    def _choose(self, rehearsal: Rehearsal, n_threads: int | None) -> Choice: ...

    @abstractmethod
    def _walk_members(
        self,
        members: Sequence[Model],
        games: Games,
        tested: Flags,
        every: float | None,
        n_threads: int | None,
    ) -> Floats:
        """Forecasts by member, tested game and outcome."""

    def _stages(self, known: Codes) -> Iterator[tuple[slice, int]]:
        return choosing_stages(known)

    @property
    def _mixture(self) -> Mixture:
        return Mixture(**self._kept["mixture"])

    def _learn(self, games: Games, n_threads: int | None) -> Learned:
        choice = self._choose(_rehearsal(games, self.settings()), n_threads)
        return self._assemble(
            choice.members,
            games,
            n_threads,
            shown=int(choice.mixture.weights.argmax()),
            mixture=asdict(choice.mixture),
            report=choice.report and asdict(choice.report),
        )

    def _forecast(self, fixtures: Games) -> tuple[Floats, Labels]:
        each = np.array([member._forecast(fixtures)[0] for member in self.members_])
        labels = fixtures.contents.sides.recoded(self.learned.labels).labels
        return self._mixture.mix(self.members_, each), labels

    def _report_now(self) -> Report:
        settings = self.learned.settings
        rehearsal, metric = _rehearsal(self.learned.games, settings), str(settings["metric"])
        if not rehearsal.is_possible:
            raise InputError(f"a backtest needs at least {FEWEST_GAMES} games")
        scorable_games(rehearsal.test, metric)
        forecasts = np.array([rehearsal.forecasts(member, None) for member in self.members_])
        return report_on(self.members_, forecasts, self._mixture, rehearsal, metric)


def weigh(
    members: Sequence[Model],
    prior: Prior,
    rehearsal: Rehearsal,
    metric: str,
    n_threads: int | None,
) -> Choice:
    """Learn the members' mixture from a backtest, or keep the prior if none is possible."""
    if not rehearsal.is_possible:
        return Choice(members, Mixture(prior.weights))
    forecasts = np.array([rehearsal.forecasts(member, n_threads) for member in members])
    mixture = learn_mixture(members, forecasts, rehearsal.test, metric, prior)
    return Choice(members, mixture, report_on(members, forecasts, mixture, rehearsal, metric))


def check_margins(games: Games, metric: str) -> None:
    """Raise if the metric judges margins that these games lack."""
    if metric in MARGIN_METRICS and len(games):
        scorable_games(games, metric)


def _rehearsal(games: Games, settings: dict[str, Any]) -> Rehearsal:
    return Rehearsal(in_time_order(counted_games(games))[0], horizon=settings["horizon"])
