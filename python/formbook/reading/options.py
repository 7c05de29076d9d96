"""The options of ``read``, and which of them still apply to fixtures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

ColumnName: TypeAlias = str | Literal[False] | None
"""A column's header. None recognises the column, and False leaves it out."""
ColumnOrConstant: TypeAlias = str | float | None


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
