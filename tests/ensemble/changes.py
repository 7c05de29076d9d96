"""Changes to games that a sound model should ignore, or mirror."""

import numpy as np

from tests.leagues import changed


def rebuilt(games, **changes):
    """The same games with some changes, and with results that follow from the scores."""
    return changed(games, result=None, margin=None, **changes)


def reversed_from(games, time):
    """The same games, with the other side winning from that time on."""
    late = games.time >= time
    return rebuilt(
        games,
        score_a=np.where(late, games.score_b, games.score_a),
        score_b=np.where(late, games.score_a, games.score_b),
    )


def some_rows(games):
    return np.random.default_rng(0).random(len(games)) < 0.5
