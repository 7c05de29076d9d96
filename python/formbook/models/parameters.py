"""How a model declares a setting. Checks, tuning, help and saved files all follow from this."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from formbook.columns import as_duration
from formbook.errors import InputError, unknown
from formbook.games import Games

Value: TypeAlias = float | str | None
Scale: TypeAlias = Literal["linear", "log", "logit"]


@dataclass(frozen=True)
class Interval:
    """The finite numbers that a setting may take."""

    low: float = -math.inf
    high: float = math.inf
    closed: bool = True

    def __contains__(self, value: float) -> bool:
        on_edge = self.closed and value in (self.low, self.high)
        return math.isfinite(value) and (self.low < value < self.high or on_edge)

    def __str__(self) -> str:
        if math.isinf(self.low):
            return "a finite number"
        if math.isinf(self.high):
            return f"{'at least' if self.closed else 'above'} {self.low:g}"
        return f"{'' if self.closed else 'strictly '}between {self.low:g} and {self.high:g}"


ANY = Interval()
POSITIVE = Interval(0, closed=False)
NOT_NEGATIVE = Interval(0)
SHARE = Interval(0, 1)
CHANCE = Interval(0, 1, closed=False)


@dataclass(frozen=True)
class Search:
    """Where ``tune`` looks by default."""

    low: float
    high: float
    scale: Scale = "linear"
    start: float | None = None
    """For a setting that is None. The middle of the range, if this is None too."""
    unit: Callable[[Games], float] | None = None
    """Measures the training games for the unit of the three numbers, such as their time span."""
    when: Callable[[Games, Mapping[str, Value]], bool] | None = None
    """Whether the setting can matter for these games and other settings."""
    replaces: str | None = None
    """A setting with the same effect and no unit. It serves where the folds' units differ."""


@dataclass(frozen=True)
class Parameter:
    """One setting of a model."""

    default: Value
    help: str
    unit: str
    allowed: Interval | tuple[str, ...]
    search: Search | None
    refit: bool
    """False if it changes forecasts but not ratings, so that candidates can share a fit."""
    optional: bool

    def checked(self, name: str, value: object) -> Value:
        """The value as a plain float, string or None."""
        if value is None and self.optional:
            return None
        if isinstance(self.allowed, tuple):
            if not isinstance(value, str) or value not in self.allowed:
                raise unknown(name, value, self.allowed)
            return str(value)
        if self.unit == "time" and isinstance(value, dt.timedelta | np.timedelta64):
            return as_duration(name, value)
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or float(value) not in self.allowed
        ):
            alternative = ", or None" if self.optional else ""
            raise InputError(f"{name} must be {self.allowed}{alternative}, not {value!r}")
        return float(value)

    def encode(self, value: Value) -> float:
        """The number that a kernel sees for a checked value."""
        if isinstance(self.allowed, tuple):
            return self.allowed.index(value)
        return math.nan if value is None else float(value)


def parameter(
    default: Value,
    help: str,
    *,
    unit: str = "",
    allowed: Interval | tuple[str, ...] = ANY,
    search: Search | None = None,
    refit: bool = True,
    optional: bool = False,
) -> Any:
    """Declare a field of a model's dataclass. It takes None if optional or None by default."""
    declared = Parameter(default, help, unit, allowed, search, refit, optional or default is None)
    return field(default=default, metadata={"parameter": declared})


def time_span(games: Games) -> float:
    """A search unit: the time from the first game to the last."""
    return float(np.ptp(games.clock))


def typical_margin(games: Games) -> float:
    """A search unit: the root mean square of the margins."""
    return 0.0 if games.margin is None else math.sqrt(np.mean(games.margin**2))


def has_home(games: Games, _settings: Mapping[str, Value]) -> bool:
    """A search condition: someone plays at home."""
    return bool(games.home.any())


def has_seasons(games: Games, _settings: Mapping[str, Value]) -> bool:
    """A search condition: there is more than one season."""
    return games.season is not None and bool((games.season != games.season[0]).any())
