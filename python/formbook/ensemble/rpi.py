"""The rating percentage index, and the strength of schedule that is part of it.

RPI = 0.25 own winning share + 0.5 the opponents' + 0.25 their opponents'. An opponent's share
leaves out its games against the competitor itself. Where there are seasons, each starts afresh.
"""

import numpy as np

from formbook.arrays import Array, Floats, factorise
from formbook.ensemble.refits import lagged, runs

_GROWTH = 1 / 32  # Of the season's games, between one reckoning and the next.


def season_starts(season: Array | None) -> Array:
    """The first game of each season, among games that are in time order."""
    if season is None or len(season) == 0:
        return np.zeros(1, dtype=np.intp)
    return np.unique(factorise(season)[0], return_index=True)[1]


def rpi_before(
    sides: Array, scores: Floats, starts: Array, asked: Array, known: Array
) -> dict[str, Floats]:
    """The schedule and RPI of each side ``asked`` about, from the first ``known`` games."""
    found = np.full((2, *asked.shape), 0.5)
    season = np.searchsorted(starts, known) - 1
    for rows in runs(season):
        if season[rows.start] < 0:
            continue
        games = slice(starts[season[rows.start]], known[rows.stop - 1])
        # Numbered in order of appearance, the competitors so far are the head of every array.
        codes = factorise(np.concatenate([sides[games], asked[rows]]).ravel())[0].reshape(-1, 2)
        played, wanted = np.split(codes, [games.stop - games.start])
        table = _Season(played, scores[games])
        counts = lagged(known[rows] - games.start, _GROWTH)
        for run in runs(counts):
            indices = table.after(counts[run.start])
            found[:, rows][:, run] = indices[:, wanted[run].clip(max=indices.shape[1] - 1)]
    return {"schedule": found[0], "rpi": found[1]}


class _Season:
    """Totals by ordered pair of competitors, brought up to date on request."""

    def __init__(self, sides: Array, scores: Floats) -> None:
        size = int(sides.max()) + 1
        pair, keys = factorise((sides.astype(np.int64) * size + sides[:, ::-1]).ravel())
        self._own, self._other = np.divmod(keys, size)
        self._pair, self._scores = pair.reshape(-1, 2), scores
        self._met, self._scored = np.zeros((2, len(keys)))
        self._counted = self._pairs = 0

    def after(self, games: int) -> Floats:
        """Schedule and RPI by competitor. The last column is for those who are yet to play."""
        new = slice(self._counted, games)
        np.add.at(self._met, self._pair[new].ravel(), 1.0)
        np.add.at(self._scored, self._pair[new].ravel(), self._scores[new].ravel())
        self._counted, self._pairs = games, max(self._pairs, self._pair[new].max() + 1)

        own, other = self._own[: self._pairs], self._other[: self._pairs]
        met, scored = self._met[: self._pairs], self._scored[: self._pairs]
        size = own.max() + 2
        played, won = np.bincount(own, met, size), np.bincount(own, scored, size)
        against_others = _share(won[other] - (met - scored), played[other] - met)
        opponents = _share(np.bincount(own, met * against_others, size), played)
        theirs = _share(np.bincount(own, met * opponents[other], size), played)
        schedule = (2 * opponents + theirs) / 3
        return np.stack([schedule, (_share(won, played) + 3 * schedule) / 4])


def _share(part: Array, whole: Array) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full(len(part), 0.5), where=whole > 0))
