"""Games for tests: written in short, simulated, or drawn by Hypothesis."""

import re

import numpy as np
from hypothesis import strategies as st

import formbook as fb

COLUMNS = ("result", "margin", "score_a", "score_b", "season", "home", "weight", "context")


def written(text, **columns):
    """Games from a list such as "A>B, B=C @3": a win, and a draw at time 3."""
    rows = [re.fullmatch(r"(\w+)([>=])(\w+)(?: @(\d+))?", row).groups() for row in text.split(", ")]
    a, signs, b, times = zip(*rows, strict=True)
    time = None if None in times else list(map(int, times))
    return fb.Games(a, b, [1 if sign == ">" else 0.5 for sign in signs], time=time, **columns)


def football(teams=12, games=400, periods=40, seed=0):
    """A league with every column that any model reads."""
    rng = np.random.default_rng(seed)
    a = rng.integers(teams, size=games)
    b = (a + rng.integers(1, teams, size=games)) % teams
    time = np.sort(rng.integers(periods, size=games))
    home, rest = rng.choice([1, 1, 0, -1], games), rng.normal(size=games)
    skill = rng.permutation(np.linspace(-0.7, 0.7, teams))
    edge = skill[a] - skill[b] + 0.15 * home + 0.1 * rest
    return fb.Games(
        a,
        b,
        score_a=rng.poisson(1.4 * np.exp(edge / 2)),
        score_b=rng.poisson(1.4 * np.exp(-edge / 2)),
        time=time,
        season=time * 4 // periods,
        home=home,
        context=rng.choice(["grass", "turf"], games),
        covariates={"rest": rest},
    )


def changed(games, **changes):
    """The same games with some arguments replaced. None leaves one out."""
    given = {name: games.contents.columns.get(name) for name in (*COLUMNS, "time")}
    given |= {"a": games.a, "b": games.b, "covariates": dict(games.covariates)}
    return fb.Games(**given | changes)


def swapped(games, rows):
    """The same games, with the sides of some rows the other way round."""
    sign = np.where(rows, -1, 1)
    return changed(
        games,
        a=np.where(rows, games.b, games.a),
        b=np.where(rows, games.a, games.b),
        result=np.where(rows, 1 - games.result, games.result),
        margin=sign * games.margin,
        score_a=np.where(rows, games.score_b, games.score_a),
        score_b=np.where(rows, games.score_a, games.score_b),
        home=sign * games.home,
        covariates={name: sign * column for name, column in games.covariates.items()},
    )


def skills(model):
    """Each competitor's skill, by label."""
    return dict(zip(model.competitors_.tolist(), model.skill_.tolist(), strict=True))


@st.composite
def leagues(draw, covariates=True):
    """Small leagues, from a few games in several groups to many games for each pair."""
    teams, size = draw(st.integers(2, 14)), draw(st.sampled_from([3, 12, 60, 900]))
    games = football(teams, size, draw(st.integers(1, 30)), draw(st.integers(0, 10**6)))
    rng = np.random.default_rng(size)
    optional = {"home": None, "season": None, "time": None, "weight": rng.uniform(0.1, 3, size)}
    changes = {name: value for name, value in optional.items() if draw(st.booleans())}
    if not (covariates and draw(st.booleans())):
        changes["covariates"] = None
    return changed(games, **changes)[rng.permutation(size)]


def maybe(low, high):
    """A number in a range, or None."""
    return st.none() | st.floats(low, high)


RECENCY = {
    "half_life": maybe(3, 100),
    "decay": st.sampled_from(["exponential", "power", "normal", "linear"]),
    "decay_power": st.floats(0.5, 4),
    "season_weight": st.just(1.0) | st.floats(0.2, 1),
}
