"""Changes to games that a sound model should ignore, or mirror."""

import numpy as np

import formbook as fb


def rebuilt(games, **changes):
    columns = games.contents.columns | {"a": games.a, "b": games.b}
    if "score_a" in columns:
        del columns["result"], columns["margin"]
    return fb.Games(**columns | {"covariates": games.covariates} | changes)


def swapped(games, rows):
    """The same games, with the sides of some rows the other way round."""
    sign = np.where(rows, -1, 1)
    return rebuilt(
        games,
        a=np.where(rows, games.b, games.a),
        b=np.where(rows, games.a, games.b),
        score_a=np.where(rows, games.score_b, games.score_a),
        score_b=np.where(rows, games.score_a, games.score_b),
        home=sign * games.home,
        covariates={name: sign * column for name, column in games.covariates.items()},
    )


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
