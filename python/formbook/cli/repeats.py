"""Keeps an update from counting games that a saved model has already learned from."""

import numpy as np

from formbook.errors import InputError, warn
from formbook.games import Games, counted_games
from formbook.joining import concat


def refuse_repeats(known: Games, given: Games) -> None:
    """Raise if the given games hold all the known ones, and warn if they hold some.

    A game is its sides, time and result. Without times, rematches look like repeats, so only a
    file that begins with the known games is refused.
    """
    import polars as pl

    given = counted_games(given)
    both = concat([known, given])
    sides = both.contents.sides
    rows = pl.DataFrame({"a": sides.a, "b": sides.b, "result": both.result})
    if both.has_times:
        rows = rows.with_columns(time=np.array(both.clock))
        old, new = rows[: len(known)], rows[len(known) :]
        repeats = len(new.join(old, on=rows.columns, how="semi"))
        is_whole = old.join(new, on=rows.columns, how="anti").is_empty()
    else:
        repeats = 0
        is_whole = rows[len(known) : 2 * len(known)].equals(rows[: len(known)])
    if is_whole:
        raise InputError(
            f"these results hold all {len(known):,} games of the saved model, which would count "
            "twice; give only the new games, or leave out --load"
        )
    if repeats:
        warn(
            f"{repeats:,} of the {len(given):,} new games have the sides, time and result of a "
            "game in the saved model; they count again"
        )
