"""The options of ``read``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias

from formbook.errors import InputError

ColumnName: TypeAlias = str | Literal[False] | None
"""A column's header. None recognises the column, and False leaves it out."""
ColumnOrConstant: TypeAlias = str | float | None

_MAY_BE_CONSTANT = ("result", "home", "weight")
ROLES = (
    "a",
    "b",
    "margin",
    "score_a",
    "score_b",
    "time",
    "season",
    "neutral",
    "context",
    *_MAY_BE_CONSTANT,
)
"""The options that name a column."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the caller says about a source. ``read`` documents each field."""

    a: str | None = None
    b: str | None = None
    result: ColumnOrConstant = None
    margin: ColumnName = None
    score_a: ColumnName = None
    score_b: ColumnName = None
    time: ColumnName = None
    season: ColumnName = None
    home: ColumnOrConstant = None
    neutral: ColumnName = None
    weight: ColumnOrConstant = None
    context: ColumnName = None
    covariates: Sequence[str] = ()
    extra: Sequence[str] = ()
    coding: Mapping[Any, float | None] | None = None
    dayfirst: bool | None = None
    decimal: Literal[".", ","] | None = None
    aliases: Any = None
    merge_case: bool = True
    mirrored: bool | None = None
    sheet: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        for role in ROLES:
            value = getattr(self, role)
            absent = value is None or (value is False and role not in ("a", "b"))
            constant = role in _MAY_BE_CONSTANT and isinstance(value, Real)
            if not (absent or constant or isinstance(value, str)):
                raise InputError(
                    f"{role} must be the name of a column, not {type(value).__name__!r}; "
                    "to give the values themselves, use formbook.Games"
                )
        for option in ("covariates", "extra"):
            given = getattr(self, option) or ()
            names = [given] if isinstance(given, str) else list(given)
            if isinstance(given, Mapping) or not all(isinstance(name, str) for name in names):
                raise InputError(f"{option} must be a list of the names of columns")
            object.__setattr__(self, option, names)
        for option in ("dayfirst", "merge_case", "mirrored"):
            if getattr(self, option) not in (None, True, False):
                raise InputError(f"{option} must be True or False, not {getattr(self, option)!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be "." or ",", not {self.decimal!r}')
        if self.coding is not None and not (
            isinstance(self.coding, Mapping) and all(map(_is_result, self.coding.values()))
        ):
            raise InputError("coding must map each value to a's score from 0 to 1, or to None")


def _is_result(value: object) -> bool:
    return value is None or (isinstance(value, Real) and 0 <= float(value) <= 1)
