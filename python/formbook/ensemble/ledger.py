"""Looks up what had happened before a game, for many games at once."""

import numpy as np

from formbook.arrays import Array, Floats


def both_sides(of_a: Array, of_b: Array) -> Array:
    """A row for each game, with a's value and then b's."""
    return np.column_stack([of_a, of_b])


class Ledger:
    """An entry for each side of each game, filed in time order under a key such as a competitor.

    Keys and values have a row for each game and a column for each side.
    """

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys.ravel(), kind="stable")
        self._keys, self._first, sizes = np.unique(
            keys.ravel()[self._order], return_index=True, return_counts=True
        )
        page = np.arange(len(sizes)).repeat(sizes)
        self._rank = np.arange(keys.size) - self._first[page]
        self._stride = len(keys) + 1
        self._filed_at = page * self._stride + self._order // 2

    def before(self, keys: Array, known: Array) -> "Pages":
        """The entries under each key that come from the first ``known`` games."""
        if len(self._keys) == 0:
            return Pages(self._order, np.zeros_like(keys), np.zeros_like(keys))
        page = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        end = np.searchsorted(self._filed_at, page * self._stride + known[:, None])
        return Pages(self._order, end, (end - self._first[page]) * (self._keys[page] == keys))

    def running_total(self, values: Array, kept: float = 1.0) -> Floats:
        """Each entry's value, plus the share ``kept`` of the total before it under its key.

        Spans double at each step. Unlike differences of one long cumulative sum, that leaves no
        trace of other keys, or of later games, even in the last bit.
        """
        total = values.ravel()[self._order].astype(np.float64)
        span, longest = 1, self._rank.max(initial=0)
        while span <= longest and kept**span > 1e-17:
            total[span:] += kept**span * total[:-span] * (self._rank[span:] >= span)
            span *= 2
        by_game = np.empty_like(total)
        by_game[self._order] = total
        return by_game.reshape(-1, 2)


class Pages:
    """For each side of some games, its earlier entries in a ledger."""

    def __init__(self, order: Array, end: Array, count: Array) -> None:
        self._order, self._end = order, end
        self.count = count

    def latest(self, values: Array, otherwise: float | Array = 0.0, back: int = 1) -> Floats:
        """The value of the last entry, or of the one that many ``back``."""
        found = np.broadcast_to(otherwise, self.count.shape).astype(np.float64)
        exists = self.count >= back
        found[exists] = values.ravel()[self._order[self._end[exists] - back]]
        return found
