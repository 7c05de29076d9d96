"""Lets a data frame or a file stand wherever ``Games`` is taken."""

from typing import Any, TypeAlias

from formbook.games import Games, Origin

GamesLike: TypeAlias = Games | Any
"""``Games``, or anything that ``formbook.read`` takes."""


def as_games(source: GamesLike, like: Origin | None = None) -> Games:
    """Read the source unless it is ``Games`` already, like earlier games if they are given."""
    if isinstance(source, Games):
        return source
    from formbook.reading import read, read_like

    return read(source) if like is None else read_like(source, like)
