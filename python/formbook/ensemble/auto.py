"""A model that chooses, tunes and blends other models by itself."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from formbook.arrays import Flags, Floats
from formbook.ensemble.families import PURPOSES, tuned_members
from formbook.ensemble.mixed import Choice, Mixed, check_margins, metric_parameter, weigh
from formbook.ensemble.mixture import Prior
from formbook.ensemble.refits import takes, thrifty_forecasts
from formbook.ensemble.rehearsal import FEWEST_GAMES, Rehearsal
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.compiled import CompiledModel
from formbook.models.learned import Learned
from formbook.registry import register

_FIRMNESS_IN_WALK = 4.0  # One step ahead, the best weights differ little from sport to sport.
_LEAST_WEIGHT = 0.02  # Below this, a member is not worth its time.
_REFIT_GROWTH = 1 / 1024
_GAMES_FOR_FREQUENT_REFITS = 200_000  # Beyond this, refits thin out as they grow dearer.


@register
@dataclass(eq=False, repr=False)
class Auto(Mixed):
    """Picks the models that suit the games, tunes them, and blends them for the metric.

    Everything is chosen by backtests within the training games, and stays near sound defaults
    unless there is evidence for moving. ``explain()`` tells what was chosen.
    """

    name: ClassVar[str] = "auto"
    forecasts_margins: ClassVar[bool] = True

    metric: str = metric_parameter("What the forecasts will be judged by.")

    def explain(self) -> str:
        """What the games offered, what was tried on them, and what was chosen."""
        lines = [f"{_describe(self.learned.games)}."]
        lines += (f"{type(m).__name__} {PURPOSES[m.name]}." for m in self.members_)
        if self._kept["report"] is None:
            lines.append(f"A backtest needs {FEWEST_GAMES} games, so these are the defaults:")
            lines += map("{:6.2f}  {!r}".format, self.weights_, self.members_)
        else:
            lines.append(f"Tuned and blended, with {self.report()}")
        lines.append(f"Ratings are those of {type(self.rated_by_).__name__}.")
        return "\n".join(lines)

    def _choose(self, rehearsal: Rehearsal, n_threads: int | None) -> Choice:
        check_margins(rehearsal.history, self.metric)
        members = tuned_members(rehearsal, self.metric, n_threads)
        choice = weigh(members, _prior(len(members), rehearsal), rehearsal, self.metric, n_threads)
        kept = [True, *(choice.mixture.weights[1:] >= _LEAST_WEIGHT)]
        useful = [member for member, keep in zip(members, kept, strict=True) if keep]
        return Choice(useful, choice.mixture.only(kept), choice.report)

    def _learn_more(self, new_games: Games, n_threads: int | None) -> Learned:
        """A member that cannot take the new games, for want of margins, gives way to Kalman."""
        kept = [takes(cast(CompiledModel, member), new_games) for member in self.members_]
        mixture = self._mixture.only(kept)
        remaining: dict[str, Any] = {
            "members": [member for member, keep in zip(self.members_, kept, strict=True) if keep],
            "mixture": asdict(mixture),
            "shown": int(mixture.weights.argmax()),
        }
        model = self.clone()
        model._learned = replace(self.learned, shared=self._kept | remaining)
        return Mixed._learn_more(model, new_games, n_threads)

    def _walk_members(
        self,
        members: Sequence[Model],
        games: Games,
        tested: Flags,
        every: float | None,
        n_threads: int | None,
    ) -> Floats:
        earlier = np.count_nonzero(games.clock < games.clock[tested].min())
        growth = 0 if every else _REFIT_GROWTH * max(earlier / _GAMES_FOR_FREQUENT_REFITS, 1)
        each = np.array(
            [thrifty_forecasts(m, games, tested, every, growth, n_threads) for m in members]
        )
        return np.where(np.isnan(each), each[0], each)


def _prior(members: int, rehearsal: Rehearsal) -> Prior:
    """Kalman counts for most where time means most, and the others share the rest."""
    if members == 1:
        return Prior(np.ones(1))
    if rehearsal.is_grouped:
        kalman = 0.0
    elif not (rehearsal.history.has_times and rehearsal.has_order):
        kalman = 0.3
    else:
        kalman = 0.8 if rehearsal.walking else 0.6
    weights = np.array([kalman, *[(1 - kalman) / (members - 1)] * (members - 1)])
    return Prior(weights, _FIRMNESS_IN_WALK if rehearsal.walking else 1.0)


def _describe(games: Games) -> str:
    has = {
        "times": games.has_times,
        "seasons": games.season is not None,
        "margins": games.margin is not None,
        "draws": (games.result == 0.5).any(),
        "home sides": games.home.any(),
        "contexts": games.context is not None,
        "covariates": bool(games.covariates),
    }
    offered = ", ".join(name for name, present in has.items() if present)
    return f"{len(games):,} games, with {offered or 'results only'}"
