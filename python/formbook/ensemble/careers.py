"""What each side of some games had done before them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from formbook.arrays import Array, Flags, Floats


def both_sides(of_a: Array, of_b: Array) -> Array:
    """A row for each game, with a's value and then b's."""
    return np.column_stack([of_a, of_b])


@dataclass(frozen=True)
class Entries:
    """For each side of some games, a game of the history and the side that it had there."""

    places: Array
    """In a flattened ``both_sides`` of the history, or -1 for none."""

    def of(self, values: Array, otherwise: float | Array = 0.0) -> Array:
        """Their values, from a table with a row for each game of the history."""
        found = values.ravel().take(self.places.T, mode="wrap").T
        np.copyto(found, otherwise, where=self._missing)
        return found

    @cached_property
    def _missing(self) -> Flags:
        return self.places < 0


@dataclass(frozen=True)
class Careers:
    """Each has a row for each game, and a column for each side."""

    games: Floats
    won: Floats
    form: Floats
    margin_form: Floats | None
    latest: Entries

    @property
    def share(self) -> Floats:
        """Of the points in those games."""
        return cautious_share(self.won, self.games)


def cautious_share(won: Floats, played: Floats) -> Floats:
    """Laplace's rule: everyone starts with one win and one loss."""
    share = won + 1
    share /= played + 2
    return share
