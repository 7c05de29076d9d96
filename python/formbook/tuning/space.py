"""The box that a search explores, mapped to the unit cube."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from formbook.arrays import Floats
from formbook.errors import InputError, some, unknown
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.parameters import Scale, Search

Bounds: TypeAlias = Mapping[str, Sequence[Any]]

_SCALES: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "linear": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "logit": (lambda p: np.log(p / (1 - p)), lambda x: 1 / (1 + np.exp(-x))),
}


@dataclass(frozen=True)
class Axis:
    """The range of one setting, and where in it the search starts."""

    low: float
    high: float
    scale: Scale
    start: float

    @property
    def start_position(self) -> float:
        """The start, from 0 at the low end to 1 at the high end."""
        low, high, start = _SCALES[self.scale][0](np.array([self.low, self.high, self.start]))
        return float((start - low) / (high - low))

    def values_at(self, positions: Floats) -> Floats:
        """The setting at each position."""
        stretch, restore = _SCALES[self.scale]
        low, high = stretch(self.low), stretch(self.high)
        values = restore(low + positions * (high - low)).clip(self.low, self.high)
        return np.where(positions == self.start_position, self.start, values)


def search_space(
    model: Model, training: Sequence[Games], space: Bounds, fixed: Iterable[str]
) -> dict[str, Axis]:
    """The default axes that matter for these games, with the user's bounds in place of ours."""
    declared, settings, fixed = model.parameters(), model.settings(), set(fixed)
    for name in fixed | set(space):
        if name not in declared:
            raise unknown(f"{type(model).__name__} setting", name, declared)
    if both := fixed & set(space):
        raise InputError(f"{some(sorted(both))} cannot be both fixed and searched")
    axes = {}
    for name, parameter in declared.items():
        search, value = parameter.search, settings[name]
        start = value if isinstance(value, float) else None
        if name in space:
            axes[name] = _given_axis(model, name, space[name], start)
        elif search and name not in fixed:
            matters = search.when is None or any(search.when(games, settings) for games in training)
            if matters and (axis := _default_axis(search, training, start)):
                axes[name] = axis
    if not axes:
        raise InputError("there is nothing to tune: every setting that could matter is fixed")
    return axes


def _default_axis(search: Search, training: Sequence[Games], start: float | None) -> Axis | None:
    units = [unit for unit in map(search.unit, training) if unit > 0] if search.unit else [1.0]
    if not units:
        return None
    low, high = search.low * min(units), search.high * max(units)
    if start is None and search.start is not None:
        start = search.start * max(units)
    if start is not None and _suits(search.scale, start, start):
        low, high = min(low, start), max(high, start)
    return _axis(low, high, search.scale, start)


def _given_axis(model: Model, name: str, bounds: Sequence[Any], start: float | None) -> Axis:
    form = f"the space for {name} must be (low, high) or (low, high, scale), not {bounds!r}"
    if not isinstance(bounds, Sequence) or isinstance(bounds, str) or len(bounds) not in (2, 3):
        raise InputError(form)
    low, high = (model.check_setting(name, bound) for bound in bounds[:2])
    if not isinstance(low, float) or not isinstance(high, float) or low >= high:
        raise InputError(form)
    search = model.parameters()[name].search
    scale: Scale = search.scale if search and _suits(search.scale, low, high) else "linear"
    if len(bounds) == 3:
        if (scale := bounds[2]) not in _SCALES:
            raise unknown("scale", scale, _SCALES)
        if not _suits(scale, low, high):
            raise InputError(f"{low:g} to {high:g} cannot be searched on a {scale} scale")
    return _axis(low, high, scale, start)


def _suits(scale: Scale, low: float, high: float) -> bool:
    return scale == "linear" or (low > 0 and (scale == "log" or high < 1))


def _axis(low: float, high: float, scale: Scale, start: float | None) -> Axis:
    if start is None:
        start = float(Axis(low, high, scale, low).values_at(np.array([0.5]))[0])
    return Axis(low, high, scale, min(max(start, low), high))
