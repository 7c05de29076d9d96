"""The box that a search explores, mapped to the unit cube."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from formbook.arrays import Floats
from formbook.errors import InputError, unknown
from formbook.games import Games
from formbook.models.base import Model
from formbook.models.parameters import Scale, Search
from formbook.tuning.candidates import Candidates, Kind

Bounds: TypeAlias = Mapping[str, Collection[Any]]

_LIKE_UNITS = 1.25  # Folds whose units are within this ratio can share a setting in that unit.
_SCALES: dict[Scale, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "linear": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "logit": (lambda p: np.log(p / (1 - p)), lambda x: 1 / (1 + np.exp(-x))),
}
_WHOLE_SCALES: dict[str, Scale] = {"int": "linear", "log_int": "log"}


@dataclass(frozen=True)
class Axis:
    """The range of one setting, and where in it the search starts."""

    low: float
    high: float
    scale: Scale
    start: float
    kind: Kind = float
    """Choices are numbered from 0. They and integers each own an equal cell of the range."""

    @property
    def n_choices(self) -> int:
        """How many there are, or 0 for a number."""
        return len(self.kind) if isinstance(self.kind, tuple) else 0

    @property
    def grain(self) -> float:
        """The usual step in position from one value to the next."""
        return 0.0 if self.kind is float else 1 / (self.high - self.low + 1)

    @cached_property
    def start_position(self) -> float:
        """The start, from 0 at the low end to 1 at the high end."""
        low, high = self._ends()
        return float((_SCALES[self.scale][0](self.start) - low) / (high - low))

    def values_at(self, positions: Floats) -> Floats:
        """The setting at each position."""
        low, high = self._ends()
        values = _SCALES[self.scale][1](low + positions * (high - low))
        if self.kind is not float:
            values = np.floor(values + 0.5)
        # Rounding would put the ends and the start a hair off.
        values = np.where(positions <= 0, self.low, np.where(positions >= 1, self.high, values))
        at_start = positions == self.start_position
        return np.where(at_start, self.start, values.clip(self.low, self.high))

    def _ends(self) -> tuple[float, float]:
        stretch, margin = _SCALES[self.scale][0], 0 if self.kind is float else 0.5
        return stretch(self.low - margin), stretch(self.high + margin)


def as_bounds(space: object) -> Bounds:
    """Check an argument that holds ranges."""
    if space is not None and not isinstance(space, Mapping):
        raise InputError(f"ranges must be a dictionary such as {{'k': (1, 50)}}, not {space!r}")
    return space or {}


def candidates_at(axes: Mapping[str, Axis], points: Floats) -> Candidates:
    """The settings at some points of the unit cube."""
    columns = [axis.values_at(at) for axis, at in zip(axes.values(), points.T, strict=True)]
    return Candidates({name: axis.kind for name, axis in axes.items()}, np.column_stack(columns))


def search_space(
    model: Model, training: Sequence[Games], space: Bounds, fixed: Iterable[str]
) -> dict[str, Axis]:
    """The default axes that matter for these games, with the user's bounds in place of ours."""
    declared, settings, fixed = model.parameters(), model.settings(), set(fixed)
    for name in fixed | set(space):
        if name not in declared:
            raise unknown(f"{type(model).__name__} setting", name, declared)
    axes = {name: _checked_axis(model, name, bounds) for name, bounds in space.items()}
    # A setting may matter only for some of the choices that are searched.
    variants = [settings] + [
        settings | {name: choice}
        for name, axis in axes.items()
        if isinstance(axis.kind, tuple)
        for choice in axis.kind
    ]
    for name, parameter in declared.items():
        if (search := parameter.search) and name not in fixed and name not in space:
            matters = search.when is None or any(
                search.when(games, variant) for games in training for variant in variants
            )
            if matters and (axis := _default_axis(search, training, settings[name])):
                axes[name] = axis
    for name, parameter in declared.items():
        search = parameter.search
        if search and search.unit and search.replaces and name in axes and name not in space:
            units = list(map(search.unit, training))
            agree = max(units) <= _LIKE_UNITS * min(units)
            axes.pop(search.replaces if agree and search.replaces not in space else name, None)
    if not axes and not any(parameter.search for parameter in declared.values()):
        raise InputError(
            f"{type(model).__name__} has no settings to search; it makes its own choices"
        )
    if not axes:
        raise InputError("there is nothing to tune: every setting that could matter is fixed")
    return {name: axes[name] for name in declared if name in axes}


def given_axis(name: str, bounds: Any, start: object, usual: Scale = "linear") -> Axis:
    """Read one entry of a space. Bounds without a scale get the ``usual`` one, if it suits."""
    if isinstance(bounds, range) and bounds.step == 1:
        bounds = (bounds.start, bounds.stop - 1, "int")
    if _is_choice(bounds):
        # A set's own order changes from one process to the next.
        choices = tuple(sorted(bounds, key=repr) if isinstance(bounds, Set) else bounds)
        first = choices.index(start) if start in choices else 0
        return Axis(0, len(choices) - 1, "linear", first, choices)
    match bounds:
        case [low, high] if _in_order(low, high):
            return _axis(low, high, usual if _suits(usual, low, high) else "linear", start)
        case [low, high, str(scale)] if _in_order(low, high):
            return _scaled_axis(low, high, scale, start)
    raise InputError(
        f"the space for {name} must be (low, high), (low, high, scale) or a set of choices, "
        f"not {bounds!r}"
    )


def _checked_axis(model: Model, name: str, bounds: Any) -> Axis:
    def check(value: object) -> Any:
        return model.check_setting(name, value)

    parameter = model.parameters()[name]
    if isinstance(bounds, Set):
        bounds = set(map(check, bounds))
    elif isinstance(bounds, range):
        for value in (*bounds[:1], *bounds[-1:]):
            check(value)
    elif isinstance(bounds, list | tuple):
        ends = len(bounds) if isinstance(parameter.allowed, tuple) else 2
        bounds = (*map(check, bounds[:ends]), *bounds[ends:])
    usual = parameter.search.scale if parameter.search else "linear"
    axis = given_axis(name, bounds, model.settings()[name], usual)
    if isinstance(axis.kind, tuple):
        return replace(axis, kind=tuple(map(check, axis.kind)))
    return axis


def _default_axis(search: Search, training: Sequence[Games], start: object) -> Axis | None:
    units = [unit for unit in map(search.unit, training) if unit > 0] if search.unit else [1.0]
    if not units:
        return None
    low, high = search.low * min(units), search.high * max(units)
    if start is None and search.start is not None:
        start = search.start * max(units)
    if _is_number(start) and _suits(search.scale, start, start):
        low, high = min(low, start), max(high, start)
    return _axis(low, high, search.scale, start)


def _scaled_axis(low: float, high: float, named: Any, start: object) -> Axis:
    if (scale := _WHOLE_SCALES.get(named, named)) not in _SCALES:
        raise unknown("scale", named, [*_SCALES, *_WHOLE_SCALES])
    whole = named in _WHOLE_SCALES
    if not _suits(scale, low, high) or (whole and (low % 1 or high % 1)):
        raise InputError(f"{low:g} to {high:g} cannot be searched on the {named} scale")
    return _axis(low, high, scale, start, int if whole else float)


def _axis(low: float, high: float, scale: Scale, start: object, kind: Kind = float) -> Axis:
    axis = Axis(float(low), float(high), scale, float(low), kind)
    if not _is_number(start):
        return replace(axis, start=float(axis.values_at(np.array([0.5]))[0]))
    return replace(axis, start=float(min(max(start if kind is float else round(start), low), high)))


def _is_choice(bounds: object) -> bool:
    """Whether it is a set, a stepped range, or a list that cannot be taken for bounds."""
    if isinstance(bounds, Set | range):
        return len(bounds) > 0
    if not isinstance(bounds, list | tuple) or not bounds:
        return False
    return not any(isinstance(end, Real) and not isinstance(end, bool) for end in bounds[:2])


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _in_order(low: object, high: object) -> bool:
    return _is_number(low) and _is_number(high) and low < high


def _suits(scale: Scale, low: float, high: float) -> bool:
    return scale == "linear" or (low > 0 and (scale == "log" or high < 1))
