"""What the plain twins of the online models share: the calendar and the running estimates."""

import math
from itertools import groupby
from types import SimpleNamespace

import numpy as np
from hypothesis import strategies as st

import formbook as fb

ELO_POINT = math.log(10) / 400
MEMORY = 2500


class Mean:
    def __init__(self, value=0.0, weight=0.0):
        self.total, self.weight = value * weight, weight

    @property
    def value(self):
        return self.total / self.weight if self.weight else 0.0

    def add(self, value, weight):
        kept = float(np.float32(1 - 1 / MEMORY))
        self.total, self.weight = kept * self.total + weight * value, kept * self.weight + weight


class Coefficients:
    def __init__(self, size=1, fixed=None):
        self.value = np.full(size, fixed or 0.0)
        self.variance = np.full(size, 0.1 if fixed is None else 0.0)

    def observe(self, x, slope, information):
        covariance = self.variance * x
        self.value = self.value + covariance * slope
        floor = np.minimum(self.variance, 4 / MEMORY)
        self.variance = np.maximum(self.variance - covariance**2 * information, floor)

    def learn(self, x, slope, information):
        damping = 1 + information * np.sum(self.variance * np.square(x))
        self.observe(x, slope / damping, information / damping)


class DrawRate:
    def __init__(self):
        self.drawn, self.variance = Mean(0, 2), Mean(0.25, 2)

    @property
    def nu(self):
        d = self.drawn.value
        return d / math.sqrt(max(self.variance.value - d / 2 + d * d / 4, (1 - d) ** 2 / 40))

    def learn(self, variance, game):
        self.drawn.add(game.result == 0.5, game.weight)
        self.variance.add(variance, game.weight)


def split(p, nu):
    variance = p * (1 - p)
    draw = 4 * nu * variance / (nu + math.sqrt(nu**2 + (16 - 4 * nu**2) * variance))
    return [p - draw / 2, draw, 1 - p - draw / 2]


def walk(twin, games):
    """Each game's chances. The twin has ``begin``, ``forecast`` and ``learn``."""
    rows = [
        SimpleNamespace(
            **{name: column[row] for name, column in games.contents.columns.items()},
            a=games.a[row],
            b=games.b[row],
            covariates=np.array([column[row] for column in games.covariates.values()]),
        )
        for row in range(len(games))
    ]
    forecasts, last, gaps = [], {}, []
    for time, group in groupby(rows, lambda game: game.time):
        period = list(group)
        playing = {side for game in period for side in (game.a, game.b)}
        idle = {side: time - last[side] for side in playing if side in last}
        paces = {side: gap / np.mean(gaps) if gaps else 1.0 for side, gap in idle.items()}
        twin.begin(period[0].season, idle, paces)
        forecasts += [twin.forecast(game) for game in period]
        twin.learn(period)
        gaps += idle.values()
        last |= dict.fromkeys(playing, time)
    return np.array(forecasts)


@st.composite
def histories(draw):
    """Games in time order that use every column, with shared times and some margins missing."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, competitors = draw(st.integers(1, 120)), draw(st.integers(2, 12))
    a = rng.integers(competitors, size=size)
    time = np.cumsum(rng.choice([0, 0, 0.2, 1, 7], size))
    margin = rng.normal(1, 4, size).round()
    result = np.where(rng.random(size) < 0.1, rng.random(size), (np.sign(margin) + 1) / 2)
    return fb.Games(
        a,
        (a + rng.integers(1, competitors, size=size)) % competitors,
        result,
        margin=np.where(rng.random(size) < draw(st.sampled_from([0, 0.3, 1])), np.nan, margin),
        time=time,
        season=time // 30,
        home=rng.integers(-1, 2, size),
        weight=rng.choice([1, 1, 0.4, 2.5], size),
        context=rng.choice(np.array([None, "clay", "grass", "hard"]), size),
        covariates={"rest": rng.integers(-2, 3, size), "height": rng.normal(0, 20, size)},
    )
