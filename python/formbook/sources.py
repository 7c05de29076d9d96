"""Lets a data frame or a file stand wherever ``Games`` is taken."""

import os
import sys
from typing import Any, TypeAlias

from formbook.games import Games, Origin

GamesLike: TypeAlias = Games | Any
"""``Games``, or anything that ``formbook.read`` takes."""

_forked_with_polars = False


def as_games(source: GamesLike, like: Origin | None = None, *, every_row: bool = True) -> Games:
    """Read the source unless it is ``Games`` already, like earlier games if they are given.

    Fixtures keep every row. New results to learn from need ``every_row=False``.
    """
    if isinstance(source, Games):
        origin = source.contents.origin
        if like is None or like is origin or not (like.options and origin.options):
            return source
    from formbook.reading import read, read_like

    return read(source) if like is None else read_like(source, like, every_row=every_row)


def polars_may_hang() -> bool:
    """Whether this process was forked from one that had polars, whose threads a fork loses."""
    return _forked_with_polars


def _note_fork() -> None:
    global _forked_with_polars
    _forked_with_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
