"""Finds games that are listed twice, once for each side."""

from dataclasses import dataclass

import numpy as np

from formbook.arrays import Array, Codes, Flags, factorise
from formbook.games import Games

_FEWEST_ROWS = 4  # Two rows mirror each other by chance too often.
_ROWS_WORTH_SAMPLING = 20_000
_SAMPLED_ONE_IN = 128


@dataclass(frozen=True)
class Mirrors:
    """The rows that repeat another from the opponent's side."""

    rows: Array
    """The later of each pair."""
    share: float
    """Of the distinct games, those listed as often from one side as from the other."""


def find_mirrors(games: Games) -> Mirrors:
    """Pair each played row with one that has the sides swapped and everything else mirrored."""
    rows = np.flatnonzero(games.played)
    if len(rows) == 0:
        return Mirrors(rows, 0.0)
    played = games if len(rows) == len(games) else games[rows]
    game, swapped = same_game(played)
    listing = 2 * game.astype(np.int64) + swapped
    counts = np.bincount(listing, minlength=2 * (int(game.max()) + 1))
    share = float(np.mean(counts[::2] == counts[1::2]))
    if not (counts[::2] * counts[1::2]).any():
        return Mirrors(rows[:0], share)
    order = np.argsort(listing, kind="stable")
    start = np.cumsum(counts) - counts
    other_side = listing[order] ^ 1
    turn = np.arange(len(order)) - start[listing[order]]
    paired = turn < counts[other_side]
    partners = order[(start[other_side] + turn)[paired]]
    return Mirrors(rows[np.unique(np.maximum(order[paired], partners))], share)


def may_be_mirrored(games: Games, least_share: float) -> bool:
    """A quick look at all the games of some pairings, which rules out most large files."""
    if len(games) < _FEWEST_ROWS:
        return False
    if len(games) < _ROWS_WORTH_SAMPLING:
        return True
    sides = games.contents.sides
    bucket = np.add(sides.a, sides.b, dtype=np.uint8, casting="unsafe") & (_SAMPLED_ONE_IN - 1)
    return find_mirrors(games[bucket == bucket[games.played.argmax()]]).share >= least_share / 2


def same_game(games: Games) -> tuple[Codes, Flags]:
    """A code that rows share if they tell of the same game; and which have their sides swapped."""
    sides = games.contents.sides
    swapped = sides.a > sides.b
    sign = np.where(swapped, -1.0, 1.0)
    facts = [np.minimum(sides.a, sides.b), np.maximum(sides.a, sides.b), sign * games.home]
    facts.append(np.round(sign * (games.result - 0.5), 9))
    if games.margin is not None:
        facts.append(sign * games.margin)
    if games.has_times:
        facts.append(games.clock)
    # Equal bytes must mean equal values, so NaN gets one form and -0.0 becomes 0.0.
    table = np.column_stack(facts)
    table[np.isnan(table)] = np.inf
    table += 0.0
    return factorise(table.view(f"V{table.shape[1] * table.itemsize}").ravel())[0], swapped
