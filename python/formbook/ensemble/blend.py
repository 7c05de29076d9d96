"""Several models' forecasts, averaged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from formbook.arrays import Codes, Flags, Floats
from formbook.ensemble.mixed import Choice, Mixed, check_margins, metric_parameter, weigh
from formbook.ensemble.mixture import Mixture, Prior
from formbook.ensemble.rehearsal import Rehearsal
from formbook.ensemble.settings import as_models, members_setting, setting
from formbook.errors import InputError
from formbook.games import Games
from formbook.models.base import Model
from formbook.registry import register
from formbook.validation.metrics import check_metric

_DEFAULT_MEMBERS = "kalman, bradley-terry"
_LEARN = "learn"


def _as_weights(name: str, given: Any) -> str | tuple[float, ...]:
    if isinstance(given, str) and given == _LEARN:
        return given
    try:
        ratio = np.array(given.split(",") if isinstance(given, str) else given, dtype=np.float64)
    except (TypeError, ValueError):
        ratio = np.zeros(0)
    if ratio.ndim != 1 or not 0 < ratio.sum() < np.inf or (ratio < 0).any():
        raise InputError(
            f"{name} must be None, {_LEARN!r}, or a ratio such as (3, 1) with no part below 0, "
            f"not {given!r}"
        )
    return tuple(ratio.tolist())


@register
@dataclass(eq=False, repr=False)
class Blend(Mixed):
    """The mean of several models' forecasts: plain, in a given ratio, or with learned weights.

    Learned weights come from backtests within the training games, and bring a calibration of the
    mean with them. ``report()`` shows how alike the members' errors are, and what blending gained.
    """

    name: ClassVar[str] = "blend"

    models: object = members_setting(_DEFAULT_MEMBERS)
    weights: object = setting(
        None,
        "Each member's share. None is a plain mean.",
        f"a number for each member, or {_LEARN}",
        _as_weights,
    )
    metric: str = metric_parameter("What weights are learned for, and what the report shows.")

    @property
    def forecasts_margins(self) -> bool:  # type: ignore[override]
        """Whether any member does."""
        members = self.members_ if self._learned else self._members()
        return any(member.forecasts_margins for member in members)

    def _members(self) -> tuple[Model, ...]:
        return as_models("models", _DEFAULT_MEMBERS if self.models is None else self.models)

    def _choose(self, rehearsal: Rehearsal, n_threads: int | None) -> Choice:
        members = self._members()
        weights: Any = self.settings()["weights"]
        for member in members:
            check_metric(member, self.metric)
        ratio = np.ones(len(members)) if weights in (None, _LEARN) else np.array(weights)
        if len(ratio) != len(members):
            raise InputError(f"there are {len(ratio)} weights for {len(members)} models")
        if weights != _LEARN:
            return Choice(members, Mixture(ratio / ratio.sum()))
        check_margins(rehearsal.history, self.metric)
        return weigh(members, Prior(ratio / ratio.sum()), rehearsal, self.metric, n_threads)

    def _stages(self, known: Codes) -> Iterator[tuple[slice, int]]:
        learns = self.settings()["weights"] == _LEARN
        return super()._stages(known) if learns else iter([(slice(None), 0)])

    def _walk_members(
        self,
        members: Sequence[Model],
        games: Games,
        tested: Flags,
        every: float | None,
        n_threads: int | None,
    ) -> Floats:
        return np.array([member.walk(games, tested, every, n_threads) for member in members])
